/** The order in which tasks start, are rehearsed and land. Pure. */
import { byName } from '../../../../schema/order.ts';
import type { ObservedTask } from '../observed.ts';

/** Lower priority first, then those with none, each by name. */
function byTurn(a: ObservedTask, b: ObservedTask): number {
  const first = a.file?.priority ?? Infinity;
  const second = b.file?.priority ?? Infinity;
  if (first !== second) return first - second;
  return byName(a.name, b.name);
}

export const namesAfter = ({ after, file }: ObservedTask): string[] =>
  after.length > 0 ? after.map(({ name }) => name) : (file?.after ?? []);

/** By turn, but each task brings those that it is after ahead of itself. */
export function inOrder(tasks: ObservedTask[]): ObservedTask[] {
  const unseen = new Map(tasks.toSorted(byTurn).map((task) => [task.name, task]));
  const ordered: ObservedTask[] = [];
  // A chain may be too long to follow by recursion.
  for (const first of unseen.values())
    for (const path = [first]; path.length > 0;) {
      const task = path.at(-1) as ObservedTask;
      unseen.delete(task.name);
      const [parent] = namesAfter(task).flatMap((name) => unseen.get(name) ?? []);
      if (parent) path.push(parent);
      else ordered.push(...path.splice(-1));
    }
  return ordered;
}
