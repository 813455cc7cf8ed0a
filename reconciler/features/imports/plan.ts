/** What an import would do. A dry run shows these, and a real one applies them. */
import { join } from 'node:path';
import type { ProjectFile } from '../../../schema/project-file.ts';
import type { TranscriptFile } from '../../adapters/engine/chat-files.ts';
import type { Croft } from '../../croft.ts';
import { chatFile, compare } from '../chats/index.ts';

export interface SourceChat extends TranscriptFile {
  agent?: string;
}

export interface Import {
  /** What the person knows it as: a directory, or a ClawMux project. */
  source: string;
  key: string;
  /** The project to make. Absent where it exists. */
  create?: ProjectFile & { name: string };
  /** The chats to copy or bring up to date, newest first. */
  chats: SourceChat[];
  notes: string[];
}

export interface Skipped {
  source: string;
  reason: string;
}

export function isSkipped(planned: Import | Skipped): planned is Skipped {
  return 'reason' in planned;
}

export function hasWork({ create, chats }: Import): boolean {
  return create !== undefined || chats.length > 0;
}

/** Sorts out which of the chats a project still lacks. */
export async function planChats(
  croft: Croft,
  key: string,
  found: SourceChat[],
): Promise<Pick<Import, 'chats' | 'notes'>> {
  const planned: Pick<Import, 'chats' | 'notes'> = { chats: [], notes: [] };
  const seen = new Set<string>();
  for (const chat of found.toSorted((a, b) => b.modified - a.modified)) {
    // A chat that was copied from one of Claude Code's folders to another went on in the newer.
    if (seen.has(chat.id)) continue;
    seen.add(chat.id);
    const { relation } = await compare(croft.chats, chat.file, chatFile({ dir: join(croft.root, key) }, chat.id));
    if (relation === 'longer') planned.chats.push(chat);
    else if (relation !== 'contained')
      planned.notes.push(`chat ${chat.id} went on in both places, and is left as it is`);
  }
  return planned;
}
