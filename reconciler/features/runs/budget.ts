/** The daily ceiling on model runs that no person asked for: sweeps, trigger runs and agent-sent messages. */
import * as z from 'zod';
import { dayOf } from '../../../schema/dates.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';

export interface Budget {
  used: number;
  limit: number;
  left: number;
  /** The next local midnight. */
  resetsAt: number;
}

const spentSchema = z.object({ day: z.string(), used: z.number() });

const spending = defineStore({ path: 'budget.json', version: 1, schema: spentSchema, onDamage: 'rebuild' });
const usedOn = (now: number, spent?: z.infer<typeof spentSchema>): number =>
  spent?.day === dayOf(now) ? spent.used : 0;

export function readBudget({ stateDir, tree, now: clock }: Croft): Budget {
  const limit = tree.settings.maxUnattendedRuns;
  const now = clock();
  const used = usedOn(now, spending.at(stateDir).read());
  return { used, limit, left: Math.max(0, limit - used), resetsAt: new Date(now).setHours(24, 0, 0, 0) };
}

/** Counts one run. At the ceiling it counts nothing and returns false. */
export async function countRun({ stateDir, tree, now: clock }: Croft): Promise<boolean> {
  const limit = tree.settings.maxUnattendedRuns;
  const now = clock();
  let allowed = false;
  await spending.at(stateDir).update((spent) => {
    const used = usedOn(now, spent);
    allowed = used < limit;
    return { day: dayOf(now), used: allowed ? used + 1 : used };
  });
  return allowed;
}

/** For a run that the API refused, and that will be counted when it is made again. */
export async function uncountRun({ stateDir, now }: Croft): Promise<void> {
  await spending
    .at(stateDir)
    .update((spent) => (usedOn(now(), spent) > 0 && spent ? { ...spent, used: spent.used - 1 } : spent));
}
