/** Makes a worktree, or mends it after a move. Each stage is noted, so that a crash repeats only that one. */
import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { type Base, type BaseOptions, findBase, readBranches } from '../../adapters/git/branches.ts';
import { findStart } from '../../adapters/git/change.ts';
import { readConfig } from '../../adapters/git/config.ts';
import type { DiffRange } from '../../adapters/git/diff.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import { pushRemote } from '../../adapters/git/remote.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import type { Repo } from '../../adapters/git/run.ts';
import {
  addWorktree,
  inRepoTurn,
  isConnected,
  reattachWorktree,
  repairWorktrees,
} from '../../adapters/git/worktrees.ts';
import { listNames, staysInside } from '../../adapters/state/disk.ts';
import { discard, withScratch } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { type Isolated, requireRepo, worktreeRootOf, worktreeRepoOf } from './assignment.ts';
import { readWork } from './checkpoint.ts';
import { saveWorktree, type WorktreeEntry } from './registry.ts';
import { markOwner, reserveWorktree } from './reserve.ts';
import { setUpWorktree, type WorktreeSetup } from './set-up.ts';

export function baseOf(croft: Croft, { project, worktree }: Isolated, options?: BaseOptions): Promise<Base> {
  return findBase(requireRepo(croft, project), worktree.base ?? project.worktree.base, options);
}

/** Where a branch that does not exist here begins: at its copy from another machine, else at the base. */
async function startOf(
  croft: Croft,
  repo: Repo,
  assignment: Isolated,
  branch: string,
  at?: string,
): Promise<string | undefined> {
  const branches = await readBranches(repo);
  if (branches.has(`refs/heads/${branch}`)) return undefined;
  return (
    branches.get(`refs/remotes/${pushRemote(await readConfig(repo))}/${branch}`) ??
    at ??
    (await baseOf(croft, assignment, { fetch: true, branches })).tip
  );
}

async function make(croft: Croft, assignment: Isolated, worktree: WorktreeEntry, at?: string): Promise<WorktreeEntry> {
  const repo = requireRepo(croft, assignment.project);
  const top = worktreeRootOf(assignment);
  const { branch } = worktree;
  const start = branch === undefined ? at : await startOf(croft, repo, assignment, branch, at);
  if (worktree.stage !== 'reserved') await saveWorktree(croft, { ...worktree, stage: 'reserved' });
  await inRepoTurn(repo, async () => {
    await discard(top);
    await addWorktree(repo, top, branch, start);
    if (branch !== undefined) await markOwner(repo, branch, worktree.key);
  });
  return saveWorktree(croft, { ...worktree, stage: 'made', gitDir: gitPath(top) });
}

async function mend(croft: Croft, assignment: Isolated, worktree: WorktreeEntry): Promise<WorktreeEntry> {
  const repo = requireRepo(croft, assignment.project);
  const top = worktreeRootOf(assignment);
  // The agent began in a plain folder, before the project had a repository.
  if (!isRepo(top))
    throw new CroftError('conflict', `${top} holds files, and is not a git worktree`, 'Move them elsewhere.');
  if (!isConnected(top) && !statSync(join(top, '.git')).isDirectory()) {
    await inRepoTurn(repo, async () => {
      await repairWorktrees(repo.root, [top], repo.env).catch(() => {});
      const { branch } = worktree;
      if (!isConnected(top) && branch !== undefined)
        await withScratch(croft.stateDir, (scratch) => reattachWorktree(repo, top, branch, scratch));
    });
  }
  return worktree.gitDir === gitPath(top) ? worktree : saveWorktree(croft, { ...worktree, gitDir: gitPath(top) });
}

/** A worktree that exists, in working order. Undefined where there is none, or nobody has worked in it. */
export async function openWorktree(croft: Croft, assignment: Isolated): Promise<WorktreeEntry | undefined> {
  if (listNames(worktreeRootOf(assignment)).length === 0) return undefined;
  const worktree = await reserveWorktree(croft, assignment);
  return worktree.stage === 'reserved' ? undefined : mend(croft, assignment, worktree);
}

/** `at` is the commit that a new one starts from, in place of the base. */
export async function makeWorktree(croft: Croft, assignment: Isolated, at?: string): Promise<WorktreeEntry> {
  return (
    (await openWorktree(croft, assignment)) ?? make(croft, assignment, await reserveWorktree(croft, assignment), at)
  );
}

/** Makes it and sets it up, as far as that is still to do. */
export async function prepareWorktree(
  croft: Croft,
  assignment: Isolated,
  worktreeSetup: WorktreeSetup,
  at?: string,
): Promise<WorktreeEntry> {
  const worktree = await makeWorktree(croft, assignment, at);
  if (!staysInside(worktreeRootOf(assignment), relative(worktreeRootOf(assignment), assignment.dir)))
    throw new CroftError('conflict', `${assignment.dir} is a link that leads out of its worktree`, 'Remove the link.');
  if (worktree.stage === 'ready') return worktree;
  await mkdir(assignment.dir, { recursive: true });
  await setUpWorktree(requireRepo(croft, assignment.project), worktreeRepoOf(croft, assignment), worktreeSetup);
  return saveWorktree(croft, { ...worktree, stage: 'ready' });
}

/** A worktree's work, committed or not. `known` is where it started, if that has been recorded. */
export async function worktreeRange(
  croft: Croft,
  assignment: Isolated,
  known?: string,
): Promise<{ repo: Repo; range: Required<Pick<DiffRange, 'from' | 'to'>> }> {
  const repo = worktreeRepoOf(croft, assignment);
  const from = await findStart(repo, await baseOf(croft, assignment), 'HEAD', known);
  return { repo, range: { from, to: await readWork(repo, from) } };
}
