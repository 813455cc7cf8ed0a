/** Finds out that a limit is over, with one probe at a time for each account. */

import { type Problem, problemIn } from '../../../schema/problem.ts';
import type { Timings } from '../../../schema/timings.ts';
import { SETTINGS_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, type Plan, rootController, type Step } from '../../loop/controller.ts';
import { describeLimit, type Limit, limits, limitsDir } from './limit.ts';

/** A reset that is days away is still probed for: the person may upgrade, or log in as another. */
const LONGEST_WAIT_MS = { limit: 15 * 60_000, outage: 2 * 60_000, login: 60_000 };
/** A timer does not count the time for which the machine sleeps. */
const LONGEST_TIMER_MS = 60_000;

/** The first is at once. It tells when a limit ends, and whether the fault is the account's at all. */
export function probeDue({ kind, until = 0, probes, probedAt }: Limit, now: number, { probeMs }: Timings): number {
  if (probes === 0 || probedAt > now) return now;
  const afterWait = probedAt + Math.min(probeMs * 2 ** (probes - 1), LONGEST_WAIT_MS[kind]);
  return until > probedAt ? Math.min(afterWait, until) : afterWait;
}

async function runProbe(croft: Croft, name: string, limit: Limit): Promise<void> {
  const { asker, until = 0, probedAt } = limit;
  const refusal = await croft.accounts.probe(asker, croft.stopping);
  const now = croft.now();
  // Past the reset it may take a moment more, which is no reason for a long wait.
  const probes = probedAt < until && until <= now ? 1 : limit.probes + 1;
  await limits.at(croft.stateDir, name).update(() => refusal && { ...refusal, asker, probes, probedAt: now });
  if (!refusal)
    croft.log(`The API takes requests again. Work had waited because ${describeLimit(croft, limit).reason}`);
}

interface Observed {
  name: string;
  limit: Limit;
  problem: Problem;
}

function observe(croft: Croft): Observed[] {
  return limits.names(croft.stateDir).flatMap((name) => {
    const limit = limits.at(croft.stateDir, name).read();
    if (!limit) return [];
    const { reason, hint } = describeLimit(croft, limit);
    return [
      { name, limit, problem: problemIn(SETTINGS_FILE, 'warning', 'limited', `work is waiting: ${reason}`, hint) },
    ];
  });
}

function plan(observed: Observed[], now: number, timings: Timings): Plan {
  const steps = observed
    .filter(({ limit }) => probeDue(limit, now, timings) <= now)
    .map(({ name, limit }): Step => ({
      kind: 'probe',
      subject: name,
      description: 'Ask whether the API takes requests again',
      quiet: true,
      lane: 'probes',
      run: (croft) => runProbe(croft, name, limit),
    }));
  const later = observed.map(({ limit }) => probeDue(limit, now, timings)).filter((at) => at > now);
  return {
    steps,
    problems: observed.map(({ problem }) => problem),
    recheckAt: later.length === 0 ? undefined : Math.min(now + LONGEST_TIMER_MS, ...later),
  };
}

export const limitControllers: Controllers = {
  project: [],
  root: [rootController({ name: 'limits', observe, plan, watch: (croft) => [limitsDir(croft)] })],
};
