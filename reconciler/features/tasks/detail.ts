/** All that a task's page shows. */
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { didYouMean } from '../../../schema/spelling.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import { taskNameOf } from '../../../schema/task.ts';
import { branchTip, fetchBranch, findBase, hasCommit } from '../../adapters/git/branches.ts';
import { findStart } from '../../adapters/git/change.ts';
import type { DiffRange } from '../../adapters/git/diff.ts';
import { type Commit, readLog } from '../../adapters/git/log.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { Croft } from '../../croft.ts';
import { type DiffSet, readDiffSet, readFileDiff, type ShownFile } from '../browse/index.ts';
import type { CheckResult } from '../checks/index.ts';
import type { Engine } from '../engines/index.ts';
import { withTrailer } from '../landing/index.ts';
import { baseOf, findRepo, isIsolated, requireRepo, topOf, worktreeRange } from '../worktrees/index.ts';
import { requireTaskFolder } from './files.ts';
import { describeTask, readStandings, type Task } from './list.ts';
import { glanceAt, isRecorded, type ObservedTask } from './observe.ts';
import { submissionOf } from './phase.ts';
import type { TaskStanding } from './queue.ts';
import { isOpen, workerOf } from './record.ts';
import { assignmentOf, proposedMessage, trailerOf } from './terms.ts';

const MAX_COMMITS = 100;

export interface TaskDetail extends Task {
  text: string;
  entries: string[];
  /** Its agent's id, while it has one. */
  session_id: string | null;
  /** The agent's last words. */
  summary: string | null;
  /** The message of the commit that would land. */
  message: string | null;
  /** Of `head`, or of the `setup` that kept the task from having one. */
  check: Omit<CheckResult, 'key'> | null;
  /** The ignored files that were written in its worktree, which no commit holds. */
  left_out: string[];
  problems: Problem[];
  commits: Commit[];
  /** Its work against the base. Null where that is not on this machine. */
  changes: DiffSet | null;
}

export async function requireTask(croft: Croft, engine: Engine, key: string, given: string): Promise<TaskStanding> {
  const standings = (await readStandings(croft, engine, croft.tree.require(key))).filter(
    ({ task }) => task.file ?? task.record,
  );
  const found = standings.find(({ task }) => task.name === taskNameOf(given) && task.name !== '');
  if (found) return found;
  requireTaskFolder(croft.tree.require(key));
  const hint =
    didYouMean(
      given,
      standings.map(({ task }) => task.name),
    ) ?? `"croft tasks ${slugOf(key)}" lists them.`;
  throw new CroftError('not_found', `${slugOf(key)} has no task "${given}"`, hint);
}

/** The work of a task of another machine, from the branch that it has pushed. */
async function sharedRange(
  croft: Croft,
  { project, file }: ObservedTask,
  mayFetch: boolean,
): Promise<{ repo: Repo; range: DiffRange } | undefined> {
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
  { task }: TaskStanding,
  { isLive = false } = {},
): Promise<{ repo: Repo; range: DiffRange } | undefined> {
  if (!isRecorded(task)) return sharedRange(croft, task, isLive);
  const assignment = assignmentOf(task);
  if (!isIsolated(assignment)) return undefined;
  const { branch = '', start, phase } = task.record;
  const head = phase.kind === 'dropped' ? undefined : submissionOf(phase).head;
  const repo = requireRepo(croft, task.project);
  if (isRepo(topOf(assignment)) && (isLive || head === undefined)) return worktreeRange(croft, assignment, start);
  if (head !== undefined && start !== undefined) return { repo, range: { from: start, to: head } };
  const to = head ?? (await branchTip(repo, branch));
  if (to === undefined) return undefined;
  return { repo, range: { from: await findStart(repo, await baseOf(croft, assignment), to, start), to } };
}

/** With its trailer. Undefined until there is something to land. */
export function messageOfTask(task: ObservedTask): string | undefined {
  if (!isRecorded(task) || !isOpen(task.record)) return undefined;
  const { head, message } = submissionOf(task.record.phase);
  return head === undefined ? undefined : withTrailer(message ?? proposedMessage(task), trailerOf(task));
}

async function readWork(
  croft: Croft,
  standing: TaskStanding,
): Promise<Pick<TaskDetail, 'commits' | 'changes'> | undefined> {
  const { repo, range } = (await taskRange(croft, standing)) ?? {};
  if (!repo || !range) return undefined;
  // The range of a worktree ends in a tree, and not in a commit.
  const { head, branch } = describeTask(standing);
  const last = head === range.to ? head : `refs/heads/${branch}`;
  const [commits, changes] = await Promise.all([
    readLog(repo, { range: `${range.from}..${last}`, limit: MAX_COMMITS }),
    readDiffSet(repo, range),
  ]);
  return { commits, changes };
}

/** For a task whose machine is away: gets the branch that it has pushed, unless that is here. */
export async function fetchSharedWork(croft: Croft, project: Project, name: string): Promise<void> {
  const task = glanceAt(croft, project, taskNameOf(name));
  if (task.record || !task.file || isAtRest(task.file.status)) return;
  if (!(await sharedRange(croft, task, false))) await sharedRange(croft, task, true);
}

export async function readTask(croft: Croft, engine: Engine, key: string, name: string): Promise<TaskDetail> {
  const standing = await requireTask(croft, engine, key, name);
  const { file, record, id, run } = standing.task;
  const { check, leftOut = [] } = record ? submissionOf(record.phase) : {};
  // Git lets go of a squashed task's commits in time, and its repository may be away.
  const { commits = [], changes = null } = (await readWork(croft, standing).catch(() => undefined)) ?? {};
  return {
    ...describeTask(standing),
    text: file?.text ?? '',
    entries: file?.entries ?? record?.entries ?? [],
    session_id: run && run.state !== 'closed' ? id : null,
    summary: (record && workerOf(record)?.summary) ?? null,
    message: messageOfTask(standing.task) ?? null,
    check: check ? { kind: check.kind, command: check.command, failure: check.failure, output: check.output } : null,
    left_out: leftOut,
    problems: standing.problems,
    commits,
    changes,
  };
}

export async function readTaskFileDiff(
  croft: Croft,
  engine: Engine,
  key: string,
  name: string,
  path: string,
): Promise<ShownFile> {
  const found = await taskRange(croft, await requireTask(croft, engine, key, name));
  if (!found) throw new CroftError('not_found', `The work of ${name} is not on this machine`);
  return readFileDiff(found.repo, found.range, path);
}
