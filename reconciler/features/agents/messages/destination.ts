/**
 * A message goes into the chat that it was sent to. That is the agent's current chat until a person asks for another, so
 * only then is it written down. It is kept in the agent's record, where one write can hold both it and the request for the other chat.
 */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Croft } from '../../../croft.ts';
import { chatFile, readChatIndex } from '../../chats/index.ts';
import type { NamedAgent } from '../address.ts';
import type { ObservedAgent } from '../fleet.ts';
import { type AgentRecord, openChatOf, updateRecord } from '../records.ts';
import { addMessage, type Draft, listOpen } from './inbox.ts';

type SentTo = AgentRecord['sentTo'];

const fromEntries = (entries: [string, string][]): SentTo =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined;

/** The chat that the agent is about to leave. Undefined where its waiting messages had better leave with it. */
function chatToLeave({ name, project }: NamedAgent, record: AgentRecord, isForNewChat: boolean): string | undefined {
  // A new chat is the way out of one in which the agent fails to start.
  if (isForNewChat && record.failure && !record.failure.needsTrust) return undefined;
  const index = readChatIndex(project.dir);
  const chat = record.wake?.chat ?? openChatOf(record, index.current[name]) ?? record.chat;
  // With no chat yet, they were sent to a new one.
  if (chat === undefined) return isForNewChat ? undefined : randomUUID();
  const isLost = (chat in index.chats || chat === record.chat) && !existsSync(chatFile(project, chat));
  return isLost ? undefined : chat;
}

/** The record's `sentTo` once a person has asked for another chat. Messages that have been closed drop out of it. */
export function sentToOnLeaving(croft: Croft, agent: NamedAgent, record: AgentRecord, isForNewChat: boolean): SentTo {
  const open = listOpen(croft.stateDir).filter(({ to }) => to === agent.id);
  const left = open.length === 0 ? undefined : chatToLeave(agent, record, isForNewChat);
  return fromEntries(
    open.flatMap(({ id }): [string, string][] => {
      const earlier = record.sentTo?.[id];
      const isWayOut = isForNewChat && left === undefined;
      const chat = isWayOut ? undefined : (earlier ?? left);
      return chat === undefined ? [] : [[id, chat]];
    }),
  );
}

/** The record's `sentTo` with each chat changed. Where `change` gives none, the message goes into the current chat. */
export function withChats({ sentTo = {} }: AgentRecord, change: (chat: string) => string | undefined): SentTo {
  return fromEntries(
    Object.entries(sentTo).flatMap(([id, chat]): [string, string][] => {
      const changed = change(chat);
      return changed === undefined ? [] : [[id, changed]];
    }),
  );
}

/** Whether the agent is going to open this chat, for a message or because it was asked to. */
export function isHeadingFor({ stateDir }: Croft, { wake, sentTo }: AgentRecord, chat: string): boolean {
  return wake?.chat === chat || (sentTo !== undefined && listOpen(stateDir).some(({ id }) => sentTo[id] === chat));
}

/** Asks an agent to go on with a turn that was cut short, in the chat of that turn even if it is about to leave that. */
export async function addRecoveryMessage(
  { stateDir }: Croft,
  { id: to, chat }: ObservedAgent,
  draft: Omit<Draft, 'to' | 'origin'>,
): Promise<void> {
  const { id } = await addMessage(stateDir, { ...draft, to, origin: 'recovery' });
  if (chat === undefined) return;
  await updateRecord(stateDir, to, ({ wake, sentTo }) =>
    wake?.chat === undefined ? {} : { sentTo: { ...sentTo, [id]: chat } },
  );
}
