/** How far the tasks of an approved plan are. Pure. */
import { hasEnded } from '../../../../schema/task-status.ts';
import { namesOf } from '../../../../schema/words.ts';
import type { TaskState } from '../state.ts';

/** A task counts once its record has caught up with its file. */
export function holdPlans(taskStates: TaskState[]): void {
  for (const plan of taskStates.filter(({ action }) => action === 'end-plan')) {
    const children = taskStates.filter((each) => each !== plan && each.task.file?.parent === plan.task.name);
    const open = children.filter(({ status, task }) => !hasEnded(status) || task.intent).map(({ task }) => task.name);
    if (open.length > 0)
      Object.assign(plan, {
        action: undefined,
        reason: `it waits for ${open.length} of its ${children.length} tasks: ${namesOf(open)}`,
      });
  }
}
