/** What the page of a chat and that of an agent show. */
import { CroftError } from '../../../schema/error.ts';
import { slugOf, taskOfAgent } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { Session } from '../../../schema/session.ts';
import { findTranscript } from '../../adapters/engine/chat-files.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { currentChat, findAgent, type ListedMessage, listMessages } from '../../features/agents/index.ts';
import { listChats } from '../../features/chats/index.ts';
import { findPeer, hasMachines } from '../../features/machines/index.ts';
import { withOtherMessages, withOtherSessions } from '../../features/peers/index.ts';
import { listTasks } from '../../features/tasks/index.ts';
import { readCountedChat } from '../../features/usage/index.ts';
import type { Services } from '../services.ts';
import { loadSaid, type Said } from './elsewhere.ts';

/** Where a person works with an agent. */
export interface Desk {
  id: string;
  name: string;
  /** Those to it that wait or have failed. */
  messages: ListedMessage[];
}

export interface Conversation {
  /** Absent until something has been said. */
  said?: Said;
  /** Only under the end of an agent's current chat. */
  desk?: Desk;
}

const sessionsOf = async ({ croft, sessions }: Services, { key }: Project): Promise<Session[]> =>
  withOtherSessions(croft, await sessions.list(key), key);

const isElsewhere = (croft: Croft, { machine }: Session): boolean => findPeer(croft, machine) !== undefined;

function chatOf(croft: Croft, project: Project, session: Session): string | undefined {
  if (isElsewhere(croft, session)) return session.chat ?? undefined;
  return currentChat(croft, { id: session.session_id, name: session.voice, project }, session);
}

async function loadSession({ croft, sessions }: Services, project: Project, session: Session): Promise<Conversation> {
  const { session_id: id, voice: name, machine } = session;
  const chat = chatOf(croft, project, session);
  const messages = withOtherMessages(croft, await listMessages(croft, sessions)).filter(({ to }) => to === id);
  const unlessUnbegun = (error: unknown): undefined => {
    if (!(error instanceof CroftError) || error.code !== 'not_found') throw error;
    return undefined;
  };
  const said = chat === undefined ? undefined : await loadSaid(croft, machine, project, chat).catch(unlessUnbegun);
  return { said, desk: { id, name, messages } };
}

export async function loadAgent(services: Services, project: Project, given: string): Promise<Conversation> {
  const { croft } = services;
  const sessions = await sessionsOf(services, project);
  const named = (name: string): Session | undefined => sessions.find(({ voice }) => voice === name);
  // A task's agent goes when the task ends, perhaps while somebody reads its page.
  const hasEnded = taskOfAgent(given) !== undefined && !named(given);
  const last = hasEnded ? (await listChats(croft, project.key)).find(({ agent }) => agent === given) : undefined;
  if (last) return { said: await readCountedChat(croft, project.key, last.id, {}) };
  const session = named(given) ?? named(findAgent(croft, `${slugOf(project.key)}/${given}`).name);
  return session ? loadSession(services, project, session) : {};
}

export async function loadChat(
  services: Services,
  project: Project,
  id: string,
  before?: number,
): Promise<Conversation> {
  const { croft } = services;
  const owner = (await sessionsOf(services, project)).find((session) => chatOf(croft, project, session) === id);
  if (owner && before === undefined) return loadSession(services, project, owner);
  // A chat that is not backed up is only where it was had.
  const isMissing = hasMachines(croft) && !findTranscript(chatsDir(project), id);
  const task = isMissing
    ? (await listTasks(croft, services.engine, project.key)).find(({ chat }) => chat === id)
    : undefined;
  return { said: await loadSaid(croft, owner?.machine ?? task?.machine ?? undefined, project, id, before) };
}
