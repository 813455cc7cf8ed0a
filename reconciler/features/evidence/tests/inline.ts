/** Tests that live in the file that they test: Rust's test modules, doctests, and tests at the end of a source file. Pure. */
import { type ChangedFile, isCode } from '../files.ts';
import { blank, DECLARATION, hasAssertion, withoutBlockComments } from './words.ts';

const RUST_ATTRIBUTES = String.raw`(?:#\[.*\]\s*)*`;
const RUST_MARK = String.raw`#\[(?:cfg\((?:all\(.*)?\btest\b.*\)|(?:\w+::)?test)\]\s*`;
/** An item ends on its own line, or at the first closing brace that is indented as it is. */
const RUST_TESTS = new RegExp(
  String.raw`^([ \t]*)(?:${RUST_ATTRIBUTES}${RUST_MARK}${RUST_ATTRIBUTES}.*(?:[;}]\r?$|[^]*?^\1\})|(?:pub )?mod tests?;)`,
  'gm',
);
const RUST_EXAMPLES = /^[ \t]*\/\/[/!] ?```[^]*?```/gm;
const PYTHON_EXAMPLES = /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>> |"""|\x27{3}|\r?$)).*)*/gm;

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

function fromFirstTest(text: string): string {
  const start = text.lastIndexOf('\n', text.search(DECLARATION)) + 1;
  return DECLARATION.test(text) && hasAssertion(text.slice(start))
    ? blank(text.slice(0, start)) + text.slice(start)
    : '';
}

function testsIn(path: string, whole: string, runsDoctests: boolean): string {
  const text = withoutBlockComments(whole);
  if (path.endsWith('.rs'))
    return keepOnly(text, new RegExp(`${RUST_TESTS.source}|${RUST_EXAMPLES.source}`, 'gm')).replace(/\/\/[/!]/g, '');
  const examples = runsDoctests ? keepOnly(text, PYTHON_EXAMPLES, onOneLine) : '';
  return examples || (isCode(path) ? fromFirstTest(text) : '');
}

/** The file as if it held nothing but its tests. Undefined if the change leaves those alone. */
export function inlineTestsOf({ path, before, after }: ChangedFile, runsDoctests: boolean): ChangedFile | undefined {
  const [was = '', is = ''] = [before, after].map((side) => testsIn(path, side?.text ?? '', runsDoctests));
  if (was.replace(/\s+/g, '') === is.replace(/\s+/g, '')) return undefined;
  return { path, before: before && { ...before, text: was }, after: after && { ...after, text: is } };
}

/** Rust code with the test modules of `tests` in place of its own. Undefined if that would change nothing. */
export function withTestsOf(path: string, code?: string, tests = ''): string | undefined {
  if (!path.endsWith('.rs') || code === undefined) return undefined;
  const own = code.match(RUST_TESTS) ?? [];
  const others = [...(tests.match(RUST_TESTS) ?? [])];
  if (own.join() === others.join()) return undefined;
  if (own.length === others.length) return code.replace(RUST_TESTS, () => others.shift() ?? '');
  // A module within another has no known place to go.
  return `${code.replace(RUST_TESTS, '')}\n${others.filter((each) => /^\S/.test(each)).join('\n')}\n`;
}
