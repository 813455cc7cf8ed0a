import { existsSync, statSync } from 'node:fs';
import { messageOf } from '../../../schema/error.ts';
import { agentId, parseAgentId } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import {
  countTries,
  hasStash,
  openQuestion,
  readInputBox,
  readPluginMessage,
  readSignals,
  transcriptFolder,
} from '../../adapters/claude/index.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { oncePerObject } from '../../adapters/state/cache.ts';
import { readScreen } from '../../adapters/tmux/keys.ts';
import { lastLines, listPanes, type Pane } from '../../adapters/tmux/panes.ts';
import type { Croft } from '../../croft.ts';
import { chatFile, type ChatIndex, isBehind, readChatIndex } from '../chats/index.ts';
import { isPaused } from '../machines/index.ts';
import { admit, fingerprintOf, limitHold } from '../runs/index.ts';
import { observeAsking } from './asking.ts';
import { type Fleet, hasProcess, type ObservedAgent, type RunningAgent } from './fleet.ts';
import { hasArrived } from './messages/arrival.ts';
import { type Address, isUnderWay, listOpen, type Message, readOpen } from './messages/inbox.ts';
import { activityOf, assignmentOf, configOf, homeOf, runOptionsOf, transcriptOf } from './process.ts';
import { listRecordIds, readRecord, runDir } from './records.ts';
import { causeOf, causeOfMessage, mayBeAsking, wasRefused } from './rules.ts';

const COPY_INTERVAL_MS = 4000;
const USUAL_ANSWER_MS = 1500;
const SCREEN_LINES = 24;

const listAlwaysIds = oncePerObject((projects: Project[]) =>
  projects.flatMap(({ key, agents }) =>
    Object.keys(agents).flatMap((name) => (agents[name]?.run === 'always' ? [agentId(key, name)] : [])),
  ),
);

async function isUnfiled(
  croft: Croft,
  agent: RunningAgent,
  project: Project,
  chat: string,
  index: ChatIndex,
): Promise<boolean> {
  if (index.current[agent.name] !== chat) return true;
  const transcript = transcriptOf(croft, project, agent.pane.label, chat);
  if (transcript === undefined) return false;
  if (agent.record.chat !== chat || index.chats[chat]?.agent === undefined) return true;
  const copy = chatFile(project, chat);
  const copiedAt = statSync(copy, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isDue = agent.activity?.phase !== 'working' || croft.now() - copiedAt > COPY_INTERVAL_MS;
  return transcript !== copy && isDue && isBehind(croft.chats, copy, transcript);
}

function isLinkBroken(croft: Croft, { label }: Pane): boolean {
  return label.linked && label.engine === undefined && !existsSync(transcriptFolder(homeOf(croft, label), label.cwd));
}

async function observeProcess(croft: Croft, agent: RunningAgent): Promise<void> {
  const { pane, project, config, signals } = agent;
  agent.activity = activityOf(croft, pane, signals.chat);
  agent.chat = agent.activity?.chat ?? agent.chat ?? pane.label.chat;
  if (isLinkBroken(croft, pane)) agent.relinkTo = project ?? agent.movedTo;
  if (!agent.activity && pane.label.question) agent.question = openQuestion(croft.claude(project), pane.label.cwd);
  if (!project) return;
  // Writing in .chats/ sets other controllers to work, which a starting Claude Code should not have to compete with.
  const isUp = agent.activity?.phase !== undefined || signals.prompt !== undefined;
  if (isUp && agent.chat !== undefined) {
    const index = readChatIndex(project.dir);
    agent.unfiled = await isUnfiled(croft, agent, project, agent.chat, index);
    const transcript =
      agent.activity?.phase === 'working' ? transcriptOf(croft, project, pane.label, agent.chat) : undefined;
    if (transcript !== undefined && croft.now() - (agent.activity?.since ?? 0) > USUAL_ANSWER_MS)
      agent.tries = await countTries(transcript);
    agent.missesTurns = (index.chats[agent.chat]?.joinedAt ?? 0) > pane.label.startedAt;
  }
  if (!config) return;
  agent.outdated =
    pane.label.fingerprint !==
    fingerprintOf(croft, assignmentOf(project, agent.name, agent.record), runOptionsOf(croft, agent, config));
  const isSentElsewhere = agent.message !== undefined && agent.record.sentTo?.[agent.message.id] !== undefined;
  if (((agent.outdated || agent.missesTurns || isSentElsewhere) && pane.attached) || wasRefused(agent)) {
    const screen = await readScreen(croft.tmux, pane);
    agent.hasDraft = Boolean(readInputBox(screen)) || hasStash(screen);
  }
}

type Remembered = Pick<ObservedAgent, 'record' | 'fault'>;

function recall(croft: Croft, id: string): Remembered {
  try {
    return { record: readRecord(croft.stateDir, id) };
  } catch (error) {
    return { record: {}, fault: messageOf(error) };
  }
}

/** In order of arrival, but a person's message does not wait behind one that pause or the daily ceiling holds. */
async function chooseMessage(
  croft: Croft,
  { project, record }: ObservedAgent,
  inbox: Address[],
): Promise<Message | undefined> {
  const [first, ...rest] = inbox;
  const head = first && readOpen(croft.stateDir, first);
  if (!head || head.origin === 'person' || !project) return head;
  const later = rest.flatMap((address) => readOpen(croft.stateDir, address) ?? []);
  const underWay = [head, ...later].find(isUnderWay);
  if (underWay) return underWay;
  const isHeld = await admit(croft, project, { work: 'turn', engine: record.post?.engine, ...causeOfMessage(head) });
  return (isHeld && later.find(({ origin }) => origin === 'person')) || head;
}

async function observeAgent(croft: Croft, agent: ObservedAgent, inbox: Address[]): Promise<void> {
  if (agent.fault) return;
  agent.message = await chooseMessage(croft, agent, inbox);

  agent.awaitsClone = agent.project?.repoBacked && !existsSync(agent.project.workingDir);
  if (!hasProcess(agent) && !agent.record.running && !agent.message && !agent.pane?.label.batch) return;
  agent.signals = readSignals(runDir(croft.stateDir, agent.id));
  agent.chat = agent.signals.chat;
  agent.pluginMessage = agent.message && readPluginMessage(runDir(croft.stateDir, agent.id), agent.message.id);
  if (agent.record.post?.engine === undefined) agent.refusal = agent.project && limitHold(croft, agent.project);
  if (hasProcess(agent)) await observeProcess(croft, agent);
  agent.asking = await observeAsking(croft, agent);
  agent.hasTaken = agent.message && (await hasArrived(croft, agent, agent.message));
}

async function addScreens(croft: Croft, agents: ObservedAgent[]): Promise<void> {
  const asking = agents.filter(hasProcess).filter((agent) => mayBeAsking(agent, croft.now()));
  // A pane that has gone since it was listed fails the call, and the next look will not ask for it.
  const screens = await lastLines(
    croft.tmux,
    asking.map(({ pane }) => pane),
    SCREEN_LINES,
  ).catch(() => []);
  for (const [index, agent] of asking.entries()) agent.screen = screens[index];
}

/**
 * Every agent that runs, ran or should run, with a constant number of tmux calls. The rest are stopped and cost nothing.
 * With `focus`, an agent id, other agents that have never started are left out, and their projects are not read.
 */
export async function observeFleet(croft: Croft, focus?: string): Promise<Fleet> {
  // The inbox before the records: a person asks for another chat and then sends. A look that saw only the message would
  // deliver it to the old chat.
  const open = listOpen(croft.stateDir);
  // The records before the panes: a start makes the pane and then clears the wake. A look must not miss both.
  const records = new Map(listRecordIds(croft.stateDir).map((id) => [id, recall(croft, id)]));
  const panes = new Map((await listPanes(croft.tmux)).map((pane) => [pane.label.id, pane]));
  const wanted = focus === undefined ? listAlwaysIds(croft.tree.all()) : [focus];
  const agents: ObservedAgent[] = [];
  for (const id of new Set([...panes.keys(), ...records.keys(), ...open.map(({ to }) => to), ...wanted])) {
    const { key, agent: name } = parseAgentId(id) ?? {};
    if (key === undefined || name === undefined) continue;
    const record = records.get(id)?.record ?? {};
    const { movedTo } = record;
    const project = movedTo === undefined ? croft.tree.get(key) : undefined;
    const inbox = open.filter(({ to }) => to === id);
    const agent: ObservedAgent = {
      id,
      key,
      name,
      project,
      movedTo: movedTo === undefined ? undefined : croft.tree.get(movedTo),
      config: project && configOf(project, name, record),
      pane: panes.get(id),
      openMessages: inbox.length,
      record,
      ...records.get(id),
      signals: { hasTimers: false },
    };
    await observeAgent(croft, agent, inbox).catch((error) => (agent.fault = messageOf(error)));
    agents.push(agent);
  }
  await addScreens(croft, agents);
  const fleet: Fleet = {
    agents,
    settings: croft.tree.settings,
    timings: croft.timings,
    machine: croft.machine,
    paused: isPaused(croft),
    repoHold: await repoHold(croft.root, croft.env),
    notifies: Boolean(croft.env.CROFT_NOTIFY),
  };
  for (const agent of agents) {
    const cause = causeOf(agent, fleet);
    if (cause && agent.project)
      agent.hold = await admit(croft, agent.project, { ...cause, engine: agent.record.post?.engine });
  }
  return fleet;
}
