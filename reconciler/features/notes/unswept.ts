/** How far each chat has been swept. The offsets are in the chat index, so that they travel with the chats. */
import type { Project } from '../../../schema/project.ts';
import { listTranscripts } from '../../adapters/claude/index.ts';
import type { TranscriptFile } from '../../adapters/engine/chat-files.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type ChatEntry, type ObservedTurn, observeTurn, readChatIndex, updateChatIndex } from '../chats/index.ts';
import type { Pending } from './state.ts';

export interface Unswept extends ObservedTurn {
  transcript: TranscriptFile;
  /** The agent or trigger that the chat is with. */
  by: string;
  from: number;
  /** `from` reaches back to what was set aside. */
  backlog: boolean;
}

/** A transcript shorter than its offset has been replaced, and is new. */
const sweptOf = ({ swept = 0 }: ChatEntry, size: number): number => (swept > size ? 0 : swept);

/** The chats in which the model has done something since they were last swept, newest first. */
export async function findUnswept(croft: Croft, project: Project, { withBacklog = false } = {}): Promise<Unswept[]> {
  const transcripts = croft.chats.list(chatsDir(project));
  if (transcripts.length === 0) return [];
  const { chats } = readChatIndex(project.dir);
  const found: Unswept[] = [];
  for (const transcript of transcripts) {
    const entry = chats[transcript.id] ?? {};
    const backlog = withBacklog ? entry.backlog : undefined;
    const from = Math.min(backlog ?? Infinity, sweptOf(entry, transcript.size));
    const turn = await observeTurn(croft.chats, transcript, from);
    const by = entry.agent ?? entry.origin ?? 'an agent';
    if (turn) found.push({ ...turn, transcript, by, from, backlog: backlog !== undefined });
  }
  return found.sort((a, b) => b.at - a.at);
}

export async function markSwept(dir: string, read: Pending['read']): Promise<void> {
  await updateChatIndex(dir, ({ chats }) => {
    for (const { chat, end, backlog } of read) {
      const entry = (chats[chat] ??= {});
      entry.swept = end;
      if (backlog) delete entry.backlog;
    }
  });
}

/** Leaves what these chats hold so far to `croft sweep`. What is said in them later is swept as usual. */
export async function setAsideChats(dir: string, transcripts = listTranscripts(chatsDir({ dir }))): Promise<void> {
  if (transcripts.length === 0) return;
  await updateChatIndex(dir, ({ chats }) => {
    for (const { id, size } of transcripts) {
      const entry = (chats[id] ??= {});
      const swept = sweptOf(entry, size);
      if (swept < size) Object.assign(entry, { backlog: entry.backlog ?? swept, swept: size });
    }
  });
}
