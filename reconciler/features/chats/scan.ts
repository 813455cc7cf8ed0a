/** What a .chats/ folder holds, as far as its listing tells. */

import { lstatSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { messageOf } from '../../../schema/error.ts';
import { chatIdOf, STAGED_PREFIX } from '../../adapters/engine/chat-files.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { CHAT_INDEX_FILE } from './chat-index.ts';

export interface ChatFile {
  /** From the chats folder. */
  name: string;
  size: number;
  changed: number;
}

/** Something in the folder that cannot be copied. */
export interface SkippedFile {
  name: string;
  cause: string;
}

export interface Scan {
  files: ChatFile[];
  skipped: SkippedFile[];
  /** When any of `files` last changed. */
  newest: number;
  /** Differs whenever `files` do. */
  stamp: string;
}

/** Lists the snapshots that the folder has taken in. It is about this folder alone, so it is never merged. */
export const RECEIPT_FILE = '.restored';

/** Croft's own bookkeeping, the lock and temporary copy of the index, and the Finder's litter. */
export function isBookkeeping(name: string): boolean {
  const last = basename(name);
  return (
    name === RECEIPT_FILE ||
    name.startsWith(`${CHAT_INDEX_FILE}.`) ||
    last.startsWith(STAGED_PREFIX) ||
    last === '.DS_Store'
  );
}

function walk(chats: string, folder: string, scan: Pick<Scan, 'files' | 'skipped'>): void {
  for (const entry of listNames(join(chats, folder))) {
    const name = posix.join(folder, entry);
    if (isBookkeeping(name)) continue;
    try {
      const stats = lstatSync(join(chats, name), { throwIfNoEntry: false });
      if (/^\.(git|pieces)$/i.test(entry)) scan.skipped.push({ name, cause: 'a snapshot cannot hold that name' });
      else if (stats?.isDirectory()) walk(chats, name, scan);
      else if (stats?.isFile()) scan.files.push({ name, size: stats.size, changed: stats.ctimeMs });
      else if (stats) scan.skipped.push({ name, cause: 'it is a link or a device, not a file' });
    } catch (error) {
      scan.skipped.push({ name, cause: messageOf(error) });
    }
  }
}

/** Reads no file, and never throws: what cannot be listed is skipped. */
export function scanChats(chats: string): Scan {
  const found: Pick<Scan, 'files' | 'skipped'> = { files: [], skipped: [] };
  try {
    walk(chats, '', found);
  } catch (error) {
    found.skipped.push({ name: '', cause: messageOf(error) });
  }
  const { files, skipped } = found;
  const newest = files.reduce((latest, { changed }) => Math.max(latest, changed), 0);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return { files, skipped, newest, stamp: `${files.length}:${bytes}:${newest}` };
}

/** An index with no chat to describe is worth nothing. */
export function hasContent({ files }: Scan): boolean {
  return files.some(({ name }) => name !== CHAT_INDEX_FILE);
}

/** The chat that a file belongs to: its transcript, or anything in the folder of its name. */
export function chatOfFile(name: string): string | undefined {
  const [first = '', ...rest] = name.split('/');
  return rest.length === 0 ? chatIdOf(first) : first;
}
