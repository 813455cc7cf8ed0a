/** Which two commits a task's diff compares. */
import type { Project } from '../../../schema/project.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import { taskNameOf } from '../../../schema/task.ts';
import { branchTip, fetchBranch, findBase, hasCommit } from '../../adapters/git/branches.ts';
import { applyChange, findStart } from '../../adapters/git/change.ts';
import type { DiffRange } from '../../adapters/git/diff.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { Croft } from '../../croft.ts';
import { baseOf, findRepo, isIsolated, requireRepo, worktreeRootOf, worktreeRange } from '../worktrees/index.ts';
import { readTaskFromDisk, isRecorded } from './observe.ts';
import type { ObservedTask } from './observed.ts';
import { submissionOf } from './phase.ts';
import type { TaskState } from './state.ts';
import { assignmentOf } from './terms.ts';

export interface TaskRange {
  repo: Repo;
  range: DiffRange;
}

/** The work of a task of another machine, from the branch that it has pushed. */
async function sharedRange(
  croft: Croft,
  { project, file }: ObservedTask,
  mayFetch: boolean,
): Promise<TaskRange | undefined> {
  const repo = file?.head === undefined ? undefined : await findRepo(croft, project);
  if (!repo || file?.head === undefined) return undefined;
  const base = await findBase(repo, file.base ?? project.worktree.base, { fetch: mayFetch });
  if (mayFetch && base.remote !== undefined) await fetchBranch(repo, base.remote, file.branch ?? '');
  if (!(await hasCommit(repo, file.head))) return undefined;
  const from = await findStart(repo, base, file.head);
  return from === file.head ? undefined : { repo, range: { from, to: file.head } };
}

/** What would land, once there is such a thing. Until then, or with `isLive`, the worktree as it is. */
export async function taskRange(
  croft: Croft,
  { task }: TaskState,
  { isLive = false } = {},
): Promise<TaskRange | undefined> {
  if (!isRecorded(task)) return sharedRange(croft, task, isLive);
  const assignment = assignmentOf(task);
  if (!isIsolated(assignment) || task.record.plan) return undefined;
  const { branch = '', start, phase } = task.record;
  const head = phase.kind === 'dropped' ? undefined : submissionOf(phase).head;
  const repo = requireRepo(croft, task.project);
  if (isRepo(worktreeRootOf(assignment)) && (isLive || head === undefined))
    return worktreeRange(croft, assignment, start);
  if (head !== undefined && start !== undefined) return { repo, range: { from: start, to: head } };
  const to = head ?? (await branchTip(repo, branch));
  if (to === undefined) return undefined;
  return { repo, range: { from: await findStart(repo, await baseOf(croft, assignment), to, start), to } };
}

/** For a task whose machine is away: gets the branch that it has pushed, unless that is here. */
export async function fetchSharedWork(croft: Croft, project: Project, name: string): Promise<void> {
  const task = readTaskFromDisk(croft, project, taskNameOf(name));
  if (task.record || !task.file || isAtRest(task.file.status)) return;
  if (!(await sharedRange(croft, task, false))) await sharedRange(croft, task, true);
}

/**
 * What has changed since the person last asked for changes or approved. If the work has moved to a newer base since,
 * what they saw is moved there too, so that the base's own changes do not show.
 */
export async function rangeSince({ record }: ObservedTask, { repo, range }: TaskRange): Promise<TaskRange | undefined> {
  const { start, head } = record?.rounds?.at(-1) ?? {};
  if (start === undefined || head === undefined || range.from === undefined) return undefined;
  const { tree } = await applyChange(repo, { start, head }, range.from);
  return { repo, range: { from: tree, to: range.to } };
}
