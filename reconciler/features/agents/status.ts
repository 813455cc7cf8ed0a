import { slugOf, spokenId, taskOfAgent } from '../../../schema/names.ts';
import { gistOf } from '../../../schema/request.ts';
import type { Session } from '../../../schema/session.ts';
import { oneLine } from '../../../schema/words.ts';
import { describeUnknown } from '../../adapters/claude/index.ts';
import { trustAdvice } from '../runs/index.ts';
import { type Fleet, hasProcess, type ObservedAgent, type RunningAgent } from './fleet.ts';
import {
  demandOf,
  idleSince,
  isExpendable,
  isListening,
  isRequestInFlux,
  messageWait,
  phaseOf,
  startWait,
} from './rules.ts';

type AgentStatus = Pick<Session, 'status'> &
  Partial<Pick<Session, 'reason' | 'since' | 'screen' | 'needsTrust' | 'unseen' | 'limitedUntil' | 'requests'>>;

const GIST_LENGTH = 200;

export const INTERRUPTED = 'It died in the middle of a turn';

function blockedStatus({ key, id, question, pane, screen }: RunningAgent): AgentStatus {
  const reasons = {
    trust: `Its folder is not trusted yet. ${trustAdvice(key)}`,
    onboarding: `Claude Code has not been set up yet. Run "croft attach ${id}" to answer its questions.`,
    other: `Claude Code is asking something before it starts. Run "croft attach ${id}".`,
  };
  return {
    status: 'waiting',
    reason: reasons[question ?? 'other'],
    since: pane.label.startedAt,
    screen,
    needsTrust: question === 'trust',
  };
}

function restingStatus(agent: RunningAgent, fleet: Fleet, now: number): AgentStatus {
  const { signals, record, activity } = agent;
  const { end, prompt } = signals;
  if (end?.failed && !(end.refusal && agent.message)) return { status: 'failed', reason: end.text, since: end.at };
  const reason =
    messageWait(agent, fleet, now)?.reason ??
    (activity?.phase === 'background' ? 'a background command is running' : undefined) ??
    (record.interruptedAt && !prompt ? `${INTERRUPTED}, and was started again` : undefined) ??
    (agent.pane.label.repaired ? 'part of its chat was lost, and it goes on from what is left' : undefined);
  // A task tells of its own outcome.
  const unseen = end !== undefined && !record.post && end.at > (record.seenAt ?? 0) && !agent.pane.attached;
  return { status: prompt ? 'idle' : 'ready', reason, since: idleSince(agent), unseen };
}

function whileWorking({ activity, tries = 0 }: RunningAgent): string | undefined {
  if (activity?.unknownStatus !== undefined) return describeUnknown(activity.unknownStatus).cause;
  return tries > 1 ? `the API has refused its request, and Claude Code is on attempt ${tries}` : undefined;
}

/** Only an expired login needs a person. */
function refusedStatus(agent: ObservedAgent, now: number): AgentStatus | undefined {
  const { refusal, message, signals, record } = agent;
  const cut = signals.end?.refusal;
  // Between the turn's end and the note of it.
  if (cut && signals.end?.at !== record.cutAt && hasProcess(agent)) return { status: 'active', reason: cut.text };
  if (!refusal || message?.state !== 'pending' || record.suspended) return undefined;
  if (hasProcess(agent) && !cut && !isListening(agent, now)) return undefined;
  if (refusal.code === 'logged_out') return { status: 'failed', reason: `${refusal.reason}. ${refusal.hint}` };
  return { status: 'queued', reason: refusal.reason, limitedUntil: refusal.until };
}

function askingStatus(agent: RunningAgent, now: number): AgentStatus {
  const { activity, signals, asking, screen } = agent;
  const [first] = asking?.open ?? [];
  if (!first && isRequestInFlux(agent, now)) return { status: 'active', since: signals.prompt?.at };
  const what = activity?.request ?? (first ? 'permission prompt' : 'a dialog is open');
  const reason = [what, first?.tool ?? (signals.end ? undefined : signals.asking)].filter(Boolean).join(': ');
  const requests =
    first && asking?.open.map((request) => ({ id: request.id, gist: oneLine(gistOf(request), GIST_LENGTH) }));
  return { status: 'waiting', reason, since: first?.since ?? activity?.since, screen, requests };
}

function runningStatus(agent: RunningAgent, fleet: Fleet, now: number): AgentStatus {
  const { signals, pane } = agent;
  switch (phaseOf(agent, now)) {
    case 'starting':
      return { status: pane.label.resumed ? 'resuming' : 'spawning', since: pane.label.startedAt };
    case 'blocked':
      return blockedStatus(agent);
    case 'working':
      return {
        status: 'active',
        reason: whileWorking(agent),
        since: signals.prompt?.at,
      };
    case 'asking':
      return askingStatus(agent, now);
    default:
      return restingStatus(agent, fleet, now);
  }
}

function hasRoom(fleet: Fleet, now: number): boolean {
  const running = fleet.agents.filter(hasProcess);
  return running.length < fleet.settings.maxRunning || running.some((agent) => isExpendable(agent, fleet, now));
}

export function statusOfAgent(agent: ObservedAgent, fleet: Fleet, now: number): AgentStatus {
  const { record, pane } = agent;
  if (agent.fault) return { status: 'failed', reason: agent.fault };
  const refused = refusedStatus(agent, now);
  if (refused) return refused;
  if (hasProcess(agent)) return runningStatus(agent, fleet, now);
  if (record.failure) {
    const { at, ...failure } = record.failure;
    return { status: 'failed', ...failure, since: at };
  }
  const demand = demandOf(agent, fleet);
  if (!demand) return { status: pane ? 'suspended' : 'stopped' };
  const wait = startWait(agent, fleet, now);
  if (wait) return { status: 'queued', reason: wait.reason };
  if (demand === 'attach' || hasRoom(fleet, now)) return { status: record.chat ? 'resuming' : 'spawning' };
  return { status: 'queued', reason: `all ${fleet.settings.maxRunning} places of maxRunning are in use` };
}

export function sessionOf(agent: ObservedAgent, fleet: Fleet, now: number): Session {
  const { reason = null, ...shown } = statusOfAgent(agent, fleet, now);
  return {
    session_id: agent.id,
    project: slugOf(agent.key),
    voice: agent.name,
    task: taskOfAgent(agent.name),
    address: taskOfAgent(agent.name) && spokenId(agent.id, agent.project),
    ...shown,
    reason,
    chat: agent.chat ?? agent.record.chat ?? null,
    pid: hasProcess(agent) ? agent.pane.pid : null,
    pending: agent.openMessages - (agent.message?.state === 'delivered' || agent.hasTaken ? 1 : 0),
  };
}
