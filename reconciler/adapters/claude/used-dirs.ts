/** Where a person has used Claude Code. A folder's name cannot be decoded, so each transcript is asked. */
import { readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { TranscriptFile } from '../engine/chat-files.ts';
import { realPath, unlessMissing } from '../state/disk.ts';
import { type Claude, encodeCwd, transcriptFolders } from './home.ts';
import { listTranscripts } from './transcripts/list.ts';
import { recordsBackward, recordsForward, type TranscriptRecord } from './transcripts/records.ts';

export interface UsedDir {
  /** With symlinks resolved. It may be gone. */
  dir: string;
  /** Newest first, and never empty. */
  chats: TranscriptFile[];
}

export type OnUnreadable = (path: string, error: unknown) => void;

/** The repository that `claude -w` made a worktree for, given a place in that worktree, which may be gone. */
export function outsideOwnWorktree(dir: string): string {
  return dir.replace(/(?<=.)\/\.claude\/worktrees\/.+$/, '');
}

async function firstCwd(records: AsyncIterable<TranscriptRecord>): Promise<string | undefined> {
  for await (const { cwd } of records) if (cwd !== undefined && isAbsolute(cwd)) return cwd;
  return undefined;
}

async function dirOf(file: string): Promise<string | undefined> {
  const namesFolder = (cwd: string | undefined): boolean =>
    cwd !== undefined && encodeCwd(cwd) === basename(dirname(file));
  const first = await firstCwd(recordsForward(file));
  if (first === undefined || namesFolder(first)) return first;
  // The chat was carried over to a directory that had moved.
  const last = await firstCwd(recordsBackward(file));
  return namesFolder(last) ? last : first;
}

async function* chatsIn(folder: string, onUnreadable: OnUnreadable): AsyncGenerator<[string, TranscriptFile]> {
  let chats: TranscriptFile[] = [];
  try {
    chats = listTranscripts(folder);
  } catch (error) {
    onUnreadable(folder, error);
  }
  for (const chat of chats) {
    try {
      const dir = await dirOf(chat.file);
      if (dir !== undefined) yield [realPath(dir), chat];
    } catch (error) {
      onUnreadable(chat.file, error);
    }
  }
}

/** Most recently used first. Folders that are links are left out: their chats are in a workspace already. */
export async function findUsedDirs(claude: Pick<Claude, 'home'>, onUnreadable: OnUnreadable): Promise<UsedDir[]> {
  const folders = transcriptFolders(claude);
  const entries = unlessMissing(() => readdirSync(folders, { withFileTypes: true })) ?? [];
  const found: [string, TranscriptFile][] = [];
  for (const { name } of entries.filter((entry) => entry.isDirectory())) {
    for await (const each of chatsIn(join(folders, name), onUnreadable)) found.push(each);
  }
  const byDir = new Map<string, UsedDir>();
  for (const [dir, chat] of found.sort(([, a], [, b]) => b.modified - a.modified)) {
    const used = byDir.get(dir) ?? { dir, chats: [] };
    byDir.set(dir, used);
    used.chats.push(chat);
  }
  return [...byDir.values()];
}
