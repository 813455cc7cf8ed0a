/** Removes a worktree and its branch, but never work that exists only there. */
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { unlinkFolder } from '../../adapters/claude/index.ts';
import { type Base, branchTip, deleteBranch, treeOf } from '../../adapters/git/branches.ts';
import { type Change, findStart, holdsChange, remoteHolds } from '../../adapters/git/change.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { git, type Repo } from '../../adapters/git/run.ts';
import { findRepos, unsavedWork } from '../../adapters/git/unsaved.ts';
import { inRepoTurn, removeWorktree } from '../../adapters/git/worktrees.ts';
import { agentDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { trashFiles } from '../trash/index.ts';
import {
  type Isolated,
  isolatedAssignment,
  repoDirOf,
  requireRepo,
  worktreeRootOf,
  worktreeRepoOf,
} from './assignment.ts';
import { readWork } from './checkpoint.ts';
import { listLeftOut } from './left-out.ts';
import { baseOf, openWorktree } from './make.ts';
import { readPrepared } from './prepared.ts';
import { unregisterWorktree, readWorktree } from './registry.ts';

export interface Released {
  /** Why the worktree stays, as a clause. */
  kept?: string;
  /** The ignored files that had been written in it, and the folder of the trash that has them now. */
  trashed?: { files: string[]; dir: string };
}

/** Removes the worktree even if it holds unsaved work. */
export async function forceRemoveWorktree(croft: Croft, assignment: Isolated): Promise<void> {
  const { project, worktree } = assignment;
  const repo = requireRepo(croft, project);
  const { branch } = readWorktree(croft, project.key, worktree.name) ?? worktree;
  await inRepoTurn(repo, () => removeWorktree(repo, worktreeRootOf(assignment), branch));
  await unregisterWorktree(croft, project.key, worktree.name);
  for (const claude of croft.claudes()) await unlinkFolder(claude, assignment.dir);
}

/** The work that exists only in this worktree, or in a repository within it, as a clause. */
async function findUnsaved(croft: Croft, { workingDir }: Project, worktree: Repo): Promise<string | undefined> {
  const has = (dir: string, what: string): string => `${relative(croft.root, dir)} has ${what}`;
  for (const dir of (await findRepos(worktree.root)).filter((each) => each !== worktree.root)) {
    const work = await unsavedWork(dir, croft.env, { workingDir });
    if (work.length > 0) return has(dir, work.join(', '));
  }
  if ((await git(worktree, ['rev-list', '--max-count=1', 'HEAD', '--not', '--branches', '--remotes', '--'])) !== '')
    return has(worktree.root, 'commits that are on no branch');
  const isCommitted = (await readWork(worktree, 'HEAD')) === (await treeOf(worktree, 'HEAD'));
  return isCommitted ? undefined : has(worktree.root, 'uncommitted files');
}

export async function removeWorktreeIfSaved(croft: Croft, assignment: Isolated): Promise<Released> {
  let trashed: Released['trashed'];
  if (await openWorktree(croft, assignment)) {
    const worktree = worktreeRepoOf(croft, assignment);
    const files = await listLeftOut(worktree);
    const kept = await findUnsaved(croft, assignment.project, worktree);
    if (kept !== undefined) return { kept };
    // An edit that was made while `setup` ran cannot be told from what `setup` generated.
    const generated = readPrepared(worktree)
      .generated.map(({ path }) => path)
      .filter((path) => !path.split('/').includes('node_modules') && existsSync(join(worktree.root, path)));
    const dir = await trashFiles(croft, assignment.project.key, worktree.root, [...new Set([...files, ...generated])]);
    if (files.length > 0) trashed = { files, dir };
  }
  await forceRemoveWorktree(croft, assignment);
  return { trashed };
}

/** Here or on the remote. */
export async function baseHolds(repo: Repo, base: Base, change: Change): Promise<boolean> {
  return (await holdsChange(repo, base.tip, change)) || remoteHolds(repo, base, change);
}

/** Removes a branch once git shows that the base holds its work, which starts from `start`. Says whether it is gone. */
export async function releaseBranch(
  croft: Croft,
  assignment: Isolated,
  branch: string,
  start?: string,
): Promise<boolean> {
  const repo = requireRepo(croft, assignment.project);
  const head = await branchTip(repo, branch);
  if (head === undefined) return true;
  const base = await baseOf(croft, assignment);
  const change = { start: await findStart(repo, base, head, start), head };
  return (await baseHolds(repo, base, change)) && deleteBranch(repo, branch);
}

/** For an agent that has left the roster. */
export async function releaseRosterWorktree(croft: Croft, project: Project, name: string): Promise<void> {
  if (repoDirOf(project) === undefined || !isRepo(agentDir(project, name))) return;
  const assignment = isolatedAssignment(project, name, { name, branch: `croft/${name}` });
  const branch = (await openWorktree(croft, assignment))?.branch;
  const { kept, trashed } = await removeWorktreeIfSaved(croft, assignment);
  if (trashed) croft.log(`The ignored files of ${name}'s worktree are in ${trashed.dir}`);
  if (kept !== undefined) croft.log(`A worktree stays: ${kept}`);
  else if (branch !== undefined) await releaseBranch(croft, assignment, branch);
}
