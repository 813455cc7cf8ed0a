/** The pure questions that both the plan and the shown status ask about an agent. */
import { taskOfAgent } from '../../../schema/names.ts';
import { startsByItself } from '../../../schema/project.ts';
import { showsLimitMenu, type TurnPhase } from '../../adapters/claude/index.ts';
import { type Cause, type Hold, isRefusal } from '../runs/index.ts';
import { REQUEST_LAG_MS } from './asking.ts';
import { type Fleet, hasProcess, type ObservedAgent, type RunningAgent } from './fleet.ts';
import { isUnderWay, type Message } from './messages/inbox.ts';

const MAX_BACKOFF_MS = 5 * 60_000;
const ACTIVITY_LAG_MS = 5000;
const USUAL_START_MS = 1500;
const LONGEST_START_MS = 45_000;

export const backoffAfter = (failures: number, firstMs: number): number =>
  Math.min(firstMs * 2 ** (failures - 1), MAX_BACKOFF_MS);

/** `blocked`: on a start-up screen. `leaving`: its status file has gone, and the process is about to. */
export type Phase = 'starting' | 'blocked' | TurnPhase | 'leaving';

/** An open start-up screen does not notice an answer given elsewhere. Someone who is attached has answered it there. */
export function isAnswered({ pane, question, activity, signals }: RunningAgent): boolean {
  return pane.label.question !== undefined && !question && !activity && !signals.chat && !pane.attached;
}

export function mayBeAsking({ activity, signals, pane }: RunningAgent, now: number): boolean {
  if (activity) return activity.phase === 'asking';
  return !signals.chat && !pane.label.batch && now - pane.label.startedAt > USUAL_START_MS;
}

export function phaseOf(agent: RunningAgent, now: number): Phase {
  const { activity, signals, pane } = agent;
  if (agent.asking?.open.length) return 'asking';
  if (pane.label.batch) return signals.end ? 'leaving' : signals.prompt ? 'working' : 'starting';
  if (!activity && signals.chat) return signals.prompt || signals.quit ? 'leaving' : 'starting';
  if (!activity?.phase) {
    // The holder of another engine asks nothing, and ends by itself if that does not start.
    if (isAnswered(agent) || pane.label.engine !== undefined) return 'starting';
    // Claude Code writes its status file before it draws its prompt, so whatever it draws sooner is a question.
    const isAsking = !activity && agent.screen && (agent.question || !pane.label.container);
    return isAsking || now - pane.label.startedAt > LONGEST_START_MS ? 'blocked' : 'starting';
  }
  // The hook reports a prompt a moment before the activity follows.
  const promptAt = signals.end ? 0 : (signals.prompt?.at ?? 0);
  const hasJustBegun = promptAt > activity.since && now - promptAt < ACTIVITY_LAG_MS;
  return hasJustBegun && activity.phase !== 'asking' ? 'working' : activity.phase;
}

/** A dialog with no request may be about to get one, or to close after its answer. */
export function isRequestInFlux({ activity, asking }: ObservedAgent, now: number): boolean {
  const changedAt = Math.max(activity?.phase === 'asking' ? activity.since : 0, asking?.changedAt ?? 0);
  return asking?.open.length === 0 && Math.abs(now - changedAt) < REQUEST_LAG_MS;
}

/** It is between turns, with its input box in use by no dialog. */
export function isListening(agent: RunningAgent, now: number): boolean {
  return ['idle', 'background'].includes(phaseOf(agent, now));
}

export function idleSince({ activity, record }: ObservedAgent): number {
  return Math.max(activity?.since ?? 0, record.seenAt ?? 0);
}

/** Why the agent may have no session at all. A broken file says nothing, since its values are partly defaults. */
export function whyBarred({ project, name, config, record }: ObservedAgent): string | undefined {
  if (record.movedTo !== undefined) return `its project has moved to ${record.movedTo}`;
  if (!project) return 'its project is gone';
  if (project.held !== undefined || project.orphaned) return undefined;
  if (project.status === 'archived') return 'its project is archived';
  if (!config) return taskOfAgent(name) === undefined ? 'it is no longer in the roster' : 'its task is over';
  return config.run === 'never' ? 'it has "run: never"' : undefined;
}

function isAlwaysOn({ project, config }: ObservedAgent, fleet: Fleet): boolean {
  return (
    config?.run === 'always' &&
    !fleet.paused &&
    project?.driveMode === 'session' &&
    startsByItself(project, fleet.machine)
  );
}

export type Demand = 'attach' | 'wake' | 'message' | 'always';

/** Why the agent should be running, in the order of precedence. */
export function demandOf(agent: ObservedAgent, fleet: Fleet): Demand | undefined {
  const { record, message } = agent;
  if (whyBarred(agent) || record.suspended) return undefined;
  if (record.wake?.force) return 'attach';
  if (record.wake && agent.project?.driveMode !== 'batch') return 'wake';
  if (message?.state === 'pending') return 'message';
  return isAlwaysOn(agent, fleet) ? 'always' : undefined;
}

export type Wait = Pick<Hold, 'reason' | 'until'>;

export function causeOfMessage({ origin, charged }: Message): Omit<Cause, 'work'> {
  return { isForMessage: true, unattended: origin !== 'person', counts: origin === 'agent' && !charged };
}

/** The API refused its turn in this very process, and takes requests again. */
export function wasRefused({ message, pane, refusal }: RunningAgent): boolean {
  return !refusal && message !== undefined && !isUnderWay(message) && (message.cutAt ?? 0) > pane.label.startedAt;
}

/** What the agent would have Claude Code do next, for `admit`. */
export function causeOf(agent: ObservedAgent, fleet: Fleet): Cause | undefined {
  const { message, project } = agent;
  const pending = message?.state === 'pending' ? message : undefined;
  const forMessage = pending && causeOfMessage(pending);
  if (hasProcess(agent)) return forMessage && { work: 'turn', ...forMessage };
  const demand = demandOf(agent, fleet);
  if (demand === undefined) return undefined;
  if (demand !== 'message') return { work: 'session', unattended: demand === 'always' };
  // One that is always on starts whatever becomes of its message.
  if (isAlwaysOn(agent, fleet)) return { work: 'session', unattended: forMessage?.unattended };
  return { work: project?.driveMode === 'batch' ? 'batch' : 'session', ...forMessage };
}

/** Holds that only a person can end. The start is tried all the same, so that it fails and the agent shows what to do. */
const FAILS_THE_START: Hold['code'][] = ['untrusted', 'path_missing', 'no_account'];

/** What keeps the agent's next message from going in. */
export function messageWait(agent: ObservedAgent, { timings }: Pick<Fleet, 'timings'>, now: number): Wait | undefined {
  const {
    message,
    hold,
    project,
    record: { post },
  } = agent;
  if (message?.state !== 'pending') return undefined;
  if (post?.restsSince !== undefined && post.branch === undefined)
    return { reason: 'tasks with no repository run one at a time' };
  if (isRefusal(hold)) return hold;
  // Any longer wait comes of a clock that was set back.
  const debounceMs = message.origin === 'recovery' ? (project?.recovery.debounceMs ?? 0) : 0;
  const longest = message.obstacle ? backoffAfter(message.cuts ?? 1, timings.redeliverMs) : debounceMs;
  if (message.notBefore > now && message.notBefore <= now + longest)
    return { reason: message.obstacle ?? 'about to be asked to go on', until: message.notBefore };
  if (hold?.code === 'paused') return { reason: 'a message waits for "croft resume"' };
  return hold?.code === 'ceiling' ? hold : undefined;
}

/**
 * The chat that the agent must open, where that may not be its current one. A message that can go in comes first, in the
 * chat that it was sent to. One that is held does not keep a person from the chat that they have asked for.
 */
export function wantedChat(agent: ObservedAgent, fleet: Pick<Fleet, 'timings'>, now: number): string | undefined {
  const { message, record } = agent;
  return (message && !messageWait(agent, fleet, now) ? record.sentTo?.[message.id] : undefined) ?? record.wake?.chat;
}

/** What keeps a wanted agent from starting, the cap aside. */
export function startWait(agent: ObservedAgent, fleet: Fleet, now: number): Wait | undefined {
  const { record, hold } = agent;
  if (hold && !FAILS_THE_START.includes(hold.code))
    return (hold.code === 'paused' && messageWait(agent, fleet, now)) || hold;
  const moved = fleet.agents.find((other) => other.record.movedTo === agent.key && other.name === agent.name);
  if (moved) return { reason: `it is still at work as ${moved.id}, from before the move` };
  const backoff = backoffAfter(record.failures ?? 1, fleet.timings.backoffMs);
  if (record.failure && record.failure.at <= now && now < record.failure.at + backoff) {
    return { reason: record.failure.reason, until: record.failure.at + backoff };
  }
  return demandOf(agent, fleet) === 'message' && !isAlwaysOn(agent, fleet) ? messageWait(agent, fleet, now) : undefined;
}

/** Whether idle time or the cap may suspend it. */
export function isExpendable(agent: RunningAgent, fleet: Fleet, now: number): boolean {
  const { pane, signals, record, message, project } = agent;
  const hasWork = record.wake !== undefined || (message !== undefined && !messageWait(agent, fleet, now));
  const isKept = pane.attached || signals.hasTimers || isAlwaysOn(agent, fleet) || project?.held !== undefined;
  return phaseOf(agent, now) === 'idle' && !hasWork && !isKept && !agent.fault;
}

/** When a task's agent is stopped, so that the commands that outlast its last words end, and its work can be checked. */
export function backgroundEndsAt(agent: RunningAgent, { timings }: Pick<Fleet, 'timings'>, now: number): number {
  const { record, signals, message, pane, activity } = agent;
  const isLeftRunning = record.post && !message && !pane.attached && phaseOf(agent, now) === 'background';
  return isLeftRunning ? (signals.end?.at ?? activity?.since ?? now) + timings.backgroundMs : Infinity;
}

/** Its task needs nothing of it, and no person has woken it since. */
export function isResting({ record: { post, seenAt = 0 }, signals }: ObservedAgent): boolean {
  return post?.restsSince !== undefined && post.restsSince > Math.max(seenAt, signals.prompt?.at ?? 0);
}

const isLimited = ({ signals: { end }, record }: RunningAgent): boolean =>
  end?.refusal?.kind === 'limit' && end.at === record.cutAt;

/** That menu hides a draft and blocks the next message. A person who is attached can answer it. */
export const isInLimitMenu = (agent: RunningAgent): boolean =>
  isLimited(agent) && !agent.pane.attached && showsLimitMenu(agent.screen ?? '');

/** Whether Claude Code may start a turn by itself when a usage limit ends, which was cancelled or would repeat Croft's retry. */
export function waitsInVain(agent: RunningAgent, now: number): boolean {
  const { record, message, pane, refusal } = agent;
  if (!isLimited(agent) || record.calledOffAt === record.cutAt || phaseOf(agent, now) !== 'idle') return false;
  const isCancelled = message?.cutAt === undefined;
  return isCancelled || (!refusal && !pane.attached);
}
