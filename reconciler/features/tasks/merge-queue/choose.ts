/** Which approved tasks land together next. Pure. */
import type { ObservedTask } from '../observed.ts';
import type { TaskState } from '../state.ts';
import { checkOf, hasOwnCheck } from '../terms.ts';

/** How long a batch waits for a task whose approval has been saved and is still being noted. */
const GATHER_MS = 10_000;

export const isRevert = ({ record }: ObservedTask): boolean => record?.phase.kind === 'reverting';

/** A task's own check is about its work, which a revert takes away. */
export const landingCheckOf = (task: ObservedTask): string | undefined =>
  isRevert(task) ? task.project.tasks.check : checkOf(task);

/**
 * A failed check counts against the task even if the base fails it too. True if the task has its own check, or was
 * approved after failing.
 */
export function blamesTaskOnly(task: ObservedTask): boolean {
  const { phase } = task.record ?? {};
  return phase?.kind === 'landing' && (phase.failure !== undefined || hasOwnCheck(task));
}

/** Tasks land together if they have the same one. Each pull request is a batch of its own. */
export function batchKeyOf(task: ObservedTask): string {
  const { project, name, file } = task;
  const base = file?.base ?? project.worktree.base;
  return JSON.stringify([
    base,
    landingCheckOf(task),
    isRevert(task),
    blamesTaskOnly(task),
    project.tasks.land === 'pr' && name,
  ]);
}

export const isFreeToLand = ({ action, postponed }: TaskState): boolean => (action ?? postponed) === 'land';

/** Reverts go first, and undo a child before its parent. One task that is due brings along those that wait to try again. */
export function chooseBatch(taskStates: TaskState[]): TaskState[] {
  const due = taskStates.filter(({ action }) => action === 'land');
  const first = due.findLast(({ task }) => isRevert(task)) ?? due[0];
  if (!first) return [];
  const batch = taskStates.filter((each) => isFreeToLand(each) && batchKeyOf(each.task) === batchKeyOf(first.task));
  return isRevert(first.task) ? batch.toReversed() : batch;
}

/** Until when more tasks may be about to join the batch, as in the middle of `croft land --ready`. */
export function gathersUntil(taskStates: TaskState[], now: number): number | undefined {
  const coming = taskStates.filter(
    ({ status, action, task }) =>
      status === 'approved' &&
      ['approve', 'write', 'park'].includes(action ?? '') &&
      Math.abs(now - task.savedAt) < GATHER_MS,
  );
  return coming.length > 0 ? Math.max(...coming.map(({ task }) => task.savedAt)) + GATHER_MS : undefined;
}
