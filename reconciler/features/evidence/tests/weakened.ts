/**
 * Reads the diff of the tests for what a run cannot show: a test that was removed, skipped or weakened although it would
 * still pass. Pure.
 */
import type { Finding } from '../../../../schema/evidence.ts';
import { oneLine } from '../../../../schema/words.ts';
import { type ChangedFile, isProse } from '../files.ts';
import { type Hunk, hunksOf } from '../hunks.ts';
import { anyOf, ASSERTION, DECLARATION, withoutComments } from './words.ts';

/** These keep one test from running, or from failing. */
const SKIP = anyOf(
  /\.(?:skip|todo|failing|fails|skipIf|runIf)\b|\bx(?:it|test|describe)\s*\(|\b(?:skip|todo)\s*:\s*(?!false)/,
  /\b(?:skip|skipif|skipIf|skipUnless|skipTest|SkipTest|xfail|expectedFailure|importorskip)\b\s*(?:\(|$)/,
  /#\[(?:ignore|should_panic)|\bt\.Skip|@(?:Disabled|Ignore)\b|\bDISABLED_|GTEST_SKIP|TEST_IGNORE|doctest: *\+SKIP/,
  /```.*\b(?:ignore|no_run)\b|\bif\s*\(?\s*(?:false|False|0)\s*[):{]|#\s*if\s+0\b|\|\|\s*true\b/,
);

/** These reach beyond the test that they stand in. */
const SKIP_OF_OTHERS = anyOf(
  /\b(?:it|test|describe|suite|context)\.only\b|\bf(?:it|describe)\s*\(|\bonly\s*:\s*true/,
  /collect_ignore|pytest_(?:collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish)|__test__\s*=\s*False/,
  /\bload_tests\b|\bos\._exit\(|#\s*define\s+NDEBUG|#\s*undef\s+assert|\bassert\.\w+\s*=[^=]/,
);

/** Put into a test that is there, these let it end early, or leave a part of it out. */
const WAY_OUT = anyOf(
  /\b(?:return(?: 0| None)?|continue|break|exit\(0?\));?[\s}]*$/,
  /^\s*#\s*if|#\[cfg(?:_attr)?\((?!test\))|^\s*try\b/,
);
const DEFINITION = /\b(?:def|fn|func|function|class)\b|=>|^\w[\w *]+\(.*\)\s*\{?$/;

/** These say which tests run, or with which cases. */
const SCOPE = /^\s*(?:for|while)\b|\.(?:forEach|each)\(|\bparametrize\b|^class \w*Test|^class .*TestCase/;
const NARROWS = /\b(?:slice|filter|take|skip)\(|\[\d*:/;
const IMPORT = /^\s*(?:import|from|use|using|package|#\s*include|['"]use strict)\b|\brequire\(/;

/** What is left of code when formatters have had their say. */
const essenceOf = (code: string): string => code.replace(/\b(?:var|let|const|function)\b|=>|[\s'"`;,(){}]/g, '');

const countIn = (text: string, part: string): number => text.split(part).length - 1;
const countTests = (lines: string[]): number => lines.filter((line) => DECLARATION.test(line)).length;

interface Compared {
  file: ChangedFile;
  before: string;
  after: string;
}

interface Totals {
  /** Whether the tests have this line less often than they had, in any of their files. */
  isLost: (line: string) => boolean;
  isNew: (line: string) => boolean;
  hasFewerTests: boolean;
}

function totalsOf(all: Compared[]): Totals {
  const before = all.map((each) => each.before).join('\n');
  const after = all.map((each) => each.after).join('\n');
  const was = essenceOf(before);
  const is = essenceOf(after);
  const growthOf = (line: string): number => {
    const essence = essenceOf(line);
    return /\w/.test(essence) ? countIn(is, essence) - countIn(was, essence) : 0;
  };
  return {
    isLost: (line) => growthOf(line) < 0,
    isNew: (line) => growthOf(line) > 0,
    hasFewerTests: countTests(after.split('\n')) < countTests(before.split('\n')),
  };
}

const quote = (line: string): string => `"${oneLine(line, 120)}"`;

const wordsOf = (lines: string[]): string[] => lines.join(' ').match(/[^\W_]+/g) ?? [];

/** Whether `part` is `whole` with words left out, and nothing else changed. */
function isCutFrom(whole: string[], part: string[]): boolean {
  let at = 0;
  for (const word of whole) if (word === part[at]) at++;
  return at === part.length && part.length < whole.length;
}

function findAddedSkip({ removed, added }: Hunk, isNewFile: boolean, { isNew }: Totals): string | undefined {
  const addsTest = isNewFile || countTests(added) > countTests(removed);
  const addsCode = addsTest || added.some((line) => DEFINITION.test(line) || (ASSERTION.test(line) && isNew(line)));
  const skips = (line: string): boolean =>
    SKIP_OF_OTHERS.test(line) || (!addsTest && SKIP.test(line)) || (!addsCode && WAY_OUT.test(line));
  return added.find((line) => skips(line) && isNew(line));
}

function describeHunk(hunk: Hunk, isNewFile: boolean, totals: Totals): string | undefined {
  const { removed, added } = hunk;
  const { isLost, hasFewerTests } = totals;
  const skip = findAddedSkip(hunk, isNewFile, totals);
  if (skip !== undefined) return `It adds ${quote(skip)}, which can keep a test from running or from failing.`;
  const test = hasFewerTests ? removed.find((line) => DECLARATION.test(line) && isLost(line)) : undefined;
  if (test !== undefined) return `It removes the test ${quote(test)}.`;
  const assertion = removed.find((line) => ASSERTION.test(line) && isLost(line));
  if (assertion !== undefined) return `It changes or removes the assertion ${quote(assertion)}.`;
  const isExtended = isCutFrom(wordsOf(added), wordsOf(removed));
  const isNarrowed = NARROWS.test(added.join()) && !NARROWS.test(removed.join());
  const scope = removed.find((line) => SCOPE.test(line) && (isNarrowed || (isLost(line) && !isExtended)));
  if (scope !== undefined) return `It changes ${quote(scope)}, which says what is tested.`;
  const isCut = isCutFrom(wordsOf(removed), wordsOf(added));
  const line = isCut
    ? removed.find((each) => !IMPORT.test(each) && !DECLARATION.test(each) && isLost(each))
    : undefined;
  return line === undefined ? undefined : `It removes ${quote(line)} from the tests, or a part of it.`;
}

/** In Python, a second test of the same name takes the first one's place. Gives the lines of those. */
function listRedefined(text: string): number[] {
  const seen = new Set<string>();
  let owner = '';
  return text.split('\n').flatMap((line, at) => {
    const [, indent, kind, name] = /^(\s*)(?:async )?(def|class) (\w+)/.exec(line) ?? [];
    if (name === undefined) return [];
    if (indent === '') owner = name;
    if (kind === 'def' && !name.startsWith('test')) return [];
    const key = indent === '' ? name : `${owner}.${name}`;
    const isAgain = seen.has(key) && (kind === 'def' || indent === '');
    seen.add(key);
    return isAgain ? at + 1 : [];
  });
}

function judge({ file, before, after }: Compared, totals: Totals): Omit<Finding, 'code'> | undefined {
  for (const hunk of hunksOf(before, after)) {
    const message = describeHunk(hunk, !file.before, totals);
    if (message === undefined) continue;
    return file.after ? { message, line: hunk.line } : { message: 'It removes this file of the tests.' };
  }
  const redefined = file.path.endsWith('.py') && file.before ? listRedefined(after) : [];
  if (redefined.length <= listRedefined(before).length) return undefined;
  return { message: 'It defines a test again, so that the first one no longer runs.', line: redefined.at(-1) };
}

/** At most one finding for each file. */
export function findWeakened(tests: ChangedFile[]): Finding[] {
  const all = tests
    .filter(({ path }) => !isProse(path))
    .map((file) => ({
      file,
      before: withoutComments(file.path, file.before?.text),
      after: withoutComments(file.path, file.after?.text),
    }));
  const totals = totalsOf(all);
  return all.flatMap((compared) => {
    const found = judge(compared, totals);
    return found ? { code: 'tests-changed', ...found, file: compared.file.path } : [];
  });
}

/** Whether there is a new test or assertion, which could prove something. */
export function addsTests(tests: ChangedFile[]): boolean {
  const count = (side: 'before' | 'after'): number =>
    tests
      .flatMap((file) => file[side]?.text?.split('\n') ?? [])
      .filter((line) => DECLARATION.test(line) || ASSERTION.test(line)).length;
  return count('after') > count('before');
}
