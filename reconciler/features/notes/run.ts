import { existsSync } from 'node:fs';
import { CroftError, hintOf, messageOf } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { oneLine, plural } from '../../../schema/words.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import type { Croft } from '../../croft.ts';
import { commitWritten } from '../commits/index.ts';
import { isLive, isRefusalError, type Lease, MAX_REFUSALS, withLease } from '../runs/index.ts';
import { type Applied, applyAnswer } from './apply.ts';
import { askModel, SWEEP_TIMEOUT_MS } from './ask.ts';
import { type Pending, type SweepState, updateLeased, updateSweepState } from './state.ts';
import { findUnswept, markSwept, type Unswept } from './unswept.ts';

export interface SweepOutcome extends Applied {
  /** How many chats were read, and how many more are waiting for another sweep. */
  chats: number;
  remaining: number;
  /** Why the answer has not been written yet. */
  deferred?: string;
}

const MAX_CHATS = 6;
const NOTHING: SweepOutcome = { updated: [], kept: [], saved: [], chats: 0, remaining: 0 };

/** One sweep, from when it has its lease. */
interface Sweep {
  croft: Croft;
  project: Project;
  byHand: boolean;
  /** As it was when the lease was taken. */
  state: SweepState;
  /** False if the state is no longer this sweep's to change. */
  update: (change: (state: SweepState) => void) => Promise<boolean>;
}

async function takeLease(croft: Croft, key: string, lease: Lease): Promise<SweepState | undefined> {
  const state = await updateSweepState(croft.stateDir, key, (state) => {
    if (isLive(state.claim)) return;
    state.claim = lease;
    delete state.requested;
  });
  return state.claim === lease ? state : undefined;
}

async function finish(
  { croft, project: { key }, byHand, state: { written }, update }: Sweep,
  pending: Pending,
): Promise<SweepOutcome> {
  // The project may have been moved or deleted while the model ran, and a write would bring its folder back.
  const project = croft.tree.require(key);
  const deferred = project.orphaned ? 'its project.yaml is missing' : await repoHold(croft.root, croft.env);
  if (deferred !== undefined) return { ...NOTHING, deferred };
  const applied = await applyAnswer({ croft, project, batched: !byHand }, pending, written);
  await markSwept(project.dir, pending.read);
  await update((state) => {
    Object.assign(state, { written, pending: undefined, failure: undefined, refusals: undefined });
  });
  if (byHand) await commitWritten(croft);
  const notes = [`updated ${applied.updated.join(', ') || 'nothing'}`, ...applied.saved.map((at) => `saved ${at}`)];
  croft.log(`${slugOf(key)}: sweep ${notes.join('; ')}`);
  return { ...applied, chats: pending.read.length, remaining: 0 };
}

async function noteFailure(
  { croft, project: { key }, update }: Sweep,
  error: unknown,
  chats: Unswept[],
): Promise<void> {
  const message = oneLine(messageOf(error), 300);
  const hint = hintOf(error);
  croft.log(`${slugOf(key)}: sweep failed: ${message}`);
  await update((state) => {
    const newest = chats[0]?.at ?? state.failure?.newest ?? 0;
    state.failure = { count: (state.failure?.count ?? 0) + 1, message, hint, newest };
    state.lastAttempt = croft.now();
    delete state.refusals;
  });
}

async function sweepLeased(sweep: Sweep): Promise<SweepOutcome> {
  const { croft, project, byHand, state, update } = sweep;
  let chats: Unswept[] = [];
  try {
    if (!existsSync(project.contentDir))
      throw new CroftError('unavailable', `${project.contentDir} is not on this machine`);
    const unswept = await findUnswept(croft, project, { withBacklog: byHand });
    chats = unswept.filter(({ overAt }) => byHand || overAt <= croft.now());
    let { pending } = state;
    if (!pending) {
      if (unswept.length === 0) await update((state) => void (state.failure = undefined));
      if (chats.length === 0) return NOTHING;
      await update((state) => void (state.lastAttempt = croft.now()));
      pending = await askModel(croft, project, chats.slice(0, MAX_CHATS));
      const isStored = await update((state) => void (state.pending = pending));
      if (!isStored) throw new CroftError('conflict', `${slugOf(project.key)} was moved or deleted during the sweep`);
    }
    const outcome = await finish(sweep, pending);
    return { ...outcome, remaining: (await findUnswept(croft, project, { withBacklog: byHand })).length };
  } catch (error) {
    const refusals = (state.refusals ?? 0) + 1;
    if (isRefusalError(error) && refusals < MAX_REFUSALS)
      await update((now) => void Object.assign(now, { refusals, lastAttempt: state.lastAttempt }));
    else if (!croft.stopping.aborted) await noteFailure(sweep, error, chats);
    throw error;
  }
}

function describeOutcome({ deferred, chats, updated }: SweepOutcome): string {
  if (deferred !== undefined) return `Its answer waits: ${deferred}`;
  return chats === 0
    ? 'No chat had anything new'
    : `Read ${plural(chats, 'chat')}, and updated ${updated.join(', ') || 'nothing'}`;
}

/**
 * One sweep, now. By hand it also takes chats that were set aside, and turns that have not ended.
 * Undefined if another is under way. A failure is recorded, then thrown.
 */
export function sweep(
  croft: Croft,
  project: Project,
  { byHand }: { byHand: boolean },
): Promise<SweepOutcome | undefined> {
  return withLease(SWEEP_TIMEOUT_MS, async (lease) => {
    const state = await takeLease(croft, project.key, lease);
    if (!state) return undefined;
    const update: Sweep['update'] = (change) => updateLeased(croft.stateDir, project.key, lease, change);
    const begun = { started: croft.now(), byHand };
    let last: SweepState['last'];
    try {
      const outcome = await sweepLeased({ croft, project, byHand, state, update });
      if (byHand || outcome.chats > 0) last = { ...begun, summary: describeOutcome(outcome) };
      return outcome;
    } catch (error) {
      last = { ...begun, error: oneLine(messageOf(error), 300) };
      throw error;
    } finally {
      await update((state) => void Object.assign(state, { claim: undefined, last: last ?? state.last }));
    }
  });
}
