/** What passes between a task and its worker. */
import { agentId, agentOfTask } from '../../../../schema/names.ts';
import { clip } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { describeRefusals, describeRenamed } from '../../runs/index.ts';
import { mask } from '../../secrets/index.ts';
import type { RecordedTask } from '../observed.ts';
import type { Submission } from '../phase.ts';
import { PROMPTS, readReply } from '../prompts.ts';
import { statusOf, type TaskRecord, workerOf } from '../record.ts';
import { MAX_REMARK, withRound } from '../rounds.ts';
import { assignmentOf, workerProfileOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import { lastLinesOf, type StepContext } from './step.ts';

export async function openWorker({ engine }: StepContext, task: RecordedTask): Promise<void> {
  const worker = workerOf(task.record);
  if (worker) await engine.open(task.id, assignmentOf(task), workerProfileOf(task), worker.chat);
}

/** The worker goes last, because the task is cleared away once that has gone. */
export async function closeRuns({ engine }: StepContext, { project, name, record }: RecordedTask): Promise<void> {
  for (const { role } of record.runs.toReversed()) await engine.close(agentId(project.key, agentOfTask(name, role)));
}

/** Adds to an entry's line what the sandbox has refused. */
export function withRefusals(croft: Croft, task: RecordedTask, line: string): string {
  return [line, describeRefusals(croft, assignmentOf(task)), ...describeRenamed(croft, assignmentOf(task))]
    .filter(Boolean)
    .join(' ');
}

export function failTask(
  croft: Croft,
  task: RecordedTask,
  reason: string,
  output?: string,
  submission?: Submission,
): Promise<void> {
  return updateTask(croft, task, {
    event: { type: 'failed', reason, submission },
    worker: task.workerState?.lastTurn && { turn: task.workerState.lastTurn.id },
    say: [withRefusals(croft, task, `Failed: ${reason}.`), lastLinesOf(output)],
  });
}

/** A person's plain message is their remark on the round that it ended. */
function withMessage(record: TaskRecord, text: string): TaskRecord['rounds'] {
  const { phase, rounds } = record;
  // A turn that is only taken up again was begun by no new message.
  const isNew = workerOf(record)?.turn !== undefined;
  const last = rounds?.at(-1);
  const isMessage = phase.kind === 'working' && phase.tag === undefined && isNew && text.trim() !== '';
  if (!last || !isMessage || last.remarks.some((remark) => text.includes(remark.text.split('\n', 1)[0] ?? '')))
    return rounds;
  return withRound(rounds, { ...last, remarks: [{ text: clip(text, MAX_REMARK) }] });
}

export async function endTurn({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { lastTurn, chat } = task.workerState ?? {};
  const worker = workerOf(task.record);
  if (!worker || !lastTurn) return;
  const turn = await mask(croft, task.project, lastTurn);
  await updateTask(croft, task, {
    event: { type: 'turn-ended' },
    worker: { chat: chat ?? worker.chat, turn: lastTurn.id, ...readReply(turn, worker) },
    rounds: withMessage(task.record, turn.prompt),
    say: turn.isAnew && [
      `${worker.engine} could not resume its chat, and began anew from the task and its work so far.`,
    ],
  });
}

/** For a turn that ended in an error, or with its process. */
export function askToGoOn({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const turn = task.workerState?.lastTurn;
  return updateTask(croft, task, {
    event: { type: 'turn-cut', prompt: PROMPTS.cutShort() },
    worker: { turn: turn?.id },
    say: (phase) => (phase.kind === 'failed' ? [`Failed: ${phase.reason}.`, lastLinesOf(turn?.text)] : undefined),
  });
}

export function resumeTask({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const wasRunning = statusOf(task.record) === 'running';
  return updateTask(croft, task, {
    event: { type: 'messaged' },
    say: wasRunning ? undefined : ['Back at work, on a message.'],
  });
}
