/** Tests that live in the file that they test: Rust's test modules and doctests, and Python's doctests. Pure. */
import type { ChangedFile } from '../files.ts';

const RUST_TESTS = /^(?:#\[.*\]\s*)*#\[(?:cfg\(test\)|(?:\w+::)?test)\]\s*(?:#\[.*\]\s*)*.*(?:[;}]\r?$|[^]*?^\})/gm;
const RUST_EXAMPLES = /^[ \t]*\/\/[/!] ?```[^]*?```/gm;
const PYTHON_EXAMPLES = /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>> |"""|\x27{3}|\r?$)).*)*/gm;

const blank = (text: string): string => text.replace(/[^\n]/g, '');

/** An example and the output that it expects are one assertion. */
const onOneLine = (example: string): string => example.replace(/\s+/g, ' ') + blank(example);

/** Only what `pattern` matches, on the lines where it stands. */
function keepOnly(text: string, pattern: RegExp, change = (match: string): string => match): string {
  let end = 0;
  const kept = [...text.matchAll(pattern)].map(({ 0: match, index }) => {
    const gap = blank(text.slice(end, index));
    end = index + match.length;
    return gap + change(match);
  });
  return kept.join('');
}

function testsIn(path: string, text: string, runsDoctests: boolean): string {
  if (path.endsWith('.rs'))
    return keepOnly(text, new RegExp(`${RUST_TESTS.source}|${RUST_EXAMPLES.source}`, 'gm')).replace(/\/\/[/!]/g, '');
  return runsDoctests ? keepOnly(text, PYTHON_EXAMPLES, onOneLine) : '';
}

/** The file as if it held nothing but its tests. Undefined if the change leaves those alone. */
export function inlineTestsOf({ path, before, after }: ChangedFile, runsDoctests: boolean): ChangedFile | undefined {
  const [was = '', is = ''] = [before, after].map((side) => testsIn(path, side?.text ?? '', runsDoctests));
  if (was.replace(/\s+/g, '') === is.replace(/\s+/g, '')) return undefined;
  return { path, before: before && { ...before, text: was }, after: after && { ...after, text: is } };
}

/** `code` with the test modules of `tests` in place of its own. Undefined if that would change nothing. */
export function withTestsOf(path: string, code?: string, tests = ''): string | undefined {
  if (!path.endsWith('.rs') || code === undefined) return undefined;
  const modulesOf = (text: string): string => text.match(RUST_TESTS)?.join('\n') ?? '';
  return modulesOf(code) === modulesOf(tests) ? undefined : `${code.replace(RUST_TESTS, '')}\n${modulesOf(tests)}\n`;
}
