/** Each of these writes down what a person wants. Only the reconciler starts or stops a process. */
import { randomUUID } from 'node:crypto';
import { CroftError } from '../../../schema/error.ts';
import { agentId, parseAgentId, slugOf, taskOfAgent } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { isRunning, type Session } from '../../../schema/session.ts';
import { grantTrust } from '../../adapters/claude/index.ts';
import { findTranscript } from '../../adapters/engine/chat-files.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { completeId, readChatIndex } from '../chats/index.ts';
import { anchorFolder } from '../moves/index.ts';
import { accountHold, HoldError, projectHold, refuseIf } from '../runs/index.ts';
import type { NamedAgent } from './address.ts';
import { isHeadingFor, sentToOnLeaving } from './messages/destination.ts';
import { type AgentRecord, listRecordIds, openChatOf, readRecord, updateRecord } from './records.ts';

export interface WakeOptions {
  /** Begin a new chat. The old one stays in `.chats/`. */
  fresh?: boolean;
  /** Go on with this chat instead of the current one. */
  chat?: string;
  /** A person is attaching, which may exceed the cap. */
  force?: boolean;
}

/** Throws if the agent neither runs nor may be started. */
export function requireReachable(croft: Croft, { id, name, project }: NamedAgent): void {
  const hold = projectHold(project);
  if (hold?.code === 'broken' && readRecord(croft.stateDir, id).running) return;
  if (hold) throw new HoldError(hold, hold.code === 'broken' ? `${id} cannot start: ${hold.reason}` : hold.reason);
  if (project.agents[name]?.run === 'never') {
    throw new CroftError('conflict', `${id} has "run: never"`, 'Change that in its project.yaml first.');
  }
}

function requireFreeChat(croft: Croft, { name, project }: NamedAgent, given: string): string {
  const chat = completeId(croft, project.key, given);
  const slug = slugOf(project.key);
  if (!findTranscript(chatsDir(project), chat)) {
    throw new CroftError('not_found', `${slug} has no chat "${chat}"`, `"croft chats ${slug}" lists them.`);
  }
  // Two processes on one transcript each miss the other's turns.
  const { current } = readChatIndex(project.dir);
  const agents = [...Object.keys(project.agents), ...Object.keys(current).filter(taskOfAgent)];
  const others = agents.filter((other) => other !== name);
  const recordOf = (other: string): AgentRecord => readRecord(croft.stateDir, agentId(project.key, other));
  const owner = others.find((other) => openChatOf(recordOf(other), current[other]) === chat);
  if (owner !== undefined) {
    throw new CroftError(
      'conflict',
      `That is the current chat of ${slug}/${owner}`,
      `Free it with "croft wake ${slug}/${owner} --new".`,
    );
  }
  const next = others.find((other) => isHeadingFor(croft, recordOf(other), chat));
  if (next !== undefined)
    throw new CroftError(
      'conflict',
      `${slug}/${next} is about to go on with that chat`,
      `See "croft inbox ${slug}/${next}".`,
    );
  return chat;
}

export async function wake(croft: Croft, agent: NamedAgent, options: WakeOptions = {}): Promise<void> {
  requireReachable(croft, agent);
  const chat =
    options.chat === undefined
      ? options.fresh
        ? randomUUID()
        : undefined
      : requireFreeChat(croft, agent, options.chat);
  const at = croft.now();
  await updateRecord(croft.stateDir, agent.id, (record) => ({
    wake: { at, force: options.force, chat: chat ?? record.wake?.chat },
    sentTo: chat === undefined ? record.sentTo : sentToOnLeaving(croft, agent, record, options.chat === undefined),
    seenAt: at,
    suspended: undefined,
    failure: undefined,
  }));
  croft.nudge(agent.project.key);
}

/** The chat that it has open, or will open at its next start. It may not have a transcript yet. */
export function currentChat(
  { stateDir }: Croft,
  { id, name, project }: NamedAgent,
  session: Session | undefined,
): string | undefined {
  if (session?.chat && isRunning(session)) return session.chat;
  return readRecord(stateDir, id).wake?.chat ?? readChatIndex(project.dir).current[name];
}

/** It lasts until the next wake or message, against `run: always` too. */
export async function suspend(croft: Croft, { id, project }: NamedAgent, { isForMove = false } = {}): Promise<void> {
  anchorFolder(project);
  await updateRecord(croft.stateDir, id, (record) => ({
    suspended: true,
    isForMove: (isForMove && (!record.suspended || record.isForMove)) || undefined,
    wake: undefined,
    failure: undefined,
    failures: undefined,
  }));
  croft.nudge(project.key);
}

/** Lets one that a move has suspended start by itself again, as `run: always` does. */
export async function resumeAfterMove(croft: Croft, { id, project }: NamedAgent): Promise<void> {
  if (readRecord(croft.stateDir, id).isForMove)
    await updateRecord(croft.stateDir, id, { suspended: undefined, isForMove: undefined });
  croft.nudge(project.key);
}

/** A person has read what the agent last said, so `croft next` passes it by. */
export async function markSeen(croft: Croft, { id, project }: NamedAgent): Promise<void> {
  await updateRecord(croft.stateDir, id, { seenAt: croft.now() });
  croft.nudge(project.key);
}

/** A start that failed for want of something need not sit out its backoff once the person has given that. */
export async function endBackoffs(
  croft: Croft,
  keys: string[],
  isMended: (failure: NonNullable<AgentRecord['failure']>) => boolean,
): Promise<void> {
  for (const id of listRecordIds(croft.stateDir).filter((each) => keys.some((key) => parseAgentId(each)?.key === key)))
    await updateRecord(croft.stateDir, id, ({ failure }) =>
      failure && isMended(failure) ? { failure: undefined } : {},
    );
  for (const key of keys) croft.nudge(key);
}

/** Tells Claude Code that the person trusts these projects' folders, and returns them. Worktrees follow their checkout. */
export async function trust(croft: Croft, projects: Project[]): Promise<string[]> {
  const dirsOf = (some: Project[]): string[] => [...new Set(some.flatMap(({ dir, workingDir }) => [dir, workingDir]))];
  const mapped = projects.filter((project) => !accountHold(croft, project));
  if (mapped.length === 0 && projects[0]) refuseIf(accountHold(croft, projects[0]), projects[0]);
  for (const account of new Set(mapped.map((project) => project.account)))
    await grantTrust(croft.claude({ account }), dirsOf(mapped.filter((project) => project.account === account)));
  await endBackoffs(
    croft,
    projects.map(({ key }) => key),
    ({ needsTrust = false }) => needsTrust,
  );
  return dirsOf(mapped);
}
