import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { findTranscript, type TranscriptFile } from '../../adapters/engine/chat-files.ts';
import type { ChatReader, ChatSummary, MessagePage } from '../../adapters/engine/chats.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type ChatIndex, readChatIndex, triggerOf } from './chat-index.ts';

export interface Chat extends Omit<ChatSummary, 'cwd'> {
  id: string;
  /** Null for a trigger's chat, and for one that Croft did not start. */
  agent: string | null;
  /** `human`, `agent`, `import` or `trigger:<name>`. */
  origin: string;
  trigger?: string;
  updated: string;
  size: number;
  archived: boolean;
  /** Its agent resumes this chat when it wakes. */
  current: boolean;
}

async function describeChat(reader: ChatReader, index: ChatIndex, transcript: TranscriptFile): Promise<Chat> {
  const { id, size, modified } = transcript;
  const entry = index.chats[id] ?? {};
  // One transcript that cannot be opened must not hide the others.
  const { title, updated, started, engine, model, tokens } = await reader
    .summarize(transcript)
    .catch((error: NodeJS.ErrnoException): ChatSummary => ({ title: `Cannot be read (${error.code})` }));
  return {
    id,
    agent: entry.agent ?? null,
    origin: entry.origin ?? 'human',
    trigger: triggerOf(entry),
    title: title || 'Untitled',
    updated: new Date(updated ?? modified).toISOString(),
    started,
    engine,
    model,
    tokens,
    size,
    archived: entry.archived ?? false,
    current: Object.values(index.current).includes(id),
  };
}

/** Newest first. Only the two ends of each transcript are read. */
export async function listChats(croft: Croft, key: string, only?: Set<string>): Promise<Chat[]> {
  const project = croft.tree.get(key) ?? croft.tree.require(key);
  const transcripts = croft.chats.list(chatsDir(project)).filter(({ id }) => only?.has(id) ?? true);
  if (transcripts.length === 0) return [];
  const index = readChatIndex(project.dir);
  const chats: Chat[] = [];
  for (const transcript of transcripts) chats.push(await describeChat(croft.chats, index, transcript));
  return chats.sort((a, b) => b.updated.localeCompare(a.updated) || a.id.localeCompare(b.id));
}

export function requireTranscript(project: Project, id: string): TranscriptFile {
  const transcript = findTranscript(chatsDir(project), id);
  if (transcript) return transcript;
  const slug = slugOf(project.key);
  throw new CroftError('not_found', `There is no chat "${id}" in ${slug}`, `"croft chats ${slug}" lists them.`);
}

export interface ChatPage extends MessagePage {
  chat: Chat;
}

/** One page of a chat: the newest, or the one before a cursor that an earlier page gave. */
export async function readChat(
  croft: Croft,
  key: string,
  id: string,
  { before }: { before?: number } = {},
): Promise<ChatPage> {
  if (before !== undefined && !(Number.isSafeInteger(before) && before >= 0)) {
    throw new CroftError('invalid', '"before" is not a place in the chat', 'Pass the value that the newer page gave.');
  }
  const project = croft.tree.require(key);
  const transcript = requireTranscript(project, id);
  const chat = await describeChat(croft.chats, readChatIndex(project.dir), transcript);
  return { chat, ...(await croft.chats.readPage(transcript.file, before)) };
}

/** The whole id of the chat that starts so, if there is one. */
export function completeId(croft: Croft, key: string, start: string): string {
  const ids = croft.chats.list(chatsDir(croft.tree.require(key))).map(({ id }) => id);
  const matches = ids.includes(start) ? [start] : ids.filter((id) => id.startsWith(start));
  if (matches.length <= 1) return matches[0] ?? start;
  throw new CroftError('invalid', `${matches.length} chats start with "${start}"`, 'Give more of the id.');
}
