/** Linked worktrees. Nothing here prunes: that would also take those that were moved, or whose disk is not mounted. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, rm, rmdir, symlink } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { listNames, readText, realPath } from '../state/disk.ts';
import { inTurn } from '../state/lock.ts';
import { discard } from '../state/scratch.ts';
import { gitPath, sharedPath } from './paths.ts';
import { isRepo } from './repos.ts';
import { type Env, git, NO_HOOKS, type Repo } from './run.ts';
import { waryWorktree } from './wary.ts';

export interface Checkout {
  dir: string;
  /** Absent while its HEAD is detached. */
  branch?: string;
}

/** The repository's own working tree, and every linked one that it knows of. */
export async function listCheckouts(repo: Repo): Promise<Checkout[]> {
  return (await git(repo, ['worktree', 'list', '--porcelain'])).split('\n\n').flatMap((entry) => {
    const dir = /^worktree (.*)$/m.exec(entry)?.[1];
    return dir === undefined ? [] : [{ dir, branch: /^branch refs\/heads\/(.*)$/m.exec(entry)?.[1] }];
  });
}

/** One change at a time to a repository's worktrees, since one `git worktree add` can trip over the entry of another. */
export function inRepoTurn<Result>({ root }: Repo, task: () => Promise<Result>): Promise<Result> {
  return inTurn(realPath(sharedPath(root)), task);
}

/** A worktree whose folder was deleted still claims its branch and its path. */
async function forgetDeleted(repo: Repo, dir: string, branch: string | undefined): Promise<void> {
  if (listNames(sharedPath(repo.root, 'worktrees')).length === 0) return;
  const parent = dirname(dir);
  const name = basename(dir);
  for (const other of await listCheckouts(repo)) {
    const isFromBeforeMove = other.branch === branch && other.dir.endsWith(`/${basename(parent)}/${name}`);
    const isThisOne = other.dir === join(realPath(parent), name) || isFromBeforeMove;
    if (isThisOne && !existsSync(other.dir))
      await git(repo, ['worktree', 'remove', '--force', '--force', '--', other.dir]);
  }
}

/** With `start` and `branch`, that branch is made. With `start` alone, HEAD is detached there. */
export async function addWorktree(repo: Repo, dir: string, branch: string | undefined, start?: string): Promise<void> {
  await mkdir(dirname(dir), { recursive: true });
  // Git cannot forget a worktree whose folder is there but empty.
  if (existsSync(dir)) await rmdir(dir);
  await forgetDeleted(repo, dir, branch);
  const flags = branch === undefined ? ['--detach'] : start === undefined ? [] : ['--no-track', '-b', branch];
  // The repository's post-checkout hook may need what only `setup` installs.
  const options = { config: NO_HOOKS, patience: 5 };
  await git(repo, ['worktree', 'add', '--no-checkout', ...flags, '--', dir, start ?? branch ?? 'HEAD'], options);
  // git-crypt looks for its keys in each worktree's own git folder.
  const keys = sharedPath(repo.root, 'git-crypt');
  if (existsSync(keys)) await symlink(relative(gitPath(dir), keys), gitPath(dir, 'git-crypt'));
  await git(waryWorktree(repo, dir), ['reset', '--quiet', '--hard', '--no-recurse-submodules'], options);
}

/** Whatever is in it. Git itself refuses one that has submodules. */
export async function removeWorktree(repo: Repo, dir: string, branch: string | undefined): Promise<void> {
  await discard(dir);
  if (existsSync(dir)) throw new CroftError('conflict', `${dir} cannot be removed`, 'Check its permissions.');
  await forgetDeleted(repo, dir, branch);
}

/** Reconnects a repository and its worktrees after either, or both, have moved. */
export async function repairWorktrees(main: string, dirs: string[], env: Env = process.env): Promise<void> {
  const worktrees = dirs.filter(isRepo).map(realPath);
  if (worktrees.length > 0) await git({ root: main, env }, ['worktree', 'repair', ...worktrees]);
}

/** Whether a worktree and its repository still name each other. They do so by absolute path, which a move breaks. */
export function isConnected(dir: string): boolean {
  const back = readText(gitPath(dir, 'gitdir'))?.trim();
  return back !== undefined && realPath(resolve(gitPath(dir), back)) === realPath(join(dir, '.git'));
}

/** Gives a folder whose repository has forgotten it a new entry on `branch`. No file in it changes. */
export async function reattachWorktree(repo: Repo, dir: string, branch: string, scratch: string): Promise<void> {
  const standIn = join(scratch, basename(dir));
  await git(repo, ['worktree', 'add', '--no-checkout', '--', standIn, branch], { config: NO_HOOKS });
  await git({ ...repo, root: standIn }, ['reset', '--quiet'], { config: NO_HOOKS });
  await copyFile(join(standIn, '.git'), join(dir, '.git'));
  await rm(standIn, { recursive: true });
  await repairWorktrees(repo.root, [dir], repo.env);
}

/** Removes the entry that a repository has for a worktree, if that worktree is no longer where the entry says. */
export async function forgetWorktree(gitDir: string): Promise<void> {
  const back = readText(join(gitDir, 'gitdir'))?.trim();
  if (back !== undefined && !existsSync(resolve(gitDir, back))) await rm(gitDir, { recursive: true });
}
