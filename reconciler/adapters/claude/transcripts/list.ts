import { existsSync, readdirSync, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { chatIdOf, findTranscript, type TranscriptFile, transcriptName } from '../../engine/chat-files.ts';
import { StampedCache } from '../../state/cache.ts';
import { type Claude, transcriptFolder } from '../home.ts';

/** The transcripts in a chats folder, which need not exist yet. No file is opened. */
export function listTranscripts(dir: string): TranscriptFile[] {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  return (
    readdirSync(dir)
      // Some versions of Claude Code kept subagents' transcripts beside the chats.
      .filter((name) => !name.startsWith('agent-'))
      .flatMap((name) => findTranscript(dir, chatIdOf(name) ?? '') ?? [])
  );
}

const MAX_CACHED = 20_000;

/** Wraps a reader so that a transcript which has not changed is not opened again for the same offset. */
export function whileUnchanged<Value>(
  read: (file: string, offset: number) => Promise<Value>,
): (transcript: TranscriptFile, offset?: number) => Promise<Value> {
  const cache = new StampedCache<{ value: Value }>(MAX_CACHED);
  return async ({ file, size, modified }, offset = 0) => {
    const name = `${offset}:${file}`;
    const stamp = `${size} ${modified}`;
    return (cache.get(name, stamp) ?? cache.set(name, stamp, { value: await read(file, offset) })).value;
  };
}

/** Where Claude Code itself keeps a chat that it had in `cwd`. */
export function ownTranscript(claude: Pick<Claude, 'home'>, cwd: string, chat: string): string {
  return join(transcriptFolder(claude, cwd), transcriptName(chat));
}

/** Copies the folder beside a transcript, which holds its subagents' chats and long tool output. */
export async function copyCompanions({ id, file }: TranscriptFile, toDir: string): Promise<void> {
  const folder = join(dirname(file), id);
  if (existsSync(folder))
    await cp(folder, join(toDir, id), { recursive: true, force: false, preserveTimestamps: true });
}
