import { statSync } from 'node:fs';
import { join } from 'node:path';
import { dayOf } from '../../../schema/dates.ts';
import { CroftError } from '../../../schema/error.ts';
import type { Project } from '../../../schema/project.ts';
import { isTranscript } from '../../adapters/engine/chat-files.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { locate, readBytes } from '../../adapters/tree/browse.ts';
import { CHANGELOG_FILE, chatsDir, OVERVIEW_FILE } from '../../adapters/tree/layout.ts';
import { recentChangelog } from '../../adapters/tree/markdown/changelog.ts';
import { decodeText } from '../browse/index.ts';

export interface ShownNote {
  file: string;
  /** Empty where there is no such file, or `fault` says why it cannot be shown. */
  text: string;
  truncated: boolean;
  fault?: string;
}

/** What a generated page holds of a note. The files view shows more. */
const MAX_NOTE = 200_000;

export function readOverview(project: Project): ShownNote {
  return readShown(project, OVERVIEW_FILE, (head) => head);
}

/** Of a long changelog, the newest part, at whichever end that is. */
export function readChangelog(project: Project): ShownNote {
  return readShown(project, CHANGELOG_FILE, (head, tail) => recentChangelog(`${head}\n${tail}`, head.length));
}

function readShown({ contentDir }: Project, file: string, shorten: (head: string, tail: string) => string): ShownNote {
  try {
    const found = locate(contentDir, file);
    const { size } = found.stats;
    const head = found.stats.isFile() ? decodeText(readBytes(found, 0, Math.min(size, MAX_NOTE))) : null;
    if (head === null) throw new CroftError('invalid', 'It is not a text file');
    if (size <= MAX_NOTE) return { file, text: head, truncated: false };
    return { file, text: shorten(head, readBytes(found, size - MAX_NOTE, MAX_NOTE).toString()), truncated: true };
  } catch (error) {
    if (!(error instanceof CroftError)) throw error;
    return { file, text: '', truncated: false, fault: error.code === 'not_found' ? undefined : error.message };
  }
}

/** Changes whenever the note may have, for the price of one stat. All zero where there is none to read. */
export function noteVersion(
  { contentDir }: Project,
  note: 'overview' | 'changelog',
): [changedAt: number, inode: number, size: number] {
  try {
    const stats = statSync(join(contentDir, note === 'overview' ? OVERVIEW_FILE : CHANGELOG_FILE), {
      throwIfNoEntry: false,
    });
    return stats ? [stats.ctimeMs, stats.ino, stats.size] : [0, 0, 0];
  } catch {
    return [0, 0, 0];
  }
}

/** The last day on which project.yaml, the changelog or a chat says that something happened. */
export function lastActiveDay(project: Project): string {
  const entries = readChangelog(project).text.match(/(?<=^## )\d{4}-\d\d-\d\d/gm) ?? [];
  return [...entries, ...lastChatDay(project)].reduce((a, b) => (a > b ? a : b), project.updated);
}

function lastChatDay(project: Project): string[] {
  const dir = chatsDir(project);
  try {
    const chats = listNames(dir).filter(isTranscript);
    const newest = chats.reduce((time, name) => Math.max(time, statSync(join(dir, name)).mtimeMs), 0);
    return newest > 0 ? [dayOf(newest)] : [];
  } catch {
    // The list of all projects must not fail on one of them. Its chats page shows the fault.
    return [];
  }
}
