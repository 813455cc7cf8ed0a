import { setTimeout as delay } from 'node:timers/promises';
import { repoHold } from '../../adapters/git/hold.ts';
import { readLog } from '../../adapters/git/log.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, type Pass, type Plan, rootController } from '../../loop/controller.ts';
import { attributesController } from './attributes.ts';
import { excludeController, staleExcludesController } from './exclude.ts';
import { type Entry, ledgerDir, readLedger } from './ledger.ts';
import { commitEntries } from './written.ts';

/** `git commit --amend` soon after a commit must find that commit on top, and not one of Croft's. */
export const AMEND_MS = 5 * 60_000;
const MAX_BATCH_MS = 60_000;
const SECOND_LOOK_MS = 30_000;

export interface Uncommitted {
  entries: Entry[];
  batchMs: number;
  graceMs: number;
  /** When the person committed, if the newest commit is theirs. */
  personCommittedAt?: number;
}

export function planCommit({ entries, batchMs, graceMs, personCommittedAt }: Uncommitted, now: number): Plan {
  const batchStart = entries.find((entry) => entry.batched && !entry.doubted)?.since ?? now;
  // A commit dated in the future came from another machine's clock.
  const amendableUntil = personCommittedAt !== undefined && personCommittedAt <= now ? personCommittedAt + AMEND_MS : 0;
  const dueAt = (entry: Entry): number => {
    const own = entry.since + (entry.doubted ? SECOND_LOOK_MS : graceMs);
    return entry.batched ? Math.max(entry.doubted ? own : batchStart + batchMs, amendableUntil) : own;
  };
  const due = new Set(entries.filter((entry) => dueAt(entry) <= now).map(({ path }) => path));
  const [first] = due;
  if (first === undefined) {
    const next = entries.reduce((soonest, entry) => Math.min(soonest, dueAt(entry)), Infinity);
    return { steps: [], recheckAt: Number.isFinite(next) ? next : undefined };
  }
  const description = `Commit ${due.size === 1 ? first : `${due.size} files`}, which Croft wrote`;
  const run = async (croft: Croft): Promise<void> => {
    await burstOver(croft);
    await commitEntries(croft, ({ path, batched, doubted }) => due.has(path) || (!batched && !doubted));
  };
  return { steps: [{ kind: 'commit', description, run, lane: 'git' }] };
}

/** Adopting a thousand folders writes a thousand sidecars, one after another. They belong in one commit. */
async function burstOver(croft: Croft): Promise<void> {
  const { gatherMs } = croft.timings;
  const stamp = (): string => stampOf([ledgerDir(croft)]);
  for (let waited = 0, seen = ''; seen !== stamp() && waited < MAX_BATCH_MS; waited += gatherMs) {
    seen = stamp();
    await delay(gatherMs, undefined, { signal: croft.stopping });
  }
}

async function observe(croft: Croft, { isLast }: Pass): Promise<Uncommitted> {
  const { autoCommit, sweepMinutes } = croft.tree.settings;
  const batchMs = isLast ? 0 : Math.min(MAX_BATCH_MS, sweepMinutes * 60_000);
  // The action that wrote a file commits it. This is for one that was held, or was killed first.
  const graceMs = isLast ? 0 : croft.timings.commitGraceMs;
  const entries = autoCommit ? readLedger(croft) : [];
  if (entries.length === 0 || (await repoHold(croft.root, croft.env))) return { entries: [], batchMs, graceMs };
  const personCommittedAt = entries.some((entry) => entry.batched) ? await lastCommitByPerson(croft) : undefined;
  return { entries, batchMs, graceMs, personCommittedAt };
}

const cached = cachedReads<number | undefined>();

async function lastCommitByPerson(croft: Croft): Promise<number | undefined> {
  return cached(croft.root, (await resolveRef(croft, 'HEAD')) ?? '', async () => {
    const [last] = await readLog(croft, { limit: 1 });
    return last?.byCroft === false ? Date.parse(last.date) : undefined;
  });
}

const commitController = rootController({
  name: 'commit',
  observe,
  plan: planCommit,
  watch: (croft) => [ledgerDir(croft), gitPath(croft.root)],
});

export const commitControllers: Controllers = {
  project: [excludeController],
  root: [staleExcludesController, attributesController, commitController],
};
