/** What a task's pull request is based on, and which pull requests are out of date. Pure. */
import { isBackingOff } from '../backoff.ts';
import type { ObservedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { type FindParent, isFinished, needsRestack, type Parent, parentsOf, stackOf } from '../stacks/parents.ts';
import type { TaskState } from '../state.ts';

/** A pull request has one base. That can be a parent's pull request, if the task's other open parents are below that one. */
export function findBaseParent(task: ObservedTask, find: FindParent, isDraft: boolean): Parent | 'base' | undefined {
  const open = parentsOf(task, find).filter(({ status }) => status !== 'done');
  if (open.length === 0) return 'base';
  const below = stackOf(task, find).open;
  const [top, other] = open.filter(({ name }) => !below.some(({ after }) => after.some((each) => each.name === name)));
  const canBear =
    top?.proposed !== undefined && below.some(({ name }) => name === top.name) && (isDraft || top.isProposed);
  return canBear && !other ? top : undefined;
}

function needsPublishing(task: ObservedTask, find: FindParent): boolean {
  const { project, record } = task;
  if (!record || project.tasks.land !== 'pr' || record.pull?.waitsIn !== undefined) return false;
  const { pull, phase, pr } = record;
  const { head, findings = [] } = submissionOf(phase);
  const parent = findBaseParent(task, find, phase.kind === 'review');
  if (parent === undefined) return false;
  const hasMoved =
    pr !== undefined && (parent === 'base' ? pull?.parent !== undefined : pull?.onto !== parent.proposed?.commit);
  if (phase.kind === 'proposed') return hasMoved || (pull?.onto !== undefined && pull.head === undefined);
  const isFit =
    isFinished(find(task)) &&
    !needsRestack(task, stackOf(task, find)) &&
    !findings.some(({ code }) => code === 'secret');
  return project.tasks.draft && isFit && (hasMoved || pull?.head !== head);
}

/** One at a time, since each takes the repository's lock. `taskStates` has parents before their children. */
export function planPublishing(taskStates: TaskState[], find: FindParent, now: number): void {
  let isTaken = taskStates.some(({ action }) => action === 'land');
  for (const taskState of taskStates) {
    const { task, action, postponed } = taskState;
    const { phase, wait } = task.record ?? {};
    const isAtRest =
      action === undefined && postponed === undefined && task.intent === undefined && task.problems.length === 0;
    if (!isAtRest || task.workerState?.state !== 'parked' || (phase?.kind !== 'review' && phase?.kind !== 'proposed'))
      continue;
    if (!needsPublishing(task, find)) continue;
    taskState.reason =
      wait?.reason ?? `its pull request is being ${task.record?.pr === undefined ? 'opened' : 'updated'}`;
    if (wait && isBackingOff(wait, now)) taskState.until = wait.until;
    else if (!isTaken) taskState.action = 'publish';
    isTaken ||= taskState.action === 'publish';
  }
}
