/** Which submitted tasks are restacked, and which approved ones wait for a parent. Pure. */
import { verdictOf } from '../../../../schema/evidence.ts';
import { isBackingOff } from '../backoff.ts';
import { findBaseParent } from '../github/target.ts';
import { batchKeyOf } from '../merge-queue/choose.ts';
import type { TaskState } from '../state.ts';
import {
  describeParents,
  type FindParent,
  isFinished,
  isGivenUp,
  needsRestack,
  parentsOf,
  stackOf,
} from './parents.ts';

const AT_REST = { action: undefined, postponed: undefined, reason: undefined, until: undefined };

/** Says whether it is to be restacked. A parent goes first, or the child would be moved twice. */
function planRestack(taskState: TaskState, find: FindParent, moving: Set<string>, now: number): boolean {
  const { task } = taskState;
  const stack = stackOf(task, find);
  if (!isFinished(find(task)) || !needsRestack(task, stack)) return false;
  const { wait } = task.record ?? {};
  const onto = stack.open.at(-1)?.name ?? 'the base';
  const isDue = !stack.open.some(({ name }) => moving.has(name)) && !(wait && isBackingOff(wait, now));
  const reason = wait?.reason ?? `it is being moved onto the latest work of ${onto}`;
  Object.assign(taskState, AT_REST, {
    action: isDue ? 'restack' : undefined,
    reason,
    until: isDue ? undefined : wait?.until,
  });
  moving.add(task.name);
  return true;
}

/** `taskStates` has parents before their children. */
export function holdChildren(taskStates: TaskState[], find: FindParent, now: number): void {
  const moving = new Set<string>();
  /** By name, the batch of each task that is free to land. */
  const landing = new Map<string, string>();
  for (const taskState of taskStates) {
    const { task } = taskState;
    const wanted = taskState.action ?? taskState.postponed;
    if (wanted === 'restack' && !planRestack(taskState, find, moving, now)) {
      // A parent in review is no news: with `stack: false` or another base, the child just lands after it.
      const awaited = stackOf(task, find).awaited.filter((parent) => !isFinished(parent));
      Object.assign(taskState, AT_REST, awaited.length > 0 && { reason: `it is after ${describeParents(awaited)}` });
    }
    if (task.record?.phase.kind !== 'landing' || taskState.status !== 'approved') continue;
    const key = batchKeyOf(task);
    const awaited = parentsOf(task, find).filter(({ name, status }) => status !== 'done' && landing.get(name) !== key);
    if (awaited.length === 0 || (task.project.tasks.land === 'pr' && findBaseParent(task, find, false))) {
      if (wanted === 'land') landing.set(task.name, key);
      continue;
    }
    taskState.heldBy = awaited.map(({ name }) => name);
    taskState.isBlocked = stackOf(task, find).awaited.some(isGivenUp);
    const reason = `it lands after ${describeParents(awaited)}`;
    const isSoon = awaited.every(({ name }) => landing.has(name));
    if (wanted !== 'land') taskState.reason ??= reason;
    else if (isSoon || !planRestack(taskState, find, moving, now)) Object.assign(taskState, AT_REST, { reason });
  }
}

/** `taskStates` has parents before their children. */
export function markBehind(taskStates: TaskState[], find: FindParent): void {
  const wouldLand = new Set<string>();
  for (const taskState of taskStates.filter(({ status }) => status === 'review' || status === 'approved')) {
    const { task, status } = taskState;
    const behind = parentsOf(task, find).flatMap((parent) =>
      parent.status === 'done' || wouldLand.has(parent.name) ? [] : parent.name,
    );
    const { findings } = find(task).work ?? {};
    if (status === 'review') taskState.behind = behind;
    if (behind.length === 0 && (status === 'approved' || (findings && verdictOf(findings) === 'ready')))
      wouldLand.add(task.name);
  }
}
