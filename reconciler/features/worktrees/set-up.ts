/** Gives a worktree what it needs beside its tracked files, and notes what that was. */
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { findIgnored } from '../../adapters/git/ignored.ts';
import { git, gitRecords, type Repo, runGit } from '../../adapters/git/run.ts';
import { listSubmoduleEdits, updateSubmodules } from '../../adapters/git/submodules.ts';
import { listIgnoredAndNested, workingTree } from '../../adapters/git/work.ts';
import { readText, staysInside } from '../../adapters/state/disk.ts';
import { ATTRIBUTES_FILE } from '../../adapters/tree/layout.ts';
import { withoutPrepared } from './checkpoint.ts';
import { listLeftOut } from './left-out.ts';
import { noteGenerated, notePrepared, noteSubmodules, readPrepared } from './prepared.ts';

const INCLUDE_FILE = '.worktreeinclude';

export interface WorktreeSetup {
  setup?: { command: string; run: () => Promise<void> };
  /** Another worktree, whose submodules may have commits that this one needs. */
  lender?: Repo;
  /** Is told of the files of .worktreeinclude, before they are copied. */
  onCopy?: (files: string[]) => Promise<void>;
}

/** The files that the list names and that git ignores in both places, from the top of the repository. */
async function listIncluded(source: Repo, target: Repo): Promise<string[]> {
  // The worktree's own list may be an agent's, which could name any of the person's files.
  const list = join(source.root, INCLUDE_FILE);
  if (!existsSync(list)) return [];
  const ignoredIn = async (repo: Repo, paths: string[]): Promise<string[]> => {
    const absolute = paths.map((path) => join(repo.root, path));
    return (await findIgnored(repo, absolute)).map((path) => relative(repo.root, path));
  };
  const listed = await gitRecords(source, ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`]);
  const files = listed.filter((path) => !path.endsWith('/') && staysInside(target.root, dirname(path)));
  return ignoredIn(target, await ignoredIn(source, files));
}

async function copyIncluded(source: Repo, target: Repo, onCopy: WorktreeSetup['onCopy']): Promise<void> {
  const paths = await listIncluded(source, target);
  if (paths.length === 0) return;
  await onCopy?.(paths.map((path) => join(source.root, path)));
  await notePrepared(target, { copied: [...new Set([...readPrepared(target).copied, ...paths])] });
  for (const path of paths)
    await cp(join(source.root, path), join(target.root, path), { force: false, verbatimSymlinks: true });
}

async function pullLargeFiles(repo: Repo): Promise<void> {
  if (!readText(join(repo.root, ATTRIBUTES_FILE))?.includes('filter=lfs')) return;
  const isInstalled = (await runGit(repo, ['lfs', 'version'], { accept: [1] })).exitCode === 0;
  if (isInstalled && /^\w+ - /m.test(await git(repo, ['lfs', 'ls-files'])))
    await git(repo, ['lfs', 'pull'], { patience: 10 });
}

/** What a `setup` has written is noted whether it passes, fails, or is cut short by a crash and run again. */
async function runSetup(worktree: Repo, { command, run }: NonNullable<WorktreeSetup['setup']>): Promise<void> {
  const prepared = readPrepared(worktree);
  const before = prepared.before ?? {
    tree: await withoutPrepared(worktree, 'HEAD', await workingTree(worktree)),
    ignored: await listIgnoredAndNested(worktree),
  };
  await notePrepared(worktree, { before, setup: command });
  try {
    await run();
  } finally {
    await noteGenerated(worktree, before.tree, await workingTree(worktree));
    const made = (await listIgnoredAndNested(worktree)).filter((path) => !before.ignored.includes(path));
    const installed = [...new Set([...prepared.installed, ...made, ...(await listSubmoduleEdits(worktree))])];
    await notePrepared(worktree, { installed, before: undefined, at: Date.now() });
  }
}

/** It can be done again, as after the worktree has moved to another base. */
export async function setUpWorktree(
  source: Repo,
  worktree: Repo,
  { setup, lender, onCopy }: WorktreeSetup,
): Promise<void> {
  const { at, before } = readPrepared(worktree);
  if (at > 0 && !before) await notePrepared(worktree, { written: await listLeftOut(worktree) });
  await updateSubmodules(worktree, lender);
  await noteSubmodules(worktree);
  await pullLargeFiles(worktree);
  await copyIncluded(source, worktree, onCopy);
  if (setup) await runSetup(worktree, setup);
  else await notePrepared(worktree, { at: Date.now() });
}
