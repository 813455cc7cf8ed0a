import { type Project, startsByItself } from '../../../schema/project.ts';
import type { Trigger } from '../../../schema/trigger.ts';
import { findTranscript } from '../../adapters/engine/chat-files.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { configuresSweeper, readSweepState } from '../notes/index.ts';
import { isLive, isRefusal } from '../runs/index.ts';
import { describeSource, findDue, isSwitchedOff, MAX_FAILURES } from './due.ts';
import { type ObservedTrigger, type ObservedTriggers, observeTriggers } from './observe.ts';
import { closeInterrupted } from './run.ts';
import { nextTime } from './schedule.ts';
import { readTriggerStates, type Run as StoredRun, type TriggerState } from './state.ts';

export interface Run extends StoredRun {
  trigger: string;
}

export interface TriggerStatus extends Trigger {
  name: string;
  type: Trigger['trigger']['type'];
  /** Such as "cron 0 9 * * *", "every 6h" or "onArchive". */
  when: string;
  /** `held`: by the project or by Croft. `off`: after repeated failures. `disabled`: in project.yaml. */
  state: 'ready' | 'running' | 'queued' | 'held' | 'off' | 'disabled';
  reason?: string;
  nextRun?: string;
  lastRun?: Run;
}

type Schedule = Pick<TriggerStatus, 'state' | 'reason' | 'nextRun'>;

function runsOf(project: Project, state: TriggerState): Run[] {
  closeInterrupted(state);
  return state.runs.map(({ chat, ...run }) => ({
    ...run,
    trigger: state.name,
    // A run that failed before Claude Code started has no transcript to link to.
    chat: chat === undefined ? undefined : findTranscript(chatsDir(project), chat)?.id,
  }));
}

function whyNotHere(project: Project): string {
  const { held, orphaned, status, host = '' } = project;
  if (held !== undefined || orphaned) return held ?? 'project.yaml is missing';
  return startsByItself(project, host) ? `it runs on ${host}` : `the project is ${status}`;
}

function scheduleOf(
  project: Project,
  one: ObservedTrigger,
  { firesHere, hold }: ObservedTriggers,
  now: number,
): Schedule {
  const source = one.trigger?.trigger;
  const { firing, at } = findDue(one, firesHere, now);
  if (one.running) return { state: 'running' };
  if (firing?.cause === 'manual') return { state: 'queued', reason: isRefusal(hold) ? hold.reason : undefined };
  if (!one.trigger?.enabled) return { state: 'disabled' };
  if (isSwitchedOff(one)) return { state: 'off', reason: `${MAX_FAILURES} failures in a row` };
  if (!firesHere) return { state: 'held', reason: whyNotHere(project) };
  if (hold) return { state: 'held', reason: hold.reason };
  if (firing) return { state: 'queued' };
  const next = source?.type === 'schedule' ? (at ?? nextTime(source, now)) : Infinity;
  return { state: 'ready', nextRun: new Date(next).toJSON() ?? undefined };
}

function scheduleOfSweeper(
  { stateDir }: Croft,
  key: string,
  name: string,
  { enabled }: Trigger,
): Schedule & Pick<TriggerStatus, 'lastRun'> {
  const { claim, requested, last } = readSweepState(stateDir, key);
  const atRest = enabled ? 'ready' : 'disabled';
  return {
    state: isLive(claim) ? 'running' : requested ? 'queued' : atRest,
    reason: 'configures the sweeper',
    lastRun: last && {
      trigger: name,
      cause: last.byHand ? 'manual' : 'afterTurn',
      started: new Date(last.started).toISOString(),
      status: last.error === undefined ? 'ok' : 'failed',
      summary: last.summary,
      error: last.error,
    },
  };
}

/** In the order of project.yaml. */
export async function listTriggers(croft: Croft, key: string): Promise<TriggerStatus[]> {
  const project = croft.tree.get(key) ?? croft.tree.require(key);
  const observed = await observeTriggers(croft, project);
  return Object.entries(project.triggers).map(([name, trigger]) => {
    const described = { name, type: trigger.trigger.type, when: describeSource(trigger.trigger), ...trigger };
    const one = observed?.triggers.find((each) => each.name === name);
    if (!observed || !one || configuresSweeper(name, trigger))
      return { ...described, ...scheduleOfSweeper(croft, key, name, trigger) };
    return { ...described, ...scheduleOf(project, one, observed, croft.now()), lastRun: runsOf(project, one.state)[0] };
  });
}

/** The latest runs of each trigger on this machine, newest first. */
export function listRuns(croft: Croft, key: string): Run[] {
  const project = croft.tree.get(key) ?? croft.tree.require(key);
  return readTriggerStates(croft.stateDir, key)
    .flatMap((state) => runsOf(project, state))
    .sort((a, b) => b.started.localeCompare(a.started));
}
