/** What commands and routes do to a task: set its status in its file, as a person would, or send it a review. */
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { oneOf } from '../../../schema/fields.ts';
import { parseInput } from '../../../schema/issues.ts';
import { slugOf } from '../../../schema/names.ts';
import { formatPlace } from '../../../schema/problem.ts';
import { hasEnded, isAtRest, type TaskStatus } from '../../../schema/task-status.ts';
import { withKeys } from '../../adapters/tree/markdown/task-file.ts';
import type { Croft } from '../../croft.ts';
import type { Engine } from '../engines/index.ts';
import { mask } from '../secrets/index.ts';
import { markAsked } from './add.ts';
import { requireTask } from './detail.ts';
import { describeTask, type Task } from './list.ts';
import { isHeadOf, submissionOf } from './phase.ts';
import { messageFile } from './record.ts';
import { formatReview, remarkSchema, withRound } from './rounds.ts';
import type { TaskState } from './state.ts';
import { updateRecordOnly, changeTaskFile, renderFile } from './write.ts';

const MAX_MESSAGE = 20_000;

const statusRequest = z.strictObject({
  status: oneOf(['todo', 'queued', 'review', 'approved', 'dropped', 'reverted', 'done']),
  head: z.string().min(4).nullish(),
  message: z.string().trim().min(1).max(MAX_MESSAGE).optional(),
  anyway: z.boolean().optional(),
});

const reviewRequest = z.strictObject({
  head: z.string().min(4).nullish(),
  remarks: z.array(remarkSchema).min(1).max(200),
});

function refuse({ address }: Task, message: string, hint?: string): never {
  throw new CroftError('conflict', `${address} ${message}`, hint);
}

function requireHead(now: Task, head: string | null | undefined): void {
  if (head && !isHeadOf({ head: now.head ?? undefined, formerHeads: now.former_heads }, head))
    refuse(now, `has changed since ${head.slice(0, 7)}`, 'Read its diff again.');
}

function refuseChange(now: Task, { status: wanted, head, anyway }: z.output<typeof statusRequest>): void {
  const { status, verdict, findings, reason, turned_down } = now;
  if (wanted === 'reverted' && status !== 'done' && status !== 'reverted')
    refuse(
      now,
      `is ${status}, and has not landed`,
      isAtRest(status) ? undefined : `"croft drop ${now.address}" stops it.`,
    );
  if (wanted === 'reverted' && now.split) refuse(now, 'is a plan, and lands nothing itself', 'Revert its tasks.');
  if (wanted === 'reverted' && now.branch === null) refuse(now, 'has no commit to revert');
  if (wanted === 'done' && (status !== 'reverted' || reason === null)) refuse(now, 'has no revert to call off');
  if (wanted === 'queued' && status === 'reverted' && reason !== null) refuse(now, `is not reverted yet: ${reason}`);
  if (['dropped', 'approved', 'review'].includes(wanted) && (status === 'done' || status === 'reverted'))
    refuse(now, `is ${status} already`);
  if (wanted === 'review' && status !== 'approved') refuse(now, `is ${status}, so there is no approval to withdraw`);
  if (wanted !== 'approved') return;
  if (!['review', 'failed', 'approved'].includes(status))
    refuse(
      now,
      `is ${status}, and not in review`,
      turned_down ?? (status === 'running' ? 'Try again once "croft tasks" shows it in review.' : undefined),
    );
  if (now.machine === null || (now.branch !== null && now.head === null && !now.split))
    refuse(
      now,
      status === 'failed' ? `has failed, and has nothing to land: ${reason}` : 'has nothing to land',
      'Send its agent a message, or queue it again.',
    );
  requireHead(now, head);
  if (status === 'review' && verdict === 'unfinished' && !anyway)
    refuse(
      now,
      `is unfinished. ${findings[0]?.message ?? ''}`.trim(),
      'Send its agent a message, or land it with --anyway.',
    );
}

/** For a task that has no agent to hear a message. */
export function whyNoMessage({ address, status, machine }: Task): CroftError {
  const refusal = (message: string, hint: string): CroftError =>
    new CroftError('conflict', `${address} ${message}`, hint);
  if (hasEnded(status))
    return refusal(
      `is ${status}, so its agent has gone`,
      'Write a new task, or set "status: queued" in its file to go on in the same chat.',
    );
  if (machine === null)
    return refusal('has not begun, so it has no agent', 'Edit its file to change what it asks for.');
  return refusal('has no agent on this machine just now', '"croft tasks" says how it stands.');
}

/** Sends a person's remarks to the agent as one message, and keeps them to show beside the next round. */
export async function sendRemarks(
  croft: Croft,
  engine: Engine,
  key: string,
  name: string,
  request: unknown,
): Promise<Task> {
  const { head, remarks } = parseInput(reviewRequest, request);
  const taskState = await requireTask(croft, engine, key, name);
  const { task } = taskState;
  const now = describeTask(taskState);
  if (!task.workerState || task.workerState.state === 'closed') throw whyNoMessage(now);
  if (remarks.some(({ line }) => line !== undefined)) requireHead(now, head);
  await engine.send(task.id, formatReview(remarks));
  const masked = await mask(croft, task.project, remarks);
  await updateRecordOnly(croft, task, ({ rounds }) => {
    const seen = now.head === null ? rounds?.at(-1) : { start: task.record?.start, head: now.head };
    return { rounds: withRound(rounds, { ...seen, remarks: masked }) };
  });
  croft.nudge(key);
  return now;
}

async function noteMessage(croft: Croft, { task }: TaskState, status: TaskStatus, message?: string): Promise<void> {
  const noted = messageFile(croft, task.project.key, task.name);
  if (message === undefined) return noted.remove();
  const head = task.record && submissionOf(task.record.phase).head;
  if (status !== 'approved' || head === undefined)
    throw new CroftError(
      'invalid',
      'A commit message goes only with the approval of a commit, on the machine that has it',
    );
  await noted.write({ head, message });
}

/** With `head`, a task is approved only if that is still its work. `message` replaces that of the commit that lands. */
export async function writeStatus(croft: Croft, taskState: TaskState, request: unknown): Promise<void> {
  const wanted = parseInput(statusRequest, request);
  const { status, message } = wanted;
  const { project, name, file, record, problems } = taskState.task;
  refuseChange(describeTask(taskState), wanted);
  if (!file?.readable)
    throw new CroftError(
      'conflict',
      problems[0] ? `${formatPlace(problems[0])}: ${problems[0].message}` : `${name} has no file that can be read`,
      problems[0]?.hint,
    );
  if (status === 'queued') await markAsked(croft, project.key, name, file);
  await noteMessage(croft, taskState, status, message);
  await changeTaskFile(croft, file.path, `Mark ${slugOf(project.key)}/${name} as ${status}`, (source) =>
    // In an older copy the same status could pass for one that was heard before.
    withKeys(file.path, record ? renderFile(file.path, source, record) : source, { status }),
  );
  croft.nudge(project.key);
}

export async function setTaskStatus(
  croft: Croft,
  engine: Engine,
  key: string,
  name: string,
  request: unknown,
): Promise<Task> {
  await writeStatus(croft, await requireTask(croft, engine, key, name), request);
  return describeTask(await requireTask(croft, engine, key, name));
}
