/** `maxMinutes` and `maxUsd`. Time is sampled while the agent is at work, so no wait, and no sleep of the machine, counts. */
import { plural } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { usageOfChat } from '../../usage/index.ts';
import { isIsolated } from '../../worktrees/index.ts';
import type { RecordedTask } from '../observe.ts';
import { workerOf } from '../record.ts';
import { assignmentOf } from '../terms.ts';
import { advance, amend } from '../write.ts';
import { saveWork } from './save.ts';
import type { StepContext } from './step.ts';
import { withRefusals } from './turn.ts';

async function costOf(croft: Croft, { project, record, run }: RecordedTask): Promise<number> {
  return (await usageOfChat(croft, project, run?.chat ?? workerOf(record)?.chat ?? '')).usd ?? 0;
}

export async function meter({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { maxMinutes, maxUsd } = task.project.tasks;
  const { ms: before = 0, usdBefore = 0 } = task.record.spent ?? {};
  const ms = before + croft.timings.meterMs;
  let reached: string | undefined;
  if (ms >= maxMinutes * 60_000)
    reached = `its agent has worked for ${plural(maxMinutes, 'minute')} (tasks.maxMinutes)`;
  else if (maxUsd !== undefined && (await costOf(croft, task)) - usdBefore >= maxUsd)
    reached = `it has cost $${maxUsd} (tasks.maxUsd)`;
  await amend(croft, task, () => ({ spent: { ms, at: croft.now(), usdBefore, reached } }));
}

/** First ends the turn. Once that has ended, it puts the work on the branch. */
export async function halt({ croft, engine }: StepContext, task: RecordedTask): Promise<void> {
  const { id, run, record } = task;
  if (run?.phase !== 'idle') return engine.cancel(id);
  const assignment = assignmentOf(task);
  const reason = record.spent?.reached ?? '';
  // Work that cannot be committed as it is stays in the worktree.
  const saved = isIsolated(assignment) ? await saveWork(croft, task, assignment).catch(() => undefined) : undefined;
  await advance(croft, task, {
    event: { type: 'failed', reason, submission: { head: saved?.head, base: saved?.base } },
    worker: { turn: run.lastTurn?.id },
    spent: { ms: 0, at: croft.now(), usdBefore: await costOf(croft, task) },
    say: [
      await withRefusals(
        croft,
        task,
        `Stopped: ${reason}. Its work is kept. A message sets it going again, with as much once more.`,
      ),
    ],
  });
}
