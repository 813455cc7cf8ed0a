/** All that a task's page shows. */
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Problem } from '../../../schema/problem.ts';
import { didYouMean } from '../../../schema/spelling.ts';
import { taskNameOf } from '../../../schema/task.ts';
import { type Commit, readLog } from '../../adapters/git/log.ts';
import { readText } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import { type DiffSet, readDiffSet, readFileDiff, type ShownFile } from '../browse/index.ts';
import type { CheckResult } from '../checks/index.ts';
import type { Engine } from '../engines/index.ts';
import { withTrailer } from '../landing/index.ts';
import { requireTaskFolder } from './files.ts';
import { describeTask, readTaskStates, type Task } from './list.ts';
import { isRecorded } from './observe.ts';
import type { ObservedTask } from './observed.ts';
import { submissionOf } from './phase.ts';
import { rangeSince, taskRange, type TaskRange } from './range.ts';
import { isOpen, logFile, workerOf } from './record.ts';
import { listPlanned, listStack, type Related } from './related.ts';
import type { Round } from './rounds.ts';
import type { TaskState } from './state.ts';
import { proposedMessage, trailerOf } from './terms.ts';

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
  /** What the person has said of earlier commits, oldest first. */
  rounds: Round[];
  /** What has changed since the last of those. Null in the first round. */
  since: DiffSet | null;
  /** It, and the open tasks before and after it, in the order in which they land. Empty if there are none. */
  stack: Related[];
  /** The tasks of a plan. */
  children: (Related & { text: string })[];
}

/** For a caller that has read the project's tasks once, and wants several of them. */
export function pickTask(croft: Croft, all: TaskState[], key: string, given: string): TaskState {
  const taskStates = all.filter(({ task }) => task.file ?? task.record);
  const found = taskStates.find(({ task }) => task.name === taskNameOf(given) && task.name !== '');
  if (found) return found;
  requireTaskFolder(croft.tree.require(key));
  const hint =
    didYouMean(
      given,
      taskStates.map(({ task }) => task.name),
    ) ?? `"croft tasks ${slugOf(key)}" lists them.`;
  throw new CroftError('not_found', `${slugOf(key)} has no task "${given}"`, hint);
}

export async function requireTask(croft: Croft, engine: Engine, key: string, given: string): Promise<TaskState> {
  return pickTask(croft, await readTaskStates(croft, engine, croft.tree.require(key)), key, given);
}

/** With its trailer. Undefined until there is something to land. */
export function messageOfTask(task: ObservedTask): string | undefined {
  if (!isRecorded(task) || !isOpen(task.record)) return undefined;
  const { head, message } = submissionOf(task.record.phase);
  return head === undefined ? undefined : withTrailer(message ?? proposedMessage(task), trailerOf(task));
}

/** The range of a worktree ends in a tree, and not in a commit. */
function listCommits(taskState: TaskState, { repo, range }: TaskRange): Promise<Commit[]> {
  const { head, branch } = describeTask(taskState);
  const last = head === range.to ? head : `refs/heads/${branch}`;
  return readLog(repo, { range: `${range.from}..${last}`, limit: MAX_COMMITS });
}

/** An approval of the commit that is still there has begun no new round. */
async function readSince({ task }: TaskState, found: TaskRange): Promise<DiffSet | null> {
  const { record } = task;
  const last = record && isOpen(record) ? record.rounds?.at(-1) : undefined;
  if (!last || (last.head === found.range.to && last.remarks.length === 0)) return null;
  const since = await rangeSince(task, found).catch(() => undefined);
  return since ? readDiffSet(since.repo, since.range) : null;
}

async function readWork(
  croft: Croft,
  taskState: TaskState,
): Promise<Pick<TaskDetail, 'commits' | 'changes' | 'since'> | undefined> {
  const found = await taskRange(croft, taskState);
  if (!found) return undefined;
  const [commits, changes, since] = await Promise.all([
    listCommits(taskState, found),
    readDiffSet(found.repo, found.range),
    readSince(taskState, found),
  ]);
  return { commits, changes, since };
}

export async function readTask(croft: Croft, engine: Engine, key: string, name: string): Promise<TaskDetail> {
  const taskStates = await readTaskStates(croft, engine, croft.tree.require(key));
  const taskState = pickTask(croft, taskStates, key, name);
  const { file, record, id, workerState } = taskState.task;
  const { check, leftOut = [] } = record ? submissionOf(record.phase) : {};
  // Git lets go of a squashed task's commits in time, and its repository may be away.
  const {
    commits = [],
    changes = null,
    since = null,
  } = (await readWork(croft, taskState).catch(() => undefined)) ?? {};
  return {
    ...describeTask(taskState),
    text: file?.text ?? '',
    entries: file?.entries ?? record?.entries ?? [],
    session_id: workerState && workerState.state !== 'closed' ? id : null,
    summary: (record && workerOf(record)?.summary) ?? null,
    message: messageOfTask(taskState.task) ?? null,
    check: check ? { kind: check.kind, command: check.command, failure: check.failure, output: check.output } : null,
    left_out: leftOut,
    problems: taskState.problems,
    commits,
    changes,
    rounds: record?.rounds ?? [],
    since,
    stack: listStack(taskStates, taskState),
    children: file?.split ? listPlanned(taskStates, taskState) : [],
  };
}

/** All that `setup`, the hooks and the check printed for the result that the task shows. */
export function readTaskLog(croft: Croft, taskState: TaskState): string {
  const { project, name, record } = taskState.task;
  const { check } = record ? submissionOf(record.phase) : {};
  if (!check) throw new CroftError('not_found', `${describeTask(taskState).address} has no result of a check`);
  const log = readText(logFile(croft, project.key, name));
  // A log stays behind when its task is moved or renamed, so the file may be of another result.
  return log?.includes(check.output.slice(-1000)) ? log : check.output;
}

async function requireRange(croft: Croft, taskState: TaskState): Promise<TaskRange> {
  const found = await taskRange(croft, taskState);
  if (found) return found;
  throw new CroftError('not_found', `The work of ${describeTask(taskState).address} is not on this machine`);
}

export async function readTaskFileDiff(
  croft: Croft,
  taskState: TaskState,
  path: string,
  page?: number,
): Promise<ShownFile> {
  const { repo, range } = await requireRange(croft, taskState);
  return readFileDiff(repo, range, path, page);
}

/** One of the commits on its branch. */
export async function readTaskCommit(
  croft: Croft,
  taskState: TaskState,
  id: string,
): Promise<{ commit: Commit; changes: DiffSet }> {
  const found = await requireRange(croft, taskState);
  const commit = (await listCommits(taskState, found)).find((each) => each.id === id);
  if (!commit) throw new CroftError('not_found', `${describeTask(taskState).address} has no commit ${id}`);
  return { commit, changes: await readDiffSet(found.repo, { from: `${id}^`, to: id }) };
}
