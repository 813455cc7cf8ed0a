/** The files and the index of a worktree. No hook runs here. */
import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readText } from '../state/disk.ts';
import { branchTip } from './branches.ts';
import { diffEntries, type Entry, objectOf } from './change.ts';
import { asPerson } from './config.ts';
import { FROM_STDIN, pathspecInput } from './crash.ts';
import { retryLocked } from './errors.ts';
import { gitPath } from './paths.ts';
import { isAncestor } from './refs.ts';
import { git, type GitOptions, gitRecords, NO_HOOKS, type Repo, runGit } from './run.ts';
import { listGitlinks } from './status.ts';

const QUIETLY = { config: { ...NO_HOOKS, 'submodule.recurse': 'false' }, patience: 5 };

const isSparse = ({ root }: Repo): boolean => existsSync(gitPath(root, 'info/sparse-checkout'));

/** Runs `task` with a copy of the index, which it may change at will. */
export async function withOwnIndex<Result>(
  repo: Repo,
  task: (options: GitOptions) => Promise<Result>,
): Promise<Result> {
  const scratch = await mkdtemp(join(tmpdir(), 'croft-index-'));
  const index = gitPath(repo.root, 'index');
  const copy = join(scratch, 'index');
  try {
    // Git compares the index's own time with each entry's, to notice edits of the same instant.
    if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true });
    return await task({ env: { GIT_INDEX_FILE: copy }, config: { ...NO_HOOKS, 'core.splitIndex': 'false' } });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Once an index names a nested repository, `git status` runs git inside it, under whatever config it has. */
async function unstageNested(repo: Repo, options: GitOptions): Promise<void> {
  const known = await listGitlinks(repo);
  const staged = await listGitlinks(repo, options);
  const nested = staged.filter((path) => !known.includes(path));
  await git(repo, ['update-index', '--force-remove', '--', ...nested], options);
}

/** The tree that committing everything would give, without the nested repositories that are not staged yet. */
export function workingTree(repo: Repo): Promise<string> {
  return withOwnIndex(repo, async (options) => {
    const args = ['add', '--all', ...(isSparse(repo) ? ['--sparse'] : [])];
    const { stderr } = await runGit(repo, args, { ...options, patience: 5 });
    if (stderr.includes('embedded git repository')) await unstageNested(repo, options);
    return git(repo, ['write-tree'], options);
  });
}

/** A tree like `tree`, with these paths set or removed. */
export async function withEntries(repo: Repo, tree: string, entries: Map<string, Entry>): Promise<string> {
  if (entries.size === 0) return tree;
  const input = [...entries].map(([path, entry = `0 ${'0'.repeat(tree.length)}`]) => `${entry}\t${path}\0`).join('');
  return withOwnIndex(repo, async (options) => {
    await git(repo, ['read-tree', tree], options);
    await git(repo, ['update-index', '-z', '--index-info'], { ...options, input });
    return git(repo, ['write-tree'], options);
  });
}

/** Applies the edit from `base` to `theirs` to the file `ours`. Undefined if they conflict, or are not all text files. */
export async function mergeEntries(repo: Repo, base: Entry, ours: Entry, theirs: Entry): Promise<Entry> {
  const sides = [ours, base, theirs].flatMap((entry) => (entry?.startsWith('100') ? [entry] : []));
  if (sides.length < 3) return undefined;
  const scratch = await mkdtemp(join(tmpdir(), 'croft-merge-'));
  const files = sides.map((_, at) => join(scratch, String(at)));
  try {
    for (const [at, entry] of sides.entries())
      await git(repo, ['cat-file', 'blob', objectOf(entry)], { toFile: files[at] });
    // The exit code counts the conflicts.
    const isClean = await runGit(repo, ['merge-file', '--quiet', ...files]).then(Boolean, () => false);
    if (!isClean) return undefined;
    return `${theirs?.slice(0, 6)} ${await git(repo, ['hash-object', '-w', '--no-filters', '--', ...files.slice(0, 1)])}`;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function listUnstageable(repo: Repo, pattern: RegExp): Promise<string[]> {
  const flags = [
    '--porcelain',
    '-z',
    '--no-renames',
    '--ignored=matching',
    '--untracked-files=all',
    '--ignore-submodules',
  ];
  return (await gitRecords(repo, ['status', ...flags])).flatMap((line) => (pattern.test(line) ? line.slice(3) : []));
}

/** What the ignore rules match. A folder that they match is one entry, which ends in "/". */
export const listIgnored = (repo: Repo): Promise<string[]> => listUnstageable(repo, /^!! /);

/** The same, and the nested repositories. No tree holds either. */
export const listIgnoredAndNested = (repo: Repo): Promise<string[]> => listUnstageable(repo, /^!! |^\?\? .*\/$/s);

/** Brings HEAD back to `branch` if it has gone on from there. False if it is somewhere else. */
export async function returnToBranch(repo: Repo, branch: string): Promise<boolean> {
  if ((await git(repo, ['branch', '--show-current'])) === branch) return true;
  const tip = await branchTip(repo, branch);
  if (existsSync(gitPath(repo.root, 'rebase-merge')) || (tip !== undefined && !(await isAncestor(repo, tip, 'HEAD'))))
    return false;
  await git(repo, ['checkout', '--quiet', '-B', branch], QUIETLY);
  return true;
}

/** Commits `tree` on HEAD, unsigned, which also concludes a merge. No file changes. Gives the new HEAD. */
export async function commitOnHead(repo: Repo, tree: string, message: string): Promise<string> {
  const [head = '', headTree] = (await git(repo, ['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
  const merged = readText(gitPath(repo.root, 'MERGE_HEAD'))?.match(/\w+/g) ?? [];
  if (tree === headTree && merged.length === 0) return head;
  const commit = await commitUnsigned(repo, tree, [head, ...merged], message);
  await retryLocked(() => git(repo, ['reset', '--quiet', commit, '--'], QUIETLY));
  return commit;
}

/** A commit in the person's name, for their eyes only. No ref is moved. */
export async function commitUnsigned(repo: Repo, tree: string, parents: string[], message: string): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(repo, args, { input: `${message}\n`, env: await asPerson(repo) });
}

/** Puts the branch and its files at `commit`. Git refuses if that would lose an uncommitted edit. */
export async function moveTo(repo: Repo, commit: string): Promise<void> {
  await git(repo, ['update-index', '-q', '--refresh'], { ...QUIETLY, accept: [1] });
  await git(repo, ['reset', '--quiet', '--keep', commit, '--'], QUIETLY);
}

/** Moves HEAD, and leaves the index and the files as they are. */
export async function moveHeadOnly(repo: Repo, commit: string): Promise<void> {
  await git(repo, ['reset', '--quiet', '--soft', commit, '--'], QUIETLY);
}

/** Writes these files as `commit` has them, also outside the cone of a sparse checkout. */
export async function restoreFiles(repo: Repo, commit: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const args = ['checkout', '--quiet', '--ignore-skip-worktree-bits', commit, ...FROM_STDIN];
  await git(repo, args, { ...QUIETLY, input: pathspecInput(paths) });
}

/** A sparse checkout lacks the files outside its cone. This writes those that HEAD has changed since `start`. */
export async function revealChanges(repo: Repo, start: string): Promise<void> {
  if (!isSparse(repo)) return;
  const changed = (await diffEntries(repo, start, 'HEAD')).flatMap(({ path, after }) => (after ? path : []));
  await restoreFiles(
    repo,
    'HEAD',
    changed.filter((path) => !existsSync(join(repo.root, path))),
  );
}

/** Detaches HEAD at `commit`, and throws away all else but the ignored files. */
export async function forceCheckout(repo: Repo, commit: string): Promise<void> {
  await git(repo, ['checkout', '--quiet', '--force', '--detach', commit, '--'], QUIETLY);
  await git(repo, ['clean', '--quiet', '-ffd']);
  if (existsSync(join(repo.root, '.gitmodules')))
    await git(
      repo,
      ['submodule', '--quiet', 'foreach', '--recursive', 'git reset -q --hard && git clean -qffd'],
      QUIETLY,
    );
}
