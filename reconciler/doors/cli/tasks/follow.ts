/** Approves, drops or reverts a task, and follows it until that is done. */
import { CroftError } from '../../../../schema/error.ts';
import { slugOf } from '../../../../schema/names.ts';
import { APPROVED, lineOfEntry, REVERT_ASKED } from '../../../../schema/task.ts';
import { poll } from '../../../adapters/state/process.ts';
import type { Croft } from '../../../croft.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import {
  choresOf,
  describeTask,
  pickTask,
  readTaskStates,
  type Task,
  type TaskState,
  writeStatus,
} from '../../../features/tasks/index.ts';
import { ensureUp } from '../background.ts';
import { plainLine, remark } from '../output.ts';
import type { NamedTask } from './subject.ts';

/** How often the clearing away of a finished task may fail before a command stops waiting for it. */
const TIDY_TRIES = 4;

export interface Intent {
  status: 'approved' | 'dropped' | 'reverted';
  head?: string;
  message?: string;
  anyway?: boolean;
}

export interface Outcome {
  task: Task;
  /** What has happened, where it is what was asked for. */
  lines: string[];
  error?: CroftError;
}

/** By project, its tasks as they were last read. A command that is about many tasks shares one reading among them. */
export type Readings = Map<string, TaskState[]>;

async function readShared(croft: Croft, readings: Readings, key: string): Promise<TaskState[]> {
  const taskStates = readings.get(key) ?? (await readTaskStates(croft, tmuxEngine(croft), croft.tree.require(key)));
  readings.set(key, taskStates);
  return taskStates;
}

/** It is approved, but a task that it is after is not on its way to the base. */
function isHeldForLong({ heldBy = [] }: TaskState, all: TaskState[], seen = new Set<string>()): boolean {
  return heldBy.some((name) => {
    const parent = all.find(({ task }) => task.name === name);
    if (parent?.status !== 'approved' || parent.task.record?.phase.kind !== 'landing')
      return parent?.task.intent !== 'approved';
    return !seen.has(name) && isHeldForLong(parent, all, seen.add(name));
  });
}

function isSettled(taskState: TaskState, all: TaskState[]): boolean {
  const { record, intent, isStray } = taskState.task;
  if (intent !== undefined || record?.unwritten) return false;
  // Without a record it is another machine's to land.
  if (!record) return !isStray;
  const { phase, wait } = record;
  if (phase.kind === 'landing')
    return (taskState.heldBy !== undefined && taskState.isBlocked) || isHeldForLong(taskState, all);
  if (phase.kind === 'reverting') return phase.pr !== undefined;
  const chores = choresOf(phase);
  return chores.length === 0 || (wait?.tries ?? 0) >= (chores.includes('clear') ? TIDY_TRIES : 1);
}

function describeWait({ task: { record }, status, reason, action, heldBy }: TaskState): string | undefined {
  const isHeld = record?.wait !== undefined || (action === undefined && status === 'approved' && !heldBy);
  const isTidying = record?.phase.kind === 'done' && record.phase.landed && record.phase.chores.includes('clear');
  return isHeld && reason !== undefined
    ? `${isTidying ? 'It has landed. Tidying up' : 'It'} waits: ${reason}`
    : undefined;
}

/** Waits until the task has come to rest, and says each new reason why it has not. */
async function follow(croft: Croft, { key, name }: NamedTask, seconds: number, readings: Readings): Promise<TaskState> {
  let said: string | undefined;
  const ended = await poll(
    async () => {
      const all = await readShared(croft, readings, key);
      const taskState = pickTask(croft, all, key, name);
      if (isSettled(taskState, all)) return taskState;
      readings.delete(key);
      const wait = describeWait(taskState);
      if (wait !== undefined && wait !== said) remark(plainLine(`${slugOf(key)}/${name}: ${(said = wait)}`));
      return undefined;
    },
    seconds * 1000 || Infinity,
  );
  if (ended) return ended;
  throw new CroftError(
    'unavailable',
    `${slugOf(key)}/${name} is still under way after ${seconds} s`,
    `Croft goes on with it: see "croft tasks ${slugOf(key)}".`,
  );
}

const wayOut = ({ machine }: Croft, task: Task): string =>
  `If ${task.machine} is gone for good, "croft move ${task.address} ${machine} --force" goes on from what it had pushed, and asks for a new review.`;

/** For a task of another machine, whose file is all that has changed. */
function outcomeInFile(croft: Croft, task: Task): Outcome {
  const noted = `${task.address} is ${task.status} in its file`;
  const next = `${task.machine} acts on that at its next sync.`;
  if (task.status === 'dropped') return { task, lines: [`${noted}. ${next}`] };
  const error =
    task.status === 'approved'
      ? new CroftError('unavailable', `${noted}, and has not landed yet`, `${next} ${wayOut(croft, task)}`)
      : new CroftError('unavailable', `${noted}, but its work is still on the base`, next);
  return { task, lines: [], error };
}

/** `known` is the number of entries that it had before the command. */
function outcomeOf(croft: Croft, taskState: TaskState, wanted: Intent['status'], known: number): Outcome {
  const task = describeTask(taskState);
  const { address, status, reason, machine } = task;
  const { record } = taskState.task;
  const failed = (message: string, hint?: string): Outcome => ({
    task,
    lines: [],
    error: new CroftError('conflict', message, hint),
  });
  const entries = record?.entries.slice(known) ?? [];
  const news = entries
    .map((entry) => plainLine(lineOfEntry(entry)))
    .filter((line) => line !== APPROVED && line !== REVERT_ASKED);
  if (taskState.heldBy && wanted === 'approved')
    return failed(
      `${address} is approved, and has not landed: ${reason}`,
      taskState.problems[0]?.hint ?? 'Its approval stands, and it then lands by itself.',
    );
  const isReached = status === wanted || (wanted === 'approved' && status === 'done' && reason === null);
  if (!isReached && status === 'done' && wanted !== 'reverted')
    return failed(`${address} is done`, reason ?? undefined);
  if (!isReached) {
    const [first = 'Nothing has changed.', ...rest] = news;
    const quoted = entries.flatMap((entry) => entry.match(/^ *>.*/gm) ?? []);
    const lines = [...rest, ...quoted.map((line) => line.trim()), `Its status is ${status}.`];
    return failed(`${address}: ${first}`, lines.join('\n  '));
  }
  if (!record && machine !== null) return outcomeInFile(croft, task);
  return { task, lines: news.length > 0 ? news : [`${address} is ${status}.`] };
}

/** Sets the status in the task's file. Gives a function that waits for the outcome, and that needs readings from after the last such write. */
export async function ask(
  croft: Croft,
  subject: NamedTask,
  request: Intent,
  before: Readings = new Map(),
): Promise<(seconds: number, after?: Readings) => Promise<Outcome>> {
  const { key, name } = subject;
  const taskState = pickTask(croft, await readShared(croft, before, key), key, name);
  const known = taskState.task.record?.entries.length ?? 0;
  await writeStatus(croft, taskState, request);
  await ensureUp(croft);
  return async (seconds, after = new Map()) =>
    outcomeOf(croft, await follow(croft, subject, seconds, after), request.status, known);
}
