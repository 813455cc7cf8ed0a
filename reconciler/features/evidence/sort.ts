/** Sorts the files of a change into tests, files that have a say in the check, and the rest. */
import { posix } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { type Repo } from '../../adapters/git/run.ts';
import { hooksPath } from '../checks/index.ts';
import { judgeCheckFile } from './check/changed.ts';
import type { CheckFile } from './check/context.ts';
import { isManifest } from './check/manifests.ts';
import { findReach, type Reach } from './check/reach.ts';
import { type Base, type ChangedFile, isProse, matcherOf, moduleOf, nameOf, openBase } from './files.ts';
import { findHelpers } from './tests/helpers.ts';
import { inlineTestsOf } from './tests/inline.ts';

export interface Sorted {
  reach: Reach;
  tests: ChangedFile[];
  checkFiles: CheckFile[];
  others: ChangedFile[];
  /** The tests within `others`, each as a file that holds nothing else. */
  inlineTests: ChangedFile[];
}

/** Those that the repository tracks. No change can touch the others. */
async function listHooks(repo: Repo, { paths }: Base): Promise<string[]> {
  const folders = ['.husky', posix.normalize(await hooksPath(repo))];
  return paths.filter(
    (path) => ['pre-commit', 'commit-msg'].includes(nameOf(path)) && folders.includes(posix.dirname(path)),
  );
}

export async function sortFiles(
  repo: Repo,
  { tasks, worktree }: Project,
  start: string,
  check: string | undefined,
  files: ChangedFile[],
): Promise<Sorted> {
  const base = await openBase(repo, start);
  const reach = await findReach(base, [check ?? '', worktree.setup ?? ''], await listHooks(repo, base));
  const isTest = matcherOf(tasks.tests);
  const added = files.flatMap(({ path, before }) => (before ? [] : path));
  const removed = files.flatMap(({ path, after }) => (after ? [] : path));
  const gone = new Set(removed);
  const modules = new Set(base.paths.filter((path) => !gone.has(path) && moduleOf(path) !== path).map(moduleOf));
  const checkFiles = files.flatMap((file) => judgeCheckFile(file, { reach, added, removed, modules, isTest }) ?? []);
  const rest = files.filter((file) => !checkFiles.some((each) => each.file === file));
  const unknown = rest.filter(({ path }) => !isTest(path) && !isManifest(nameOf(path)));
  const helpers = await findHelpers(base, unknown, (path) => isTest(path) || reach.files.has(path));
  const tests = rest.filter((file) => isTest(file.path) || helpers.includes(file));
  const others = rest.filter((file) => !tests.includes(file));
  const hasExamples = others.some(({ before }) => before?.text?.includes('>>> '));
  const runsDoctests =
    hasExamples &&
    (reach.commands.includes('doctest') || (await base.search('doctest')).some((path) => !isProse(path)));
  const inlineTests = others.flatMap((file) => inlineTestsOf(file, runsDoctests) ?? []);
  return { reach, tests, checkFiles, others, inlineTests };
}
