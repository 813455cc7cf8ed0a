import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import * as z from 'zod';
import { CroftError } from '../../../../schema/error.ts';
import { ROOT_KEY } from '../../../../schema/names.ts';
import { problemIn } from '../../../../schema/problem.ts';
import type { Timings } from '../../../../schema/timings.ts';
import { readConfig, valueOf } from '../../../adapters/git/config.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import { gitPath } from '../../../adapters/git/paths.ts';
import { pushRemote } from '../../../adapters/git/remote.ts';
import { defineLine, defineStore } from '../../../adapters/state/store.ts';
import { SETTINGS_FILE } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { type Plan, rootController } from '../../../loop/controller.ts';
import { hasMachines, isListed, isPaused } from '../../machines/index.ts';
import { readFailures } from '../failures.ts';
import { type Exchange, exchange, type SendOptions } from './exchange.ts';

const LONGEST_RETRY_MS = 60_000;
/** A listed machine hears of a push only from a Croft that is up and can reach it, so it also looks by itself. */
const UNTOLD_MINUTES = 1;

const lastSyncSchema = z.object({
  at: z.number(),
  /** The id of the request that it met, and how many syncs in a row have failed. */
  wish: z.string().optional(),
  failures: z.number().optional(),
  failure: z.object({ message: z.string(), hint: z.string() }).optional(),
});

type LastSync = z.output<typeof lastSyncSchema>;

const lastSync = defineStore({
  path: 'backup/last-sync/result.json',
  version: 1,
  schema: lastSyncSchema,
  onDamage: 'rebuild',
});

const wishes = defineLine('backup/last-sync/wish');

/** Has the reconciler sync at once. Many requests are met by one sync. */
export const requestSync = ({ stateDir }: Croft): Promise<void> => wishes.at(stateDir).write(randomUUID());

/** For a change that other machines should hear of, where any are listed. */
export async function wantSync(croft: Croft): Promise<void> {
  if (hasMachines(croft)) await requestSync(croft);
}

/** Something in it changes with each sync. */
export const lastSyncDir = ({ stateDir }: Croft): string => dirname(lastSync.at(stateDir).path);

/** Why the last sync failed, if it did. */
export const syncFault = ({ stateDir }: Croft): string | undefined => lastSync.at(stateDir).read()?.failure?.message;

/** Syncs once. A failure is returned and recorded, to be shown until the next sync, which is its retry. */
export async function syncNow(croft: Croft, options: SendOptions): Promise<Exchange | CroftError> {
  const wish = wishes.at(croft.stateDir).read();
  const outcome = await exchange(croft, options).catch((error: unknown) => {
    if (error instanceof CroftError) return error;
    throw error;
  });
  const { erase, 'push-chats': refused } = readFailures(croft);
  const failure =
    outcome instanceof CroftError
      ? { message: outcome.message, hint: outcome.hint ?? '"croft sync" tries again now.' }
      : (refused ?? erase);
  await lastSync.at(croft.stateDir).update((last) => ({
    at: croft.now(),
    failure,
    wish,
    failures: outcome instanceof CroftError ? (last?.failures ?? 0) + 1 : undefined,
  }));
  return outcome;
}

interface SyncState {
  /** 0: off. */
  minutes: number;
  /** Machines are listed, so it syncs when that is wished for, and again if that fails. */
  isShared: boolean;
  wish?: string;
  held: boolean;
  /** The least time between two syncs, where the remote asks for more than usual. */
  gapMs?: number;
  last?: LastSync;
}

function dueAt({ minutes, isShared, wish, gapMs = 0, last }: SyncState, now: number, timings: Timings): number {
  if (last === undefined || last.at > now) return now;
  const waits = [minutes * 60_000 || Infinity];
  if (isShared && last.failures) waits.push(Math.min(timings.retryMs * 1.5 ** last.failures, LONGEST_RETRY_MS));
  if (isShared && wish !== last.wish) waits.push(0);
  return last.at + Math.max(timings.syncGapMs, gapMs, Math.min(...waits));
}

function planSync(state: SyncState, now: number, timings: Timings): Plan {
  const { minutes, isShared, held, last } = state;
  if (minutes === 0 && !isShared) return { steps: [] };
  const problems = last?.failure
    ? [problemIn(SETTINGS_FILE, 'warning', 'sync_failed', last.failure.message, last.failure.hint)]
    : [];
  if (held) return { steps: [], problems };
  const due = dueAt(state, now, timings);
  if (now < due) return { steps: [], problems, recheckAt: Number.isFinite(due) ? due : undefined };
  const run = async (croft: Croft): Promise<void> => {
    await syncNow(croft, { signal: croft.stopping });
  };
  return {
    steps: [
      {
        kind: 'sync',
        description: `Pull and push, ${isShared ? 'for the other machines' : 'as syncMinutes asks'}`,
        run,
        debounceProject: ROOT_KEY,
        quiet: true,
        lane: 'git',
      },
    ],
    problems,
  };
}

async function gapOf(croft: Croft): Promise<number> {
  const config = await readConfig(croft);
  const url = valueOf(config, `remote.${pushRemote(config)}.url`) ?? '';
  const machines = Math.max(1, Object.keys(croft.tree.settings.machines).length);
  return /^(\w+:\/\/)?[^/:]*github[^/:]*[/:]/i.test(url) ? croft.timings.githubSyncMs * machines : 0;
}

export const syncController = rootController({
  name: 'sync',
  observe: async (croft): Promise<SyncState> => {
    const minutes = croft.tree.settings.syncMinutes || (isListed(croft) ? UNTOLD_MINUTES : 0);
    const wish = wishes.at(croft.stateDir).read();
    const last = lastSync.at(croft.stateDir).read();
    // A machine that is told to sync may have yet to pull the list.
    const isShared = hasMachines(croft) || wish !== last?.wish;
    if (minutes === 0 && !isShared) return { minutes, isShared, held: false };
    const held = isPaused(croft) || (await repoHold(croft.root, croft.env)) !== undefined;
    return { minutes, isShared, held, gapMs: await gapOf(croft), wish, last };
  },
  plan: planSync,
  watch: (croft) => [gitPath(croft.root), lastSyncDir(croft)],
});
