/** The two runs beside the check: the base's tests on the work, and the work's tests on the base. */
import type { Finding } from '../../../schema/evidence.ts';
import { treeOf } from '../../adapters/git/branches.ts';
import type { Change, Entry } from '../../adapters/git/change.ts';
import { commitTree, storeText } from '../../adapters/git/objects.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { withEntries } from '../../adapters/git/work.ts';
import { type CheckResult, describeFailure } from '../checks/index.ts';
import { isManifest } from './check/manifests.ts';
import { firstChangeIn } from './contents.ts';
import { type ChangedFile, isLockfile, isProse, nameOf, type Side } from './files.ts';
import type { Sorted } from './sort.ts';
import { withTestsOf } from './tests/inline.ts';
import { addsTests } from './tests/weakened.ts';

export interface Bench {
  repo: Repo;
  change: Change;
  /** Runs `setup` and the check on a commit. `title` heads its part of the log. */
  run: (commit: string, title: string) => Promise<CheckResult | undefined>;
}

/** A file as one side has it, or with another text. */
type Placed = [path: string, side: Side | undefined, text?: string];

async function treeWith(repo: Repo, commit: string, files: Placed[]): Promise<string> {
  const entries = new Map<string, Entry>();
  for (const [path, side, text] of files) {
    const mode = side?.entry.slice(0, 6) ?? '100644';
    entries.set(path, text === undefined ? side?.entry : `${mode} ${await storeText(repo, text)}`);
  }
  return withEntries(repo, await treeOf(repo, commit), entries);
}

/** Undefined where those files make it the work itself, which has passed. */
async function runWith(bench: Bench, commit: string, files: Placed[], title: string): Promise<CheckResult | undefined> {
  const { repo, change, run } = bench;
  const tree = await treeWith(repo, commit, files);
  if (tree === (await treeOf(repo, change.head))) return undefined;
  return run(await commitTree(repo, tree, [change.start], title), title);
}

function swapInlineTests(files: ChangedFile[], code: 'before' | 'after', tests: 'before' | 'after'): Placed[] {
  return files.flatMap((file): Placed[] => {
    const text = withTestsOf(file.path, file[code]?.text, file[tests]?.text);
    return text === undefined ? [] : [[file.path, file[code], text]];
  });
}

/** New test files go too, since one of those can switch the others off. */
async function tryBaseTests(bench: Bench, { tests, checkFiles, others, inlineTests }: Sorted): Promise<Finding[]> {
  const files = [
    ...tests.map(({ path, before }): Placed => [path, before]),
    ...checkFiles.map(({ file, restored }): Placed => [file.path, file.before, restored]),
    ...swapInlineTests(others, 'after', 'before'),
  ];
  if (files.length === 0) return [];
  const result = await runWith(bench, bench.change.head, files, "The work, with the base's tests and check");
  if (result?.failure === undefined) return [];
  const edited = [...tests, ...inlineTests].filter(({ path }) => !isProse(path));
  const setting = checkFiles.find(({ message }) => message !== undefined) ?? checkFiles[0];
  const test = edited.find(({ before }) => before) ?? (setting ? undefined : (edited[0] ?? tests[0]));
  const suspect = test ?? setting?.file;
  const message = `With the base's tests and check put back, ${describeFailure(result)}.`;
  const line = suspect && firstChangeIn(suspect);
  return [{ code: test ? 'tests-changed' : 'check-changed', message, file: suspect?.path, line }];
}

/** The base gets the work's dependencies too, or a test would fail only for lack of those. */
async function tryNewTests(bench: Bench, { tests, checkFiles, others, inlineTests }: Sorted): Promise<Finding[]> {
  const all = [...tests, ...inlineTests];
  if (!addsTests(all)) return [];
  const needed = [...checkFiles.map(({ file }) => file), ...others].filter(
    ({ path }) => isManifest(nameOf(path)) || isLockfile(path) || isProse(path) || /requirements.*\.txt$/.test(path),
  );
  const files = [
    ...[...tests, ...needed].map(({ path, after }): Placed => [path, after]),
    ...swapInlineTests(others, 'before', 'after'),
  ];
  const result = await runWith(bench, bench.change.start, files, "The base, with the work's tests");
  if (result?.kind === 'setup') return [];
  const file = all.find((each) => addsTests([each]));
  const place = { file: file?.path, line: file && firstChangeIn(file) };
  return result?.failure === undefined
    ? [
        {
          code: 'unproved',
          message: 'With its new tests and without its other changes, the check passes too.',
          ...place,
        },
      ]
    : [{ code: 'proved', message: 'Its new tests fail without its other changes, as they should.', ...place }];
}

/** New tests prove nothing about work that fails the old ones. */
export async function runTrials(bench: Bench, sorted: Sorted): Promise<Finding[]> {
  const failures = await tryBaseTests(bench, sorted);
  return failures.length > 0 ? failures : tryNewTests(bench, sorted);
}
