import { slugOf } from '../../../schema/names.ts';
import { type Problem, problemIn } from '../../../schema/problem.ts';
import { mayStart, type Project, startsByItself } from '../../../schema/project.ts';
import type { Timings } from '../../../schema/timings.ts';
import { fileIn, OVERVIEW_FILE } from '../../adapters/tree/layout.ts';
import type { Plan } from '../../loop/controller.ts';
import type { ObservedTurn } from '../chats/index.ts';
import { type Hold, isRefusal, planHeld } from '../runs/index.ts';
import { isSweeperOn } from './settings.ts';
import type { SweepState } from './state.ts';

export interface ObservedSweep {
  state: Omit<SweepState, 'written'>;
  running: boolean;
  unswept: ObservedTurn[];
  intervalMs: number;
  /** What keeps a sweep from starting by itself. */
  hold?: Hold;
}

/** `asked` for by a person; `due` because of new turns; `finish` an answer that is already stored. */
export type Reason = 'asked' | 'due' | 'finish';
export type Decision = Omit<Plan, 'steps'> & { start?: Reason };

export const MAX_ATTEMPTS = 3;

/** `host` places agents and triggers. Chats are swept on whichever machine they took place. */
export function sweepsByItself(project: Project): boolean {
  return startsByItself(project, project.host ?? '') && isSweeperOn(project);
}

function failureProblems({ key }: Project, { failure }: ObservedSweep['state']): Problem[] {
  if (!failure || failure.count < MAX_ATTEMPTS) return [];
  const retry = `It tries again after the next turn, or on "croft sweep ${slugOf(key)}".`;
  const hint = `${failure.hint ?? 'The notes are unchanged.'} ${retry}`;
  return [
    problemIn(fileIn(key, OVERVIEW_FILE), 'warning', 'sweep_failed', `the sweeper failed: ${failure.message}`, hint),
  ];
}

function allowedAt(
  { state: { lastAttempt, failure }, intervalMs }: ObservedSweep,
  now: number,
  timings: Timings,
): number {
  // An attempt in the future means that the clock was set back.
  if (lastAttempt === undefined || lastAttempt > now) return 0;
  if (!failure) return lastAttempt + intervalMs;
  return lastAttempt + Math.max(intervalMs, timings.backoffMs) * 2 ** (Math.min(failure.count, MAX_ATTEMPTS) - 1);
}

function decideWhen(project: Project, observed: ObservedSweep, now: number, timings: Timings): Decision {
  const { state, hold } = observed;
  const later = { recheckAt: now + timings.pollMs };
  if (!mayStart(project)) return {};
  if (observed.running) return later;
  if (state.requested) return isRefusal(hold) ? planHeld(project.key, 'a sweep', hold) : { start: 'asked' };
  if (state.pending && !state.failure) return hold && hold.code !== 'ceiling' ? later : { start: 'finish' };
  if (!sweepsByItself(project)) return {};
  const triedUpTo = state.failure && state.failure.count >= MAX_ATTEMPTS ? state.failure.newest : -Infinity;
  const turns = observed.unswept.filter(({ at }) => at > triedUpTo);
  if (turns.length === 0) return {};
  const dueAt = Math.max(allowedAt(observed, now, timings), Math.min(...turns.map(({ overAt }) => overAt)));
  if (dueAt > now) return { recheckAt: dueAt };
  return hold ? planHeld(project.key, 'a sweep', hold) : { start: 'due' };
}

export function decideSweep(project: Project, observed: ObservedSweep, now: number, timings: Timings): Decision {
  const { start, recheckAt, isWaiting, problems = [] } = decideWhen(project, observed, now, timings);
  const failures = sweepsByItself(project) ? failureProblems(project, observed.state) : [];
  return { start, recheckAt, isWaiting, problems: [...failures, ...problems] };
}
