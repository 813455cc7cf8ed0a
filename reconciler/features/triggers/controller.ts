import { slugOf } from '../../../schema/names.ts';
import type { Problem } from '../../../schema/problem.ts';
import { mayStart, type Project } from '../../../schema/project.ts';
import type { Timings } from '../../../schema/timings.ts';
import { type Controllers, type Plan, projectController } from '../../loop/controller.ts';
import { isRefusal, planHeld } from '../runs/index.ts';
import { findDue, isSwitchedOff, MAX_FAILURES, needsArming, sourceToArm } from './due.ts';
import { type ObservedTrigger, type ObservedTriggers, observeTriggers } from './observe.ts';
import { armStep, closeStep, forgiveStep, runStep } from './steps.ts';

/** A timer does not count the time for which the machine sleeps, so a long wait is taken in parts. */
const LONGEST_WAIT_MS = 60_000;

function failureProblems({ key }: Project, observed: ObservedTrigger): Problem[] {
  const { name, place, edited, state } = observed;
  const error = state.runs.find((run) => run.error !== undefined)?.error;
  if (!place || edited) return [];
  const command = `"croft run ${slugOf(key)} ${name}"`;
  const [what, hint] = isSwitchedOff(observed)
    ? [`is off after ${MAX_FAILURES} failures in a row`, `Edit it, or use ${command}, to switch it on again.`]
    : ['failed', `Try it with ${command}. ${MAX_FAILURES} failures in a row switch it off.`];
  return [
    { code: 'trigger_failed', severity: 'warning', ...place, message: `trigger ${name} ${what}: ${error}`, hint },
  ];
}

function planOne(
  project: Project,
  observed: ObservedTrigger,
  { firesHere, hold }: ObservedTriggers,
  now: number,
  { pollMs }: Timings,
): Plan {
  const { key } = project;
  const { name, state } = observed;
  if (observed.running) return { steps: [], recheckAt: now + pollMs };
  if (state.claim) return { steps: [closeStep(project, state)] };
  // The values of a broken file are partly defaults, so nothing is concluded from them.
  if (project.held !== undefined || project.orphaned) return { steps: [] };
  if (observed.edited) return { steps: [forgiveStep(key, name)] };
  if (needsArming(observed, firesHere, now))
    return { steps: [armStep(key, name, sourceToArm(observed, firesHere), now)] };
  if (!mayStart(project)) return { steps: [] };
  const { firing, at } = findDue(observed, firesHere, now);
  if (!firing) return { steps: [], recheckAt: at && Math.min(at, now + LONGEST_WAIT_MS) };
  return hold && (firing.cause !== 'manual' || isRefusal(hold))
    ? planHeld(key, `trigger ${name}`, hold)
    : { steps: [runStep(key, name, firing)] };
}

function plan(project: Project, observed: ObservedTriggers | undefined, now: number, timings: Timings): Plan {
  if (!observed) return { steps: [] };
  const plans = observed.triggers.map((one) => planOne(project, one, observed, now, timings));
  const rechecks = plans.flatMap(({ recheckAt }) => recheckAt ?? []);
  return {
    steps: plans.flatMap(({ steps }) => steps),
    problems: [
      ...observed.triggers.flatMap((one) => failureProblems(project, one)),
      ...plans.flatMap(({ problems = [] }) => problems),
    ],
    isWaiting: plans.some(({ isWaiting }) => isWaiting),
    recheckAt: rechecks.length > 0 ? Math.min(...rechecks) : undefined,
  };
}

export const triggerControllers: Controllers = {
  project: [projectController({ name: 'triggers', observe: observeTriggers, plan })],
  root: [],
};
