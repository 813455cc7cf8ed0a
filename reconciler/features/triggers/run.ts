import { isDeepStrictEqual } from 'node:util';
import { pagePath } from '../../../schema/addresses.ts';
import { messageOf } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { Trigger } from '../../../schema/trigger.ts';
import { addUsage, NO_USAGE } from '../../../schema/usage.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Croft } from '../../croft.ts';
import { triggerOrigin } from '../chats/index.ts';
import { collectChat, isLive, type Lease, MAX_REFUSALS, notify, uncountRun, withLease } from '../runs/index.ts';
import { usageOfChat } from '../usage/index.ts';
import { type Launched, launchTrigger } from './launch.ts';
import { definitionOf } from './observe.ts';
import { type Firing, type Run, type TriggerState, updateRunning, updateTrigger } from './state.ts';

export interface Start {
  name: string;
  trigger: Trigger;
  firing: Firing;
  /** The trigger's new mark, for a firing that comes from the clock or the chats. */
  since?: number;
  timeoutMs?: number;
  /** Nobody is waiting at a terminal, so a run that the API refuses goes back to being due. */
  canWait?: boolean;
}

export interface Finished extends Run {
  trigger: string;
  reply: string;
}

const RUN_TIMEOUT_MS = 30 * 60_000;
const KEPT_RUNS = 20;
const INTERRUPTED = 'Croft stopped during the run';

/** A run that is on record as running, though nothing holds its lease. It does not count against the trigger. */
export function closeInterrupted(state: TriggerState): void {
  if (isLive(state.claim)) return;
  delete state.claim;
  for (const run of state.runs)
    if (run.status === 'running') Object.assign(run, { status: 'failed', error: INTERRUPTED });
}

/** The firing is used up in the same write that records the run, so no crash can make it run twice. */
function begin(state: TriggerState, { firing, since }: Start, lease: Lease, run: Run): boolean {
  if (isLive(state.claim)) return false;
  closeInterrupted(state);
  const queued = state.queue.findIndex((each) => isDeepStrictEqual(each, firing));
  if (queued !== -1) state.queue.splice(queued, 1);
  if (state.armed && since !== undefined) state.armed.since = since;
  if (firing.cause === 'manual') delete state.failures;
  state.claim = lease;
  state.runs = [run, ...state.runs].slice(0, KEPT_RUNS);
  return true;
}

function ended(croft: Croft, run: Run, { reply, error }: Launched): Run {
  return {
    ...run,
    ended: new Date(croft.now()).toISOString(),
    status: error === undefined ? 'ok' : 'failed',
    summary: oneLine(reply, 200) || undefined,
    error: error && (croft.stopping.aborted ? INTERRUPTED : oneLine(error, 400)),
  };
}

/** As if the run had never begun. `armed` is the trigger's mark from before it. */
function putBack(state: TriggerState, { firing, since }: Start, armed: TriggerState['armed']): void {
  delete state.claim;
  state.runs.shift();
  state.refusals = (state.refusals ?? 0) + 1;
  if (since === undefined) state.queue.unshift(firing);
  else state.armed = armed;
}

function end(state: TriggerState, run: Run, definition: string): void {
  delete state.claim;
  delete state.refusals;
  state.runs[0] = run;
  const before = state.failures?.definition === definition ? state.failures.count : 0;
  if (run.status === 'ok') delete state.failures;
  else if (run.error !== INTERRUPTED) state.failures = { count: before + 1, definition };
}

/** Runs a trigger now and records the run. Undefined if it is running already, in this process or another, or has to wait. */
export function runTrigger(croft: Croft, project: Project, start: Start): Promise<Finished | undefined> {
  const { name, trigger, firing, timeoutMs = RUN_TIMEOUT_MS } = start;
  return withLease(timeoutMs, async (lease) => {
    const update = (change: (state: TriggerState) => void): Promise<string | undefined> =>
      updateRunning(croft.stateDir, lease, change);
    const log = (text: string): void => croft.log(`${slugOf(project.key)}: trigger ${name} ${text}`);
    const definition = definitionOf(project, trigger);
    const begun: Run = { cause: firing.cause, started: new Date(croft.now()).toISOString(), status: 'running' };
    const before = await updateTrigger(croft.stateDir, project.key, name, (state) => {
      const { armed, refusals = 0 } = structuredClone(state);
      return begin(state, start, lease, begun) ? { armed, refusals } : undefined;
    });
    if (!before) return undefined;
    croft.nudge(project.key);

    let usedBefore = NO_USAGE;
    const launched = await launchTrigger(croft, project, {
      name,
      run: trigger.run,
      context: firing.context,
      timeoutMs,
      signal: croft.stopping,
      onSpawn(child, chat, used) {
        begun.chat = chat;
        usedBefore = used;
        update((state) => {
          state.claim = { ...lease, child };
          state.runs[0] = begun;
        }).catch((error: unknown) => log(messageOf(error)));
      },
    });
    // Only into the project that still has the run, or it would bring back a folder that has gone.
    const key = await update(() => {});
    const owner = key === undefined ? undefined : croft.tree.read(key);
    try {
      if (owner && begun.chat !== undefined) {
        await collectChat(croft, owner, begun.chat);
        begun.usage = addUsage(await usageOfChat(croft, owner, begun.chat), usedBefore, -1);
      }
    } catch (error) {
      launched.error ??= messageOf(error);
    }
    if (launched.isRefused && start.canWait && before.refusals + 1 < MAX_REFUSALS) {
      await update((state) => putBack(state, start, before.armed));
      if (firing.cause !== 'manual') await uncountRun(croft);
      log(`waits: ${launched.error}`);
      return undefined;
    }
    const run = ended(croft, begun, launched);
    await update((state) => end(state, run, definition));
    log(run.error === undefined ? 'ran' : `failed: ${run.error}`);
    if (owner && run.error !== undefined && run.error !== INTERRUPTED)
      notify(croft, {
        event: 'failed',
        key: owner.key,
        agent: `${slugOf(owner.key)}/${triggerOrigin(name)}`,
        text: run.error,
        page: `${pagePath(slugOf(owner.key))}triggers/`,
      });
    if (owner) croft.nudge(owner.key);
    return { ...run, trigger: name, reply: launched.reply };
  });
}
