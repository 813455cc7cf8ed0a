/** A task whose `engine` has been changed goes on in a new chat, from its work so far. */
import { randomUUID } from 'node:crypto';
import type { RecordedTask } from '../observed.ts';
import { formatRecap, PROMPTS } from '../prompts.ts';
import { type Run, workerOf } from '../record.ts';
import { engineOf, storedEngineOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import type { StepContext } from './step.ts';

/** Its earlier run has been vacated by now. That stays in the record, for its chat and its cost. */
export async function changeEngine({ croft, engine }: StepContext, task: RecordedTask): Promise<void> {
  const { project, file, record } = task;
  const earlier = workerOf(record);
  if (!earlier) return;
  const hasBegun = earlier.handover !== undefined || (await engine.lastTurn(project, earlier.chat)) !== undefined;
  const handover = hasBegun ? formatRecap(file?.prompt ?? '', record.start, earlier.summary) : undefined;
  const worker: Run = { ...earlier, chat: randomUUID(), turn: undefined, engine: storedEngineOf(task), handover };
  const prompt = hasBegun ? PROMPTS.handedOver() : PROMPTS.task(file?.prompt ?? '');
  await updateTask(croft, task, {
    event: record.phase.kind === 'working' ? { type: 'moved', prompt } : undefined,
    runs: [worker, ...record.runs],
    say: [`It goes on with ${engineOf(task)}, in a new chat${hasBegun ? ', from its work so far' : ''}.`],
  });
}
