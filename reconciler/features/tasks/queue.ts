/** Which queued tasks start now, and why the others wait. Pure. */
import { isSameMachine } from '../../../schema/machine-status.ts';
import { isHost, startsByItself } from '../../../schema/project.ts';
import { didYouMean, suggestFrom } from '../../../schema/spelling.ts';
import { hasEnded } from '../../../schema/task-status.ts';
import { plural } from '../../../schema/words.ts';
import { type Hold, projectHold } from '../runs/index.ts';
import { checkAfter, findCircles, type Known } from './after.ts';
import { isBackingOff } from './backoff.ts';
import { hostOf } from './claim.ts';
import { planPublishing } from './github/target.ts';
import { nextFor, waitsForPerson } from './next.ts';
import type { Backlog, ObservedTask } from './observed.ts';
import { holdPlans } from './plans/progress.ts';
import { statusOf } from './record.ts';
import { holdChildren, markBehind } from './stacks/hold.ts';
import { inOrder } from './stacks/order.ts';
import { describeParents, finderOf, type FindParent, stackOf } from './stacks/parents.ts';
import type { TaskState } from './state.ts';
import { statusOfTask } from './status.ts';
import { engineOf } from './terms.ts';

const ONE_AT_A_TIME = 'tasks with no repository run one at a time';

const NEEDS_PERSON: Hold['code'][] = ['untrusted', 'paused', 'confinement', 'engine'];

const isRunning = ({ record }: ObservedTask): boolean => record !== undefined && statusOf(record) === 'running';
/** One that waits for a person gives up its place, unless tasks share one folder. */
const holdsPlace = (task: ObservedTask): boolean =>
  isRunning(task) && !(task.record?.branch !== undefined && waitsForPerson(task));
const isWon = ({ task }: TaskState): boolean => task.claimState === 'won';

function knownOf(taskStates: TaskState[], find: FindParent): Known {
  const open = taskStates.filter(({ status }) => !hasEnded(status));
  return {
    statusOf: (dependency) => find(dependency).status,
    circles: findCircles(new Map(open.map(({ task }) => [task.name, task.after.map(({ name }) => name)]))),
    suggest: suggestFrom(taskStates.map(({ task }) => task.name)),
  };
}

/** A machine need not be listed, so a name that is not gets a remark only where it looks like a slip. */
function describeHost(host: string, machine: string, listed: string[]): string {
  const meant = listed.some((name) => isSameMachine(name, host)) ? undefined : didYouMean(host, [machine, ...listed]);
  return `it runs on ${host}${meant === undefined ? '' : `, which is not a listed machine. ${meant}`}`;
}

function whyWait({ task, problems }: TaskState, find: FindParent, backlog: Backlog): string | undefined {
  const { project, machine, listed = [], holds } = backlog;
  const { hold, uncountedHold } = holds?.get(engineOf(task)) ?? {};
  if (problems[0]) return problems[0].message;
  const { awaited } = stackOf(task, find);
  if (awaited.length > 0) return `it is after ${describeParents(awaited)}`;
  const host = hostOf(task, machine);
  if (!isHost(host, machine)) return describeHost(host ?? '', machine, listed);
  if (task.claimState === 'taken') return `it has been claimed by ${task.claim?.machine}`;
  if (!startsByItself({ ...project, host }, machine))
    return projectHold(project)?.reason ?? `the project is ${project.status}`;
  const held = task.isQueuedByCommand || task.record?.removed ? uncountedHold : hold;
  return held && (NEEDS_PERSON.includes(held.code) ? `${held.reason}. ${held.hint}` : held.reason);
}

function hold(taskState: TaskState, reason: string, until?: number): void {
  Object.assign(taskState, { action: undefined, reason, until });
}

/** Tasks with no branch share one folder, so a message to one of them waits its turn too. Gives how many run. */
function admitMessaged(taskStates: TaskState[]): number {
  let running = taskStates.filter(({ task }) => holdsPlace(task)).length;
  for (const taskState of taskStates.filter(({ action, task }) => action === 'resume' && !isRunning(task))) {
    if (taskState.task.record?.branch === undefined && running > 0)
      hold(taskState, `it has a message, and ${ONE_AT_A_TIME}`);
    else running++;
  }
  return running;
}

function admitQueued(taskStates: TaskState[], running: number, backlog: Backlog, find: FindParent, now: number): void {
  const starters = taskStates.filter(({ action }) => action === 'start');
  if (starters.length === 0) return;
  const known = knownOf(taskStates, find);
  const { maxParallel } = backlog.project.tasks;
  const full = backlog.hasNoRepo ? ONE_AT_A_TIME : `${plural(maxParallel, 'task')} at a time may run (maxParallel)`;
  let room = (backlog.hasNoRepo ? 1 : maxParallel) - running;
  // What this machine has claimed, no other can start.
  for (const taskState of starters.toSorted((a, b) => Number(isWon(b)) - Number(isWon(a)))) {
    const { task } = taskState;
    if (isRunning(task)) {
      if (task.problems[0]) hold(taskState, task.problems[0].message);
      continue;
    }
    if (task.file) taskState.problems = [...task.problems, ...checkAfter(task.name, task.file, task.after, known)];
    const reason = whyWait(taskState, find, backlog);
    if (reason !== undefined) hold(taskState, reason);
    else if (task.startWait && isBackingOff(task.startWait, now))
      hold(taskState, task.startWait.reason, task.startWait.until);
    else if (room-- <= 0) hold(taskState, full);
    else
      Object.assign(taskState, {
        action: task.claimState === 'free' ? 'claim' : 'start',
        reason: task.startWait?.reason,
      });
  }
}

/** Validates `after` again for tasks that are in review or approved, since a person may edit it at any time. */
function validateAfterOfSubmitted(taskStates: TaskState[], find: FindParent): void {
  const children = taskStates.filter(
    ({ status, task }) => (status === 'review' || status === 'approved') && task.record && task.after.length > 0,
  );
  const known = children.length > 0 ? knownOf(taskStates, find) : undefined;
  for (const taskState of children) {
    const { name, file, after, problems } = taskState.task;
    const found = file && known ? checkAfter(name, file, after, known) : [];
    taskState.problems = [...problems, ...found];
    if (found[0] && known?.circles.has(name))
      Object.assign(taskState, { reason: found[0].message, isBlocked: taskState.status === 'approved' });
  }
}

/** Every task with its next step, in the order in which they start. */
export function taskStatesOf(backlog: Backlog, now: number): TaskState[] {
  const taskStates = inOrder(backlog.tasks).map((task): TaskState => ({
    task,
    status: statusOfTask(task, backlog.workspaceHold),
    problems: task.problems,
    ...nextFor(task, backlog.workspaceHold, now),
  }));
  const find = finderOf(taskStates);
  admitQueued(taskStates, admitMessaged(taskStates), backlog, find, now);
  holdChildren(taskStates, find, now);
  if (backlog.workspaceHold === undefined && !projectHold(backlog.project)) planPublishing(taskStates, find, now);
  validateAfterOfSubmitted(taskStates, find);
  markBehind(taskStates, find);
  holdPlans(taskStates);
  for (const taskState of taskStates) {
    const phase = taskState.status === 'failed' ? taskState.task.record?.phase : undefined;
    taskState.reason ??= taskState.problems[0]?.message ?? (phase?.kind === 'failed' ? phase.reason : undefined);
  }
  return taskStates;
}
