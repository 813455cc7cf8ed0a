/** The files of a chats folder, as far as they are the same for every engine: a file for each chat, a line for each record. */
import { closeSync, lstatSync, openSync, readSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';

export interface TranscriptFile {
  id: string;
  file: string;
  size: number;
  modified: number;
}

const EXTENSION = '.jsonl';

/** Begins the name of a file or folder that is on its way in. */
export const STAGED_PREFIX = '.incoming';

export function transcriptName(id: string): string {
  return id + EXTENSION;
}

/** Whether a file in a chats folder is a transcript, a chat's or a subagent's. */
export function isTranscript(name: string): boolean {
  return name.endsWith(EXTENSION);
}

/** The chat that a file is the transcript of, given its path from the chats folder. */
export function chatIdOf(name: string): string | undefined {
  return isTranscript(name) && !name.includes('/') ? name.slice(0, -EXTENSION.length) : undefined;
}

/** Ids come from URLs and command lines, and become file names. */
function isChatId(id: string): boolean {
  return /^\w[\w.-]{0,127}$/.test(id);
}

export function findTranscript(dir: string, id: string): TranscriptFile | undefined {
  if (!isChatId(id)) return undefined;
  const file = join(dir, transcriptName(id));
  // A link named like a transcript could lead anywhere on the machine.
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() ? { id, file, size: stats.size, modified: stats.mtimeMs } : undefined;
}

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

export function readAt(file: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(file, 'r');
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}

export async function readRange(file: string, start: number, end: number): Promise<string> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
    return buffer.toString('utf8', 0, bytesRead);
  } finally {
    await handle.close();
  }
}

/** A crash can leave half a line, to which the next record would be glued. */
export function lineBreakFor(file: string): string {
  const size = sizeOf(file);
  return size === 0 || readAt(file, size - 1, 1).toString() === '\n' ? '' : '\n';
}
