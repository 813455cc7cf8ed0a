/** Brings one .chats/ folder into another. Nothing that the receiving folder has is lost. */

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { chatIdOf, isTranscript, sizeOf } from '../../adapters/engine/chat-files.ts';
import type { ChatReader } from '../../adapters/engine/chats.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import { CHAT_INDEX_FILE, salvageChatIndex, updateChatIndex } from './chat-index.ts';
import { chatFile } from './copies.ts';
import { type Taken, takeTranscript } from './forks.ts';
import { scanChats } from './scan.ts';

export interface MergeOptions {
  /** The chats were had on another machine, which sweeps them itself. */
  foreign: boolean;
  /** Whether an agent may be moved on to a later chat. */
  follow: boolean;
  /** Merges a file that is no transcript into a local one that differs. Without it, such a file stays where it is. */
  mergeFile?: (name: string, incoming: string, local: string) => Promise<void>;
}

/** `from` and `to` are project folders. Files that were taken in are gone from `from`. */
export async function mergeChats(reader: ChatReader, from: string, to: string, options: MergeOptions): Promise<void> {
  const source = chatsDir({ dir: from });
  const target = chatsDir({ dir: to });
  const taken = new Map<string, Taken>();
  for (const { name } of scanChats(source).files.filter((file) => file.name !== CHAT_INDEX_FILE)) {
    const incoming = join(source, name);
    const local = join(target, name);
    const chat = chatIdOf(name);
    if (chat !== undefined) taken.set(chat, await takeTranscript(reader, incoming, chat, target));
    else if (!(await takeFile(reader, name, incoming, local, options))) continue;
    rmSync(incoming, { force: true });
  }
  await mergeIndex(from, to, taken, options);
  rmSync(join(source, CHAT_INDEX_FILE), { force: true });
}

/** Says whether the local folder now has all of it. */
async function takeFile(
  reader: ChatReader,
  name: string,
  incoming: string,
  local: string,
  { mergeFile }: MergeOptions,
): Promise<boolean> {
  if (!existsSync(local)) {
    mkdirSync(dirname(local), { recursive: true });
    renameSync(incoming, local);
  } else if (isTranscript(name)) await takeTranscript(reader, incoming, chatIdOf(basename(name)) ?? '', dirname(local));
  else if (!readFileSync(incoming).equals(readFileSync(local))) {
    if (!mergeFile) return false;
    await mergeFile(name, incoming, local);
  }
  return true;
}

async function mergeIndex(from: string, to: string, taken: Map<string, Taken>, options: MergeOptions): Promise<void> {
  // A damaged index costs the names of the chats' agents, and must not cost the chats.
  const theirs = salvageChatIndex(from);
  const localId = (id: string): string => taken.get(id)?.chat ?? id;
  await updateChatIndex(to, ({ chats, current }) => {
    for (const id of new Set([...Object.keys(theirs.chats), ...taken.keys()])) {
      const { joinedAt: _, ...entry } = theirs.chats[id] ?? {};
      const chat = localId(id);
      const { grew = false } = taken.get(id) ?? {};
      // An entry with no transcript reads as a chat that was lost.
      if (!existsSync(chatFile({ dir: to }, chat))) continue;
      const own = chats[chat];
      chats[chat] = { ...entry, ...own };
      if (!grew) continue;
      const swept = options.foreign ? sizeOf(chatFile({ dir: to }, chat)) : Math.max(entry.swept ?? 0, own?.swept ?? 0);
      Object.assign(chats[chat], {
        swept: swept || undefined,
        joinedAt: own && options.foreign ? Date.now() : own?.joinedAt,
      });
    }
    for (const [agent, id] of Object.entries(theirs.current)) {
      const ours = current[agent];
      // Like a fast-forward: the other machine has seen this agent's chat, and has gone on to another.
      const movedOn =
        ours !== undefined && ours !== id && options.follow && ours in theirs.chats && taken.get(id)?.grew;
      if ((ours === undefined || movedOn) && localId(id) in chats) current[agent] = localId(id);
    }
  });
}
