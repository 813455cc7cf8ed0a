import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode, messageOf } from '../../../../schema/error.ts';
import type { Project } from '../../../../schema/project.ts';
import { isBlobOf, type StoredFile } from '../../../adapters/git/objects.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import { CHAT_INDEX_FILE, type ChatFile, readChatIndex, type SkippedFile } from '../../chats/index.ts';
import { type SnapshotEntry, snapshotPath } from './layout.ts';
import { piecesOf, WHOLE_BYTES } from './pieces.ts';
import type { SnapshotRecord } from './records.ts';
import type { ChatBackupState } from './state.ts';

/** Finds what of a project's chats a snapshot lacks, and copies just that aside. */

export interface Staged {
  /** Each new piece: its path in the snapshot, and the file that holds it. */
  added: { path: string; file: string }[];
  removed: string[];
  failed: SkippedFile[];
}

async function* partsOf(project: Project, { name, size }: ChatFile): AsyncGenerator<[path: string, bytes: Buffer]> {
  const file = join(chatsDir(project), name);
  // A damaged one would take the place of the last good one.
  if (name === CHAT_INDEX_FILE) readChatIndex(project.dir);
  if (size <= WHOLE_BYTES) return yield [snapshotPath(project.key, name), await readFile(file)];
  let number = 0;
  for await (const bytes of piecesOf(file)) yield [snapshotPath(project.key, name, number++), bytes];
}

/** `before` are the parts that the snapshot has of this file. */
async function stageFile(
  project: Project,
  chatFile: ChatFile,
  before: StoredFile[],
  scratch: string,
): Promise<Omit<Staged, 'failed'>> {
  const stale = new Map(before.map(({ path, oid }) => [path, oid]));
  const added: Staged['added'] = [];
  for await (const [path, bytes] of partsOf(project, chatFile)) {
    if (!isBlobOf(stale.get(path), bytes)) {
      const file = join(scratch, randomUUID());
      await writeFile(file, bytes);
      added.push({ path, file });
    }
    stale.delete(path);
  }
  return { added, removed: [...stale.keys()] };
}

/** Reads only the files that have changed since `record`. One that cannot be read keeps its last stored version. */
export async function stageChats(
  { project, scan }: ChatBackupState,
  stored: SnapshotEntry[],
  record: SnapshotRecord | undefined,
  scratch: string,
): Promise<Staged> {
  const staged: Staged = { added: [], removed: [], failed: [] };
  const partsByName = new Map<string, StoredFile[]>();
  for (const { name, parts } of stored) partsByName.set(name, [...(partsByName.get(name) ?? []), ...parts]);
  for (const file of scan.files) {
    const { name, size, changed } = file;
    const before = partsByName.get(name) ?? [];
    const isAsStored = before.length > 0 && size === before.reduce((sum, part) => sum + part.size, 0);
    if (isAsStored && changed <= (record?.newest ?? 0) && !record?.failed.some((each) => each.name === name)) continue;
    try {
      const { added, removed } = await stageFile(project, file, before, scratch);
      staged.added.push(...added);
      staged.removed.push(...removed);
    } catch (error) {
      if (hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
      staged.failed.push({ name, cause: messageOf(error) });
    }
  }
  return staged;
}
