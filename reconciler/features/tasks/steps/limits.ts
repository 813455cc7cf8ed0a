/** `maxMinutes` and `maxUsd`. Time is sampled while the agent is at work, so no wait, and no sleep of the machine, counts. */
import { plural } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import type { RecordedTask } from '../observed.ts';
import { updateTask, updateRecordOnly } from '../write.ts';
import type { StepContext } from './step.ts';
import { usageOf } from './submit.ts';

const costOf = async (croft: Croft, task: RecordedTask): Promise<number> => (await usageOf(croft, task)).usd ?? 0;

export async function meter({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { maxMinutes, maxUsd } = task.project.tasks;
  const { ms: before = 0, usdBefore = 0 } = task.record.spent ?? {};
  const ms = before + croft.timings.meterMs;
  let reached: string | undefined;
  if (ms >= maxMinutes * 60_000)
    reached = `its agent has worked for ${plural(maxMinutes, 'minute')} (tasks.maxMinutes)`;
  else if (maxUsd !== undefined && (await costOf(croft, task)) - usdBefore >= maxUsd)
    reached = `it has cost $${maxUsd} (tasks.maxUsd)`;
  await updateRecordOnly(croft, task, () => ({ spent: { ms, at: croft.now(), usdBefore, reached } }));
}

/** First ends the turn. Once that has ended, the work is checked and put before a person as it is. */
export async function halt({ croft, engine }: StepContext, task: RecordedTask): Promise<void> {
  const { id, workerState, record } = task;
  if (workerState?.activity !== 'idle') return engine.cancel(id);
  const unfinished = `It was stopped, because ${record.spent?.reached}. A message sets it going again, with as much once more.`;
  await updateTask(croft, task, {
    event: { type: 'turn-ended' },
    worker: { turn: workerState.lastTurn?.id, unfinished },
    spent: { ms: 0, at: croft.now(), usdBefore: await costOf(croft, task) },
  });
}
