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

const BARE_RETURN = /^\s*(?:return(?: 0| None)?|(?:process\.|sys\.)?exit\(0?\));?\s*$/;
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

/** `above` is the line before the hunk, and is absent in a new file. */
function describeHunk({ removed, added }: Hunk, above: string | undefined, totals: Totals): string | undefined {
  const { isLost, isNew, hasFewerTests } = totals;
  const addsTest = above === undefined || countTests(added) > countTests(removed);
  const skip = added.find((line) => (SKIP_OF_OTHERS.test(line) || (!addsTest && SKIP.test(line))) && isNew(line));
  if (skip !== undefined) return `It adds ${quote(skip)}, which keeps tests from running or from failing.`;
  const test = hasFewerTests ? removed.find((line) => DECLARATION.test(line) && isLost(line)) : undefined;
  if (test !== undefined) return `It removes the test ${quote(test)}.`;
  const assertion = removed.find((line) => ASSERTION.test(line) && isLost(line));
  if (assertion !== undefined) return `It changes or removes the assertion ${quote(assertion)}.`;
  if (BARE_RETURN.test(added[0] ?? '') && DECLARATION.test(above ?? '')) return 'It makes a test return at its start.';
  const isDeletion = added.every((line) => line.trim() === '');
  const line = isDeletion ? removed.find((each) => !IMPORT.test(each) && isLost(each)) : undefined;
  return line === undefined ? undefined : `It removes ${quote(line)} from the tests.`;
}

function judge({ file, before, after }: Compared, totals: Totals): Omit<Finding, 'code'> | undefined {
  const lines = after.split('\n');
  for (const hunk of hunksOf(before, after)) {
    const message = describeHunk(hunk, file.before && (lines[hunk.line - 2] ?? ''), totals);
    if (message === undefined) continue;
    return file.after ? { message, line: hunk.line } : { message: 'It removes this file of the tests.' };
  }
  return undefined;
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
