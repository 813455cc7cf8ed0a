import { startsByItself } from '../../../schema/project.ts';
import type { Step } from '../../loop/controller.ts';
import { isConfined } from '../runs/index.ts';
import { type Fleet, hasProcess, type ObservedAgent, type RunningAgent } from './fleet.ts';
import { assignmentOf } from './process.ts';
import { isVacant } from './records.ts';
import {
  backgroundEndsAt,
  isAnswered,
  isExpendable,
  isInLimitMenu,
  isListening,
  messageWait,
  phaseOf,
  waitsInVain,
  wantedChat,
  wasRefused,
  whyBarred,
} from './rules.ts';
import { fileChat, relink } from './steps/chats.ts';
import { confirm, deliver } from './steps/deliver.ts';
import { eraseStep } from './steps/erase.ts';
import { noteExit } from './steps/exit.ts';
import { finish } from './steps/finish.ts';
import { callOff, closeMenu, noteRefusal } from './steps/refusal.ts';
import { adopt } from './steps/start.ts';
import { restart, retire, suspendStep } from './steps/stop.ts';

/** What has happened and is not yet written down. It comes first, because a start or a stop would erase the traces. */
function planRecord(agent: ObservedAgent, now: number): Step | undefined {
  const { message, signals, record } = agent;
  const isPending = message?.state === 'pending';
  if (isPending && agent.hasTaken) return confirm(agent, message);
  const { end } = signals;
  if (end?.refusal && end.at !== record.cutAt && !agent.pane?.label.batch)
    return noteRefusal(agent, end.refusal, end.at);
  if (!hasProcess(agent))
    return record.running ? noteExit(agent) : message && !isPending ? finish(agent, message) : undefined;
  if (!message || isPending || agent.pane.label.batch) return undefined;
  return signals.end || isListening(agent, now) ? finish(agent, message) : undefined;
}

function isInWrongChat(agent: RunningAgent, fleet: Fleet, now: number): boolean {
  const wanted = wantedChat(agent, fleet, now);
  return wanted !== undefined && wanted !== agent.chat;
}

function planStop(agent: RunningAgent, fleet: Fleet, now: number): Step | undefined {
  const { project, record } = agent;
  const phase = phaseOf(agent, now);
  const isAtRest = phase === 'idle' || phase === 'blocked';
  const renamed = fleet.agents.find(({ key, name }) => key === record.movedTo && name === agent.name);
  if ((renamed ?? agent).record.suspended) return suspendStep(agent, 'you asked for it');
  if (isInWrongChat(agent, fleet, now) && isAtRest) {
    if (record.wake) return suspendStep(agent, 'another chat was asked for');
    if (!agent.hasDraft) return suspendStep(agent, 'a message was sent to another chat');
  }
  if (now >= backgroundEndsAt(agent, fleet, now))
    return suspendStep(agent, 'its task is done but for a background command');
  if (isAnswered(agent)) return restart(agent, 'its start-up question has been answered');
  if (agent.missesTurns && isAtRest && !agent.hasDraft)
    return restart(agent, 'its chat has gone on on another machine');
  // Such a process may show a menu, hold an old login, or be set to go on by itself a second time.
  if (wasRefused(agent) && ['idle', 'asking'].includes(phase) && !agent.pane.attached && !agent.hasDraft)
    return restart(agent, 'the API takes requests again');
  // In the middle of a rebase the files are not what anybody wants.
  if (fleet.repoHold || project?.held !== undefined) return undefined;

  const afterEdit = (step: Step): Step => ({ ...step, debounceProject: agent.key });
  const barred = whyBarred(agent);
  // Only archiving cuts a turn short: the rest can be a slip of the hand, a `mv`, or an old branch.
  // And a confined agent can do nothing more once the folders of its policy have moved.
  const isShutOut =
    agent.movedTo &&
    isConfined({ project: agent.movedTo, role: assignmentOf(agent.movedTo, agent.name, agent.record).role });
  const mayStop = phase !== 'working' || project?.status === 'archived' || isShutOut;
  if (barred) return mayStop ? afterEdit(suspendStep(agent, barred)) : undefined;
  if (!project || project.orphaned)
    return isAtRest ? afterEdit(suspendStep(agent, 'its project.yaml is missing')) : undefined;
  if (agent.pane.label.always && !startsByItself(project, fleet.machine) && isExpendable(agent, fleet, now)) {
    return afterEdit(suspendStep(agent, 'its host or status no longer has it run here'));
  }
  if (agent.outdated && isAtRest && !agent.hasDraft && !agent.awaitsClone) {
    return afterEdit(restart(agent, 'its settings have changed'));
  }
  return undefined;
}

function planRunning(agent: RunningAgent, fleet: Fleet, now: number): Step | undefined {
  const { record, message } = agent;
  if (isInLimitMenu(agent) && !record.suspended) return closeMenu(agent);
  if (waitsInVain(agent, now) && !record.suspended) return callOff(agent);
  const stop = planStop(agent, fleet, now);
  if (stop) return stop;
  if (isInWrongChat(agent, fleet, now)) return undefined;
  const isWakeMet = record.wake !== undefined && (record.wake.chat ?? agent.chat) === agent.chat;
  if (!record.running || (isWakeMet && !agent.pane.label.batch && phaseOf(agent, now) !== 'leaving'))
    return adopt(agent);
  const isDue =
    message?.state === 'pending' && agent.pluginMessage?.state !== 'held' && !messageWait(agent, fleet, now);
  return isDue && isListening(agent, now) ? deliver(agent, message) : undefined;
}

function planRetirement(agent: ObservedAgent, fleet: Fleet): Step | undefined {
  const barred = whyBarred(agent);
  const { pane, message, record, project, config } = agent;
  if (project && isVacant(record) && !pane) return undefined;
  // The record of a project that has gone is kept, in case it comes back.
  const hasLeftovers = pane || message || record.wake || record.failure || record.movedTo || (project && !config);
  return barred && hasLeftovers && !fleet.repoHold
    ? { ...retire(agent, barred), debounceProject: agent.key }
    : undefined;
}

/** The next thing to do for one agent. Starts and idle suspensions are planned over the whole fleet instead. */
export function planAgent(agent: ObservedAgent, fleet: Fleet, now: number): Step | undefined {
  if (agent.record.erasing !== undefined) return eraseStep(agent);
  if (agent.fault)
    return hasProcess(agent) && agent.record.suspended ? suspendStep(agent, 'you asked for it') : undefined;
  return planRecord(agent, now) ?? (hasProcess(agent) ? planRunning(agent, fleet, now) : planRetirement(agent, fleet));
}

/** Keeps `.chats/` in step with a running agent, whatever else happens to it. */
export function planChats(agent: ObservedAgent): Step[] {
  if (!hasProcess(agent) || agent.record.erasing !== undefined) return [];
  if (agent.relinkTo) return [relink(agent, agent.relinkTo)];
  return agent.unfiled ? [fileChat(agent)] : [];
}
