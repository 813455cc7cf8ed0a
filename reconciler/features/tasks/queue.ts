/** Which queued tasks start now, and why the others wait. Pure. */
import { isSameMachine } from '../../../schema/machine-status.ts';
import type { Problem } from '../../../schema/problem.ts';
import { isHost, startsByItself } from '../../../schema/project.ts';
import { didYouMean, suggestFrom } from '../../../schema/spelling.ts';
import { hasEnded, type TaskStatus } from '../../../schema/task-status.ts';
import { plural } from '../../../schema/words.ts';
import { type Hold, projectHold } from '../runs/index.ts';
import { checkAfter, findCircles, type Known } from './after.ts';
import { hostOf } from './claim.ts';
import { planPublishing } from './github/target.ts';
import { isWaiting, type Next, nextFor, statusOfTask, waitsForPerson } from './next.ts';
import type { Backlog, ObservedTask } from './observe.ts';
import { holdPlans } from './plans/progress.ts';
import { statusOf } from './record.ts';
import { holdChildren, markBehind } from './stacks/hold.ts';
import { inOrder } from './stacks/order.ts';
import { describeParents, finderOf, type FindParent, stackOf } from './stacks/parents.ts';
import { engineOf } from './terms.ts';

export interface TaskStanding extends Next {
  task: ObservedTask;
  status: TaskStatus;
  problems: Problem[];
  /** It is approved, and these tasks have to land first. */
  heldBy?: string[];
  /** One of those was given up. */
  isBlocked?: boolean;
  /** It is in review, and approving all that is ready would not land these parents. */
  behind?: string[];
}

const ONE_AT_A_TIME = 'tasks with no repository run one at a time';

const NEEDS_PERSON: Hold['code'][] = ['untrusted', 'paused', 'confinement', 'engine'];

const isRunning = ({ record }: ObservedTask): boolean => record !== undefined && statusOf(record) === 'running';
/** One that waits for a person gives up its place, unless tasks share one folder. */
const holdsPlace = (task: ObservedTask): boolean =>
  isRunning(task) && !(task.record?.branch !== undefined && waitsForPerson(task));
const isWon = ({ task }: TaskStanding): boolean => task.claimState === 'won';

function knownOf(standings: TaskStanding[], find: FindParent): Known {
  const open = standings.filter(({ status }) => !hasEnded(status));
  return {
    statusOf: (dependency) => find(dependency).status,
    circles: findCircles(new Map(open.map(({ task }) => [task.name, task.after.map(({ name }) => name)]))),
    suggest: suggestFrom(standings.map(({ task }) => task.name)),
  };
}

/** A machine need not be listed, so a name that is not gets a remark only where it looks like a slip. */
function describeHost(host: string, machine: string, listed: string[]): string {
  const meant = listed.some((name) => isSameMachine(name, host)) ? undefined : didYouMean(host, [machine, ...listed]);
  return `it runs on ${host}${meant === undefined ? '' : `, which is not a listed machine. ${meant}`}`;
}

function whyWait({ task, problems }: TaskStanding, find: FindParent, backlog: Backlog): string | undefined {
  const { project, machine, listed = [], holds } = backlog;
  const { hold, askedHold } = holds?.get(engineOf(task)) ?? {};
  if (problems[0]) return problems[0].message;
  const { awaited } = stackOf(task, find);
  if (awaited.length > 0) return `it is after ${describeParents(awaited)}`;
  const host = hostOf(task, machine);
  if (!isHost(host, machine)) return describeHost(host ?? '', machine, listed);
  if (task.claimState === 'taken') return `it has been claimed by ${task.claim?.machine}`;
  if (!startsByItself({ ...project, host }, machine))
    return projectHold(project)?.reason ?? `the project is ${project.status}`;
  const held = task.isAsked || task.record?.removed ? askedHold : hold;
  return held && (NEEDS_PERSON.includes(held.code) ? `${held.reason}. ${held.hint}` : held.reason);
}

function hold(standing: TaskStanding, reason: string, until?: number): void {
  Object.assign(standing, { action: undefined, reason, until });
}

/** Tasks with no branch share one folder, so a message to one of them waits its turn too. Gives how many run. */
function admitMessaged(standings: TaskStanding[]): number {
  let running = standings.filter(({ task }) => holdsPlace(task)).length;
  for (const standing of standings.filter(({ action, task }) => action === 'resume' && !isRunning(task))) {
    if (standing.task.record?.branch === undefined && running > 0)
      hold(standing, `it has a message, and ${ONE_AT_A_TIME}`);
    else running++;
  }
  return running;
}

function admitQueued(
  standings: TaskStanding[],
  running: number,
  backlog: Backlog,
  find: FindParent,
  now: number,
): void {
  const starters = standings.filter(({ action }) => action === 'start');
  if (starters.length === 0) return;
  const known = knownOf(standings, find);
  const { maxParallel } = backlog.project.tasks;
  const full = backlog.hasNoRepo ? ONE_AT_A_TIME : `${plural(maxParallel, 'task')} at a time may run (maxParallel)`;
  let room = (backlog.hasNoRepo ? 1 : maxParallel) - running;
  // What this machine has claimed, no other can start.
  for (const standing of starters.toSorted((a, b) => Number(isWon(b)) - Number(isWon(a)))) {
    const { task } = standing;
    if (isRunning(task)) {
      if (task.problems[0]) hold(standing, task.problems[0].message);
      continue;
    }
    if (task.file) standing.problems = [...task.problems, ...checkAfter(task.name, task.file, task.after, known)];
    const reason = whyWait(standing, find, backlog);
    if (reason !== undefined) hold(standing, reason);
    else if (task.unclaimed && isWaiting(task.unclaimed, now))
      hold(standing, task.unclaimed.reason, task.unclaimed.until);
    else if (room-- <= 0) hold(standing, full);
    else
      Object.assign(standing, {
        action: task.claimState === 'free' ? 'claim' : 'start',
        reason: task.unclaimed?.reason,
      });
  }
}

/** `after` may be edited at any time. */
function checkSubmitted(standings: TaskStanding[], find: FindParent): void {
  const children = standings.filter(
    ({ status, task }) => (status === 'review' || status === 'approved') && task.record && task.after.length > 0,
  );
  const known = children.length > 0 ? knownOf(standings, find) : undefined;
  for (const standing of children) {
    const { name, file, after, problems } = standing.task;
    const found = file && known ? checkAfter(name, file, after, known) : [];
    standing.problems = [...problems, ...found];
    if (found[0] && known?.circles.has(name))
      Object.assign(standing, { reason: found[0].message, isBlocked: standing.status === 'approved' });
  }
}

/** Every task with its next step, in the order in which they start. */
export function standingsOf(backlog: Backlog, now: number): TaskStanding[] {
  const standings = inOrder(backlog.tasks).map((task): TaskStanding => ({
    task,
    status: statusOfTask(task, backlog.repoHold),
    problems: task.problems,
    ...nextFor(task, backlog.repoHold, now),
  }));
  const find = finderOf(standings);
  admitQueued(standings, admitMessaged(standings), backlog, find, now);
  holdChildren(standings, find, now);
  if (backlog.repoHold === undefined && !projectHold(backlog.project)) planPublishing(standings, find, now);
  checkSubmitted(standings, find);
  markBehind(standings, find);
  holdPlans(standings);
  for (const standing of standings) {
    const phase = standing.status === 'failed' ? standing.task.record?.phase : undefined;
    standing.reason ??= standing.problems[0]?.message ?? (phase?.kind === 'failed' ? phase.reason : undefined);
  }
  return standings;
}
