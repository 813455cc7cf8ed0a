/** The tasks that are shown along with a task. Pure. */
import { hasEnded } from '../../../schema/task-status.ts';
import { describeTask, type Task } from './list.ts';
import { namesAfter } from './stacks/order.ts';
import type { TaskState } from './state.ts';

const MAX_RELATED = 100;

export type Related = Pick<Task, 'name' | 'address' | 'title' | 'status' | 'reason' | 'verdict' | 'after' | 'split'>;

function describeRelated(taskState: TaskState): Related {
  const { name, address, title, status, reason, verdict, after, split } = describeTask(taskState);
  return { name, address, title, status, reason, verdict, after, split };
}

/** The task among the open tasks that it is after or that are after it, in the order in which they land. Empty if it has none. */
export function listStack(taskStates: TaskState[], own: TaskState): Related[] {
  const open = taskStates.filter((each) => each === own || !hasEnded(each.status));
  const before = new Set([own.task.name]);
  for (const { task } of open.toReversed())
    if (before.has(task.name)) for (const name of namesAfter(task)) before.add(name);
  const behind = new Set([own.task.name]);
  for (const { task } of open) if (namesAfter(task).some((name) => behind.has(name))) behind.add(task.name);
  const stack = open.filter(({ task }) => before.has(task.name) || behind.has(task.name));
  return stack.length > 1 ? stack.slice(0, MAX_RELATED).map(describeRelated) : [];
}

export function listPlanned(taskStates: TaskState[], own: TaskState): (Related & { text: string })[] {
  const children = taskStates.filter((each) => each !== own && each.task.file?.parent === own.task.name);
  return children.slice(0, MAX_RELATED).map((each) => ({ ...describeRelated(each), text: each.task.file?.text ?? '' }));
}
