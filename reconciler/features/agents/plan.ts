import { type Problem, problemIn } from '../../../schema/problem.ts';
import { describeUnknown } from '../../adapters/claude/index.ts';
import { fileIn, SETTINGS_FILE } from '../../adapters/tree/layout.ts';
import type { Plan, Step } from '../../loop/controller.ts';
import { planRelease } from './asking.ts';
import { type Fleet, hasProcess, type ObservedAgent, type RunningAgent } from './fleet.ts';
import { planAgent, planChats } from './plan-agent.ts';
import {
  type Demand,
  demandOf,
  idleSince,
  isExpendable,
  isRequestInFlux,
  isResting,
  messageWait,
  type Phase,
  phaseOf,
  startWait,
} from './rules.ts';
import { planNotice } from './steps/notify.ts';
import { start } from './steps/start.ts';
import { suspendStep } from './steps/stop.ts';

const NEAR_CAP = 0.8;
const SOON_MS = 500;
const MOVE_POLL_MS = 200;
const PRECEDENCE: Demand[] = ['attach', 'wake', 'message', 'always'];

// A change of status arrives as a file event. These catch what makes none: a start-up screen, a line in a chat.
const POLL_MS: Record<Phase, number> = {
  starting: 400,
  leaving: 200,
  blocked: 2000,
  working: 2000,
  asking: 2000,
  background: 5000,
  idle: 10_000,
};
const LONG_IDLE_POLL_MS = 60_000;

interface Starter {
  agent: ObservedAgent;
  demand: Demand;
}

function listStarters(free: ObservedAgent[], fleet: Fleet, now: number): Starter[] {
  const askedAt = ({ record, message }: ObservedAgent): number => record.wake?.at ?? message?.notBefore ?? 0;
  return free
    .flatMap((agent) => {
      const demand = hasProcess(agent) ? undefined : demandOf(agent, fleet);
      return demand && !startWait(agent, fleet, now) ? [{ agent, demand }] : [];
    })
    .sort((a, b) => PRECEDENCE.indexOf(a.demand) - PRECEDENCE.indexOf(b.demand) || askedAt(a.agent) - askedAt(b.agent));
}

function holdsPlace(agent: ObservedAgent): boolean {
  return hasProcess(agent) || (agent.underWay ?? []).some((kind) => kind === 'start' || kind === 'restart');
}

/** Shares out `maxRunning`. Whoever is evicted stops in this round, and the newcomer starts in the next. */
function planPlaces(starters: Starter[], longestIdleFirst: RunningAgent[], fleet: Fleet): Step[] {
  const steps: Step[] = [];
  const evictable = [...longestIdleFirst];
  const running = fleet.agents.filter(holdsPlace);
  let room = fleet.settings.maxRunning - running.length;
  // Agents that are being suspended will free their places, so no other need be evicted for those.
  const coming = running.filter(({ underWay }) => underWay?.includes('suspend')).length;
  for (const agent of evictable.splice(0, Math.max(0, -room - coming)))
    steps.push(suspendStep(agent, 'more than maxRunning are running'));

  for (const { agent, demand } of starters) {
    const debounceProject = demand === 'always' ? agent.key : undefined;
    if (room-- > 0) steps.push({ ...start(agent, demand), debounceProject });
    else if (room + coming < 0) {
      const evicted = evictable.shift();
      if (evicted) steps.push({ ...suspendStep(evicted, `${agent.id} needs its place`), debounceProject });
      else if (demand === 'attach') steps.push(start(agent, demand));
    }
  }
  return steps;
}

/** Each look starts a process, so an agent that nobody has open is looked at less as it stays idle. */
function pollDelay(agent: RunningAgent, now: number): number {
  const phase = phaseOf(agent, now);
  if (agent.pane.label.container) return Math.min(POLL_MS[phase], 1000);
  if (phase !== 'idle' || agent.pane.attached || agent.message) return POLL_MS[phase];
  return Math.max(POLL_MS.idle, Math.min(2 * (now - idleSince(agent)), LONG_IDLE_POLL_MS));
}

function nextLook(agent: ObservedAgent, fleet: Fleet, now: number): number {
  if (agent.awaitsMove) return now + MOVE_POLL_MS;
  if (!hasProcess(agent)) {
    const wait = demandOf(agent, fleet) && startWait(agent, fleet, now);
    // The end of a rebase touches no file that is watched.
    return wait ? ((agent.refusal ? undefined : wait.until) ?? now + fleet.timings.pollMs) : Infinity;
  }

  if (agent.pluginMessage?.state === 'held' || isRequestInFlux(agent, now)) return now + SOON_MS;
  return Math.min(
    now + pollDelay(agent, now),
    agent.refusal ? Infinity : (messageWait(agent, fleet, now)?.until ?? Infinity),
  );
}

function capWarning({ agents, settings }: Fleet): Problem[] {
  const running = agents.filter(hasProcess).length;
  if (running < settings.maxRunning * NEAR_CAP) return [];
  const message = `${running} of the ${settings.maxRunning} agents that maxRunning allows are running`;
  return [
    problemIn(
      SETTINGS_FILE,
      'warning',
      'near_cap',
      message,
      'At the limit the longest idle is suspended; with none idle, newcomers queue.',
    ),
  ];
}

function statusWarning({ id, key, activity }: ObservedAgent): Problem[] {
  if (activity?.unknownStatus === undefined) return [];
  const { cause, fix } = describeUnknown(activity.unknownStatus);
  return [problemIn(fileIn(key), 'warning', 'unknown_status', `${id}: ${cause}`, fix)];
}

export function planFleet(fleet: Fleet, now: number): Plan {
  const settled = fleet.agents.filter(({ underWay, awaitsMove }) => !underWay && !awaitsMove);
  const steps = settled.flatMap((agent) => [
    ...planChats(agent),
    ...planRelease(agent),
    ...planNotice(agent, fleet, now),
  ]);
  const free: ObservedAgent[] = [];
  for (const agent of settled) {
    const step = planAgent(agent, fleet, now);
    if (step) steps.push(step);
    else if (!agent.fault) free.push(agent);
  }

  const idleMs = fleet.settings.idleMinutes * 60_000 || Infinity;
  const idle = free
    .filter(hasProcess)
    .filter((agent) => isExpendable(agent, fleet, now))
    .sort((a, b) => idleSince(a) - idleSince(b));
  const expired = idle.filter((agent) => isResting(agent) || now >= idleSince(agent) + idleMs);
  // Those that expire may make all the room that is needed, so places are shared out in the round after.
  if (expired.length > 0)
    steps.push(
      ...expired.map((agent) =>
        suspendStep(agent, isResting(agent) ? 'its task waits for you' : 'it has been idle for idleMinutes'),
      ),
    );
  else steps.push(...planPlaces(listStarters(free, fleet, now), idle, fleet));

  const recheckAt = fleet.agents.reduce(
    (soonest, agent) => Math.min(soonest, nextLook(agent, fleet, now)),
    idle[0] ? idleSince(idle[0]) + idleMs : Infinity,
  );
  return {
    steps,
    problems: [...capWarning(fleet), ...fleet.agents.flatMap(statusWarning)],
    recheckAt: Number.isFinite(recheckAt) ? recheckAt : undefined,
    pids: fleet.agents.filter(hasProcess).map(({ pane }) => pane.pid),
  };
}
