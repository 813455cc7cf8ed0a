/** Opens or updates a pull request that waits for no approval: a draft, or one whose base has moved on. */
import { CroftError } from '../../../../schema/error.ts';
import { land } from '../../landing/index.ts';
import { workOf } from '../merge-queue/land.ts';
import { conclude, describeRefusal } from '../merge-queue/outcome.ts';
import { isMessaged } from '../next.ts';
import { isRecorded, observeTask } from '../observe.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { confirmClaim } from '../steps/claim.ts';
import type { StepContext } from '../steps/step.ts';
import { checkOf, hasOwnCheck } from '../terms.ts';
import { updateTask, updateRecordOnly, turnDown } from '../write.ts';

export async function publish({ croft, engine, signal }: StepContext, task: RecordedTask): Promise<void> {
  const { project, name, record } = task;
  const { head } = submissionOf(record.phase);
  const work = await workOf(croft, task, []);
  if (!work) return;
  async function onReady(): Promise<void> {
    await confirmClaim(croft, task);
    const now = await observeTask(croft, engine, project, name);
    const isSame =
      isRecorded(now) &&
      !isMessaged(now) &&
      now.record.phase.kind === record.phase.kind &&
      submissionOf(now.record.phase).head === head;
    if (!isSame || (now.intent ?? 'approved') !== 'approved')
      throw new CroftError('conflict', 'it changed while it was being pushed');
  }
  const batch = {
    works: [work] as [typeof work],
    check: checkOf(task),
    blamesTaskOnly: hasOwnCheck(task),
    pool: 'check' as const,
    onReady,
    signal,
  };
  const landing = (await land(croft, batch)).get(name);
  if (!landing) return;
  if (landing.outcome === 'waits') throw landing.error;
  if (landing.outcome === 'proposed' || landing.outcome === 'landed') return conclude(croft, task, landing, work);
  const { sentBack = 0 } = record.pull ?? {};
  if (sentBack >= project.tasks.maxAttempts) {
    const line = `Its pull request is not updated, after maxAttempts rounds: ${describeRefusal(task, landing, work)}.`;
    const parent = work.pull?.parent;
    return updateTask(croft, task, {
      pull: { ...record.pull, head, onto: parent?.commit ?? record.pull?.onto, parent: parent?.branch },
      ...turnDown(line),
    });
  }
  await updateRecordOnly(croft, task, ({ pull }) => ({ pull: { ...pull, sentBack: sentBack + 1 } }));
  await conclude(croft, task, landing, work);
}
