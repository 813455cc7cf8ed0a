/** Approves or drops a task, and follows it until that is done. */
import { CroftError } from '../../../../schema/error.ts';
import { slugOf } from '../../../../schema/names.ts';
import { APPROVED, lineOfEntry } from '../../../../schema/task.ts';
import { poll } from '../../../adapters/state/process.ts';
import type { Croft } from '../../../croft.ts';
import { claudeEngine } from '../../../features/engines/index.ts';
import {
  choresOf,
  describeTask,
  requireTask,
  setTaskStatus,
  type Task,
  type TaskStanding,
} from '../../../features/tasks/index.ts';
import { ensureUp } from '../background.ts';
import { plainLine, remark } from '../output.ts';

import type { NamedTask } from './subject.ts';

/** How often the clearing away of a finished task may fail before a command stops waiting for it. */
const TIDY_TRIES = 4;

const wayOut = ({ machine }: Croft, task: Task): string =>
  `If ${task.machine} is gone for good, "croft move ${task.address} ${machine} --force" goes on from what it had pushed, and asks for a new review.`;

/** Waits until the task has come to rest, and says each new reason why it has not. */
async function follow(
  croft: Croft,
  key: string,
  name: string,
  seconds: number,
  isOver: (standing: TaskStanding) => boolean,
): Promise<TaskStanding> {
  let said: string | undefined;
  const ended = await poll(
    async () => {
      const standing = await requireTask(croft, claudeEngine(croft), key, name);
      const {
        task: { wish, record },
        reason,
        action,
      } = standing;
      if (wish === undefined && !record?.unwritten && isOver(standing)) return standing;
      const isHeld = record?.wait !== undefined || (action === undefined && standing.status === 'approved');
      const lead =
        record?.phase.kind === 'done' && record.phase.landed && record.phase.chores.includes('clear')
          ? 'It has landed. Tidying up'
          : 'It';
      if (isHeld && reason !== undefined && reason !== said) remark(plainLine(`${lead} waits: ${(said = reason)}`));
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

/** The entries that were added while the command waited. */
function newsOf({ task: { record } }: TaskStanding, known: number): string[] {
  return record?.entries.slice(known).map((entry) => plainLine(lineOfEntry(entry))) ?? [];
}

export interface Wish {
  status: 'approved' | 'dropped';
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

function isSettled({ task: { record }, status }: TaskStanding): boolean {
  // Without a record it is another machine's to land.
  if (!record) return true;
  if (status === 'approved') return record.phase.kind === 'proposed';
  const chores = choresOf(record.phase);
  return chores.length === 0 || (record.wait?.tries ?? 0) >= (chores.includes('clear') ? TIDY_TRIES : 1);
}

function outcomeOf(croft: Croft, standing: TaskStanding, wanted: Wish['status'], known: number): Outcome {
  const task = describeTask(standing);
  const { address, status, reason, machine } = task;
  const { record } = standing.task;
  const failed = (...args: ConstructorParameters<typeof CroftError>): Outcome => ({
    task,
    lines: [],
    error: new CroftError(...args),
  });
  const news = newsOf(standing, known).filter((line) => line !== APPROVED);
  const isReached = status === wanted || (wanted === 'approved' && status === 'done' && reason === null);
  if (!isReached && status === 'done') return failed('conflict', `${address} is done`, reason ?? undefined);
  if (!isReached) {
    const [first = 'Nothing has changed.', ...rest] = news;
    const quoted = record?.entries.slice(known).flatMap((entry) => entry.match(/^ *>.*/gm) ?? []) ?? [];
    const lines = [...rest, ...quoted.map((line) => line.trim()), `Its status is ${status}.`];
    return failed('conflict', `${address}: ${first}`, lines.join('\n  '));
  }
  if (record || machine === null) return { task, lines: news.length > 0 ? news : [`${address} is ${status}.`] };
  const noted = `${address} is ${status} in its file`;
  const next = `${machine} acts on that at its next sync.`;
  return status === 'approved'
    ? failed('unavailable', `${noted}, and has not landed yet`, `${next} ${wayOut(croft, task)}`)
    : { task, lines: [`${noted}. ${next}`] };
}

/** Writes the wish in the task's file. What it gives waits for the outcome. */
export async function wish(
  croft: Croft,
  { key, name }: NamedTask,
  request: Wish,
): Promise<(seconds: number) => Promise<Outcome>> {
  const engine = claudeEngine(croft);
  const known = (await requireTask(croft, engine, key, name)).task.record?.entries.length ?? 0;
  await setTaskStatus(croft, engine, key, name, request);
  await ensureUp(croft);
  return async (seconds) => outcomeOf(croft, await follow(croft, key, name, seconds, isSettled), request.status, known);
}
