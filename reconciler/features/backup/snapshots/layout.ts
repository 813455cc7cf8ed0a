/**
 * Where a snapshot keeps what. A small file has its own path, `<slug>/.chats/<name>`. A large one is the pieces
 * `<slug>/.chats/.pieces/<name>/<number>`, which `cat` puts together. The first release passes over dot names.
 */

import { dirname } from 'node:path';
import { ROOT_KEY } from '../../../../schema/names.ts';
import type { StoredFile } from '../../../adapters/git/objects.ts';
import { CHATS_DIR, fileIn } from '../../../adapters/tree/layout.ts';

const PIECES_DIR = '.pieces';
const PLACE = /^(?:([^/]+)\/)??\.chats\/(?:\.pieces\/(.+)\/\d+|(.+))$/s;

/** At the top of a snapshot: the families of the chats that have been forgotten, one a line. */
export const FORGOTTEN_FILE = '.forgotten';

/** At the top of a snapshot: the earlier projects of each name. */
export const ENDINGS_FILE = '.endings';

/** One file of a .chats/ folder, as a snapshot has it. */
export interface SnapshotEntry {
  key: string;
  /** From the chats folder. */
  name: string;
  /** In order. */
  parts: StoredFile[];
}

export function placeInSnapshot(path: string): Pick<SnapshotEntry, 'key' | 'name'> | undefined {
  const [, key = ROOT_KEY, pieced, whole] = PLACE.exec(path) ?? [];
  const name = pieced ?? whole;
  return name === undefined ? undefined : { key, name };
}

export const snapshotFolder = (key: string): string => `${fileIn(key, CHATS_DIR)}/`;

/** With no `piece`, the path of the whole file. */
export function snapshotPath(key: string, name: string, piece?: number): string {
  return snapshotFolder(key) + (piece === undefined ? name : `${PIECES_DIR}/${name}/${String(piece).padStart(7, '0')}`);
}

/** A name can come twice: whole as the first release stored it, and in pieces. */
export function groupEntries(files: StoredFile[]): SnapshotEntry[] {
  const entries = new Map<string, SnapshotEntry>();
  for (const file of files) {
    const place = placeInSnapshot(file.path);
    if (!place) continue;
    const id = file.path === snapshotPath(place.key, place.name) ? file.path : dirname(file.path);
    const entry = entries.get(id) ?? { ...place, parts: [] };
    entries.set(id, entry);
    entry.parts.push(file);
  }
  return [...entries.values()];
}
