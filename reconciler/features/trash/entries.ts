/**
 * Each deletion is `trash/<slug>.<time>/`, with the project's folder in it. The name holds all that is needed to list,
 * restore and expire it, so no damaged file can lose a project.
 */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { listNames } from '../../adapters/state/disk.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';

export const KEPT_DAYS = 30;
const KEPT_MS = KEPT_DAYS * 86_400_000;

type HasState = Pick<Croft, 'stateDir'>;

export interface Entry {
  id: string;
  key: string;
  deletedAt: number;
  expiresAt: number;
  dir: string;
  /** The project's folder. It is missing where the entry has a worktree's files, or a deletion was cut short. */
  folder: string;
}

/** A deleted project, as the doors report it. */
export interface Trashed {
  id: string;
  slug: string;
  /** Both in ISO 8601. */
  deleted: string;
  expires: string;
  dir: string;
}

/** Opened in an entry. Without it, the files that come back are left for the person to commit. */
export const manifest = defineStore({
  path: 'manifest.json',
  version: 1,
  schema: z.object({
    /** The files that were just as committed, by their paths from the root. */
    committed: z.array(z.string()),
  }),
  onDamage: 'rebuild',
});

export const trashDir = ({ stateDir }: HasState): string => join(stateDir, 'trash');

export function entryOf(croft: HasState, key: string, deletedAt: number): Entry {
  const id = `${key}.${deletedAt}`;
  const dir = join(trashDir(croft), id);
  return { id, key, deletedAt, expiresAt: deletedAt + KEPT_MS, dir, folder: join(dir, 'project') };
}

/** Newest first. */
export function listEntries(croft: HasState): Entry[] {
  return listNames(trashDir(croft))
    .flatMap((name) => {
      const [, key, time] = /^(.+)\.([1-9]\d{0,14})$/.exec(name) ?? [];
      return key === undefined ? [] : [entryOf(croft, key, Number(time))];
    })
    .sort((a, b) => b.deletedAt - a.deletedAt);
}

export function listRestorable(croft: HasState): Entry[] {
  return listEntries(croft).filter(({ folder }) => lstatSync(folder, { throwIfNoEntry: false }));
}

export function describeEntry({ id, key, deletedAt, expiresAt, folder }: Entry): Trashed {
  const deleted = new Date(deletedAt).toISOString();
  const expires = new Date(expiresAt).toISOString();
  return { id, slug: key, deleted, expires, dir: folder };
}

/** Newest first. */
export function listTrash(croft: HasState): Trashed[] {
  return listRestorable(croft).map(describeEntry);
}
