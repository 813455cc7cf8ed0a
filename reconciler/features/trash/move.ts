/** A folder enters and leaves the trash whole, by one rename, so a crash finds it in one place or the other. */
import { lstatSync, renameSync, rmSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import { listFiles } from '../../adapters/git/objects.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { literally, readStatus } from '../../adapters/git/status.ts';
import { readText } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import { commitWritten, noteWrite } from '../commits/index.ts';
import {
  describeEntry,
  type Entry,
  entryOf,
  KEPT_DAYS,
  listEntries,
  listRestorable,
  manifest,
  type Trashed,
} from './entries.ts';

async function listCommitted(croft: Croft, key: string): Promise<string[]> {
  const head = await resolveRef(croft, 'HEAD');
  if (head === undefined) return [];
  const [files, changes] = await Promise.all([
    listFiles(croft, head, [`${key}/`]),
    readStatus(croft, [literally(key)]),
  ]);
  const changed = new Set(changes.map(({ path }) => path));
  return files.map(({ path }) => path).filter((path) => !changed.has(path));
}

/** Later than any other of this name, even if the clock has been set back. */
function nextEntry(croft: Croft, key: string): Entry {
  const latest = listEntries(croft).find((entry) => entry.key === key)?.deletedAt ?? 0;
  return entryOf(croft, key, Math.max(Math.floor(croft.now()), latest + 1));
}

/** Makes an empty entry. The caller renames the project's folder to its `dir`. */
export async function makeRoomInTrash(croft: Croft, key: string): Promise<Trashed> {
  const entry = nextEntry(croft, key);
  await manifest.at(entry.dir).write({ committed: await listCommitted(croft, key) });
  return describeEntry(entry);
}

function requireEntry(croft: Croft, key: string, id: string | undefined): Entry {
  const entry = listRestorable(croft).find((each) => each.key === key && (id === undefined || each.id === id));
  if (entry) return entry;
  throw new CroftError(
    'not_found',
    `There is no "${key}"${id === undefined ? '' : ` with the id ${id}`} in the trash`,
    `A project stays there for ${KEPT_DAYS} days, on the machine that deleted it. "croft undelete" lists them.`,
  );
}

/**
 * Takes the latest of that name, unless `id` names another. What was uncommitted stays uncommitted. `prepare` gets the
 * entry's directory before the project can be seen.
 */
export async function restoreFromTrash(
  croft: Croft,
  key: string,
  id: string | undefined,
  prepare: (entryDir: string) => Promise<void>,
): Promise<void> {
  const entry = requireEntry(croft, key, id);
  const dir = join(croft.root, key);
  if (lstatSync(dir, { throwIfNoEntry: false })) {
    const hint = `Move ${dir} to another name first. The deleted project stays in the trash.`;
    throw new CroftError('exists', `"${key}" cannot be undeleted, because the name is taken`, hint);
  }
  const { committed = [] } = manifest.at(entry.dir).read() ?? {};
  await prepare(entry.dir);
  renameSync(entry.folder, dir);
  rmSync(entry.dir, { recursive: true, force: true });
  for (const file of committed) {
    const after = readText(join(croft.root, file));
    await noteWrite(croft, { file, before: undefined, after, message: `Undelete ${key}` });
  }
  await commitWritten(croft);
}

/** Moves files of a worktree, named by their paths from its `top`, into an entry of their own. Gives their folder there. */
export async function trashFiles(croft: Croft, key: string, top: string, paths: string[]): Promise<string> {
  const dir = join(nextEntry(croft, slugOf(key)).dir, 'worktrees', basename(top));
  for (const path of paths) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await rename(join(top, path), join(dir, path));
  }
  return dir;
}
