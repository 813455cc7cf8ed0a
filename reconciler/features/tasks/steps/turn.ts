/** What passes between a task and its worker. */
import { agentId, agentOfTask } from '../../../../schema/names.ts';
import type { Croft } from '../../../croft.ts';
import { takeRefusals } from '../../runs/index.ts';
import { mask } from '../../secrets/index.ts';
import type { RecordedTask } from '../observe.ts';
import type { Submission } from '../phase.ts';
import { PROMPTS, readReply } from '../prompts.ts';
import { workerOf } from '../record.ts';
import { assignmentOf, profileOf } from '../terms.ts';
import { advance } from '../write.ts';
import { lastLinesOf, type StepContext } from './step.ts';

export async function openWorker({ engine }: StepContext, task: RecordedTask): Promise<void> {
  const worker = workerOf(task.record);
  if (worker) await engine.open(task.id, assignmentOf(task), profileOf(task), worker.chat);
}

/** The worker goes last, because the task is cleared away once that has gone. */
export async function closeRuns({ engine }: StepContext, { project, name, record }: RecordedTask): Promise<void> {
  for (const { role } of record.runs.toReversed()) await engine.close(agentId(project.key, agentOfTask(name, role)));
}

/** Adds to an entry's line the hosts that the sandbox has refused since the last one. */
export async function withRefusals(croft: Croft, task: RecordedTask, line: string): Promise<string> {
  return [line, await takeRefusals(croft, assignmentOf(task))].filter(Boolean).join(' ');
}

export async function failTask(
  croft: Croft,
  task: RecordedTask,
  reason: string,
  output?: string,
  submission?: Submission,
): Promise<void> {
  return advance(croft, task, {
    event: { type: 'failed', reason, submission },
    worker: task.run?.lastTurn && { turn: task.run.lastTurn.id },
    say: [await withRefusals(croft, task, `Failed: ${reason}.`), lastLinesOf(output)],
  });
}

export async function endTurn({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { lastTurn, chat } = task.run ?? {};
  const worker = workerOf(task.record);
  if (!worker || !lastTurn) return;
  const reply = readReply(await mask(croft, task.project, lastTurn.text), worker);
  await advance(croft, task, {
    event: { type: 'turn-ended' },
    worker: { chat: chat ?? worker.chat, turn: lastTurn.id, ...reply },
  });
}

/** For a turn that ended in an error, or with its process. */
export function askToGoOn({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const turn = task.run?.lastTurn;
  return advance(croft, task, {
    event: { type: 'turn-cut', prompt: PROMPTS.cutShort() },
    worker: { turn: turn?.id },
    say: (phase) => (phase.kind === 'failed' ? [`Failed: ${phase.reason}.`, lastLinesOf(turn?.text)] : undefined),
  });
}

export function resumeTask({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const wasRunning = task.record.phase.kind === 'checking';
  return advance(croft, task, {
    event: { type: 'messaged' },
    say: wasRunning ? undefined : ['Back at work, on a message.'],
  });
}
