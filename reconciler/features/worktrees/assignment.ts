import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { worktreeOfTask } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { enclosingRepos } from '../../adapters/git/ignored.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { type Repo, runGit } from '../../adapters/git/run.ts';
import { waryWorktree } from '../../adapters/git/wary.ts';
import { agentDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';

/** What one run of Claude Code works on. Nothing else derives a directory or a branch from an agent's name. */
export interface Assignment {
  project: Project;
  /** An agent of the roster, `tasks/<name>` or `trigger:<name>`. */
  role: string;
  dir: string;
  /** Set where `dir` is in a worktree of the project's repository. */
  worktree?: WorktreePlan;
}

export interface WorktreePlan {
  /** Of its folder in `.work/`. */
  name: string;
  /** What its branch is called, unless that is taken. None: its HEAD is detached. */
  branch?: string;
  /** In place of the project's. */
  base?: string;
}

export type Isolated = Assignment & { worktree: WorktreePlan };

export const isIsolated = (assignment: Assignment): assignment is Isolated => assignment.worktree !== undefined;

export const worktreeRootOf = ({ project, worktree }: Isolated): string => agentDir(project, worktree.name);

export function worktreeRepoOf({ env }: Croft, assignment: Isolated): Repo {
  const { project } = assignment;
  return waryWorktree({ root: repoDirOf(project) ?? project.dir, env }, worktreeRootOf(assignment));
}

/** The repository that the project works in. A project folder has none, even if it is one. */
export function repoDirOf({ dir, workingDir, path }: Project): string | undefined {
  if (workingDir === dir) return undefined;
  return path === undefined ? [workingDir].find(isRepo) : enclosingRepos(workingDir)[0];
}

/** The same, for a caller that can ask git: a repository around a `path` counts only if it tracks something there. */
export async function findRepo({ env }: Croft, project: Project): Promise<Repo | undefined> {
  const root = repoDirOf(project);
  if (root === undefined || root === project.workingDir) return root === undefined ? undefined : { root, env };
  const tracked = await runGit({ root: project.workingDir, env }, ['ls-files'], { maxBytes: 1000, accept: [128] });
  return tracked.truncated || tracked.stdout !== '' ? { root, env } : undefined;
}

export function requireRepo({ env }: Croft, project: Project): Repo {
  const root = repoDirOf(project);
  if (root !== undefined) return { root, env };
  const cause = existsSync(project.workingDir) ? 'is not in a git repository' : 'does not exist';
  throw new CroftError('conflict', `${project.workingDir} ${cause}`);
}

/** Reads no disk, for checks over every agent of every project. */
export function rosterDir(project: Project, name: string): string {
  return project.agents[name]?.isolate ? agentDir(project, name) : project.workingDir;
}

export function rosterAssignment(project: Project, name: string): Assignment {
  const dir = rosterDir(project, name);
  const isWorktree = dir !== project.workingDir && repoDirOf(project) === project.workingDir;
  return { project, role: name, dir, worktree: isWorktree ? { name, branch: `croft/${name}` } : undefined };
}

/** Work in the directory that the project's lead has too. */
export function sharedAssignment(project: Project, role: string): Assignment {
  return { project, role, dir: project.workingDir };
}

/** Work in the same folder of a worktree as the project has in its repository. */
export function isolatedAssignment(project: Project, role: string, worktree: WorktreePlan): Isolated {
  const inside = relative(repoDirOf(project) ?? project.workingDir, project.workingDir);
  return { project, role, dir: join(agentDir(project, worktree.name), inside), worktree };
}

/** A task without a branch works where the lead does. */
export function taskAssignment(
  project: Project,
  task: string,
  { branch, base }: Omit<WorktreePlan, 'name'>,
): Assignment {
  const role = `tasks/${task}`;
  return branch === undefined
    ? sharedAssignment(project, role)
    : isolatedAssignment(project, role, { name: worktreeOfTask(task), branch, base });
}

/** A reviewer has a checkout of its own, on no branch. Whatever it changes there is thrown away. */
export function reviewAssignment(project: Project, task: string): Isolated {
  return isolatedAssignment(project, `tasks/${task}/reviewer`, { name: `.review-${task}` });
}

export const isForTask = ({ role }: Pick<Assignment, 'role'>): boolean => role.startsWith('tasks/');
