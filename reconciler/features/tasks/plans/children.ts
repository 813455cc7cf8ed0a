/** A plan's tasks are the files that name it as `parent`. Approving it queues them, and it ends when they have. */
import { slugOf } from '../../../../schema/names.ts';
import { hasEnded } from '../../../../schema/task-status.ts';
import { plural } from '../../../../schema/words.ts';
import { withKeys } from '../../../adapters/tree/markdown/task-file.ts';
import type { Croft } from '../../../croft.ts';
import { markAsked } from '../add.ts';
import { readTaskFile, readTaskFolder } from '../files.ts';
import { readTaskFromDisk } from '../observe.ts';
import type { ObservedTask, RecordedTask } from '../observed.ts';
import { statusOfTask } from '../status.ts';
import type { StepContext } from '../steps/step.ts';
import { updateTask, changeTaskFile, turnDown } from '../write.ts';

export function listChildren(croft: Croft, { project, name: plan }: ObservedTask): ObservedTask[] {
  const folder = readTaskFolder(project);
  return [...folder.paths].flatMap(([name, [path = '']]) =>
    name !== plan && readTaskFile(croft, path)?.parent === plan ? readTaskFromDisk(croft, project, name, folder) : [],
  );
}

/** The files come first, so that after a crash the approval is still there to be acted on. */
export async function approvePlan(croft: Croft, task: RecordedTask): Promise<void> {
  const { key } = task.project;
  const children = listChildren(croft, task);
  if (children.length === 0) return updateTask(croft, task, turnDown('Not approved: the plan has no task.'));
  const queued: string[] = [];
  for (const { name, file } of children) {
    if (!file?.readable || file.status !== 'todo') continue;
    await markAsked(croft, key, name, file);
    const message = `Queue the tasks of ${slugOf(key)}/${task.name}`;
    await changeTaskFile(croft, file.path, message, (source) => withKeys(file.path, source, { status: 'queued' }));
    queued.push(name);
  }
  const line = queued.length > 0 ? `Approved, and queued ${plural(queued.length, 'task')}.` : 'Approved.';
  await updateTask(croft, task, { event: { type: 'delegated' }, turnedDown: undefined, say: [line] });
}

export async function endPlan({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const statuses = listChildren(croft, task).map((child) => statusOfTask(child, undefined));
  if (!statuses.every(hasEnded)) return;
  const others = statuses.filter((status) => status !== 'done').length;
  if (others === statuses.length)
    return updateTask(croft, task, {
      event: { type: 'stopped', as: 'dropped' },
      say: ['All of its tasks were dropped, reverted or removed.'],
    });
  const line =
    others > 0 ? `Its tasks are done, but for ${others} that you dropped or reverted.` : 'All of its tasks are done.';
  await updateTask(croft, task, { event: { type: 'landed' }, say: [line] });
}

/** After the plan's file was renamed. */
export async function adoptChildren(croft: Croft, plan: ObservedTask, earlier: string): Promise<void> {
  const message = `Follow the plan ${slugOf(plan.project.key)}/${plan.name} to its new name`;
  for (const { file } of listChildren(croft, { ...plan, name: earlier }))
    if (file)
      await changeTaskFile(croft, file.path, message, (source) => withKeys(file.path, source, { parent: plan.name }));
}
