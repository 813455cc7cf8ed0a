/** Which folder each name stood for when Croft last looked: the one way in which a move or a new folder is noticed. */

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { readText } from '../../adapters/state/disk.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { chatsDir, fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { identityOf } from '../identity/index.ts';

const folderSchema = z.object({
  key: z.string(),
  /** What a folder keeps through a `mv`. */
  identity: z.string(),
  /** Croft has taken stock of the chats that the project came with. */
  met: z.boolean().optional(),
  /** It has appeared since Croft first saw this root, and the keepers have yet to hear of it. That waits for its project.yaml. */
  isNew: z.boolean().optional(),
  /** When it was first missed. Its state is kept for a while, in case it comes back. */
  goneAt: z.number().optional(),
});

export type KnownFolder = z.infer<typeof folderSchema>;
export type KnownFolders = ReadonlyMap<string, KnownFolder>;

// One file holds them all, so that meeting ten thousand is one write. Without it, all state stays with its name.
const seen = defineStore({
  path: 'seen.json',
  version: 2,
  migrations: {
    2: (pairs: [string, string][]) => ({ folders: pairs.map(([key, identity]) => ({ key, identity, met: true })) }),
  },
  schema: z.object({ folders: z.array(folderSchema) }),
  onDamage: 'rebuild',
});

const byKey = (folders: KnownFolder[] = []): Map<string, KnownFolder> =>
  new Map(folders.map((folder) => [folder.key, folder]));

const cached = cachedReads<KnownFolders>();

export function readFolders({ stateDir }: Croft): Promise<KnownFolders> {
  const file = seen.at(stateDir);
  return cached(file.path, stampOf([file.path]), async () => byKey(file.read()?.folders));
}

/** `change` edits the map in place. */
export async function updateFolders(
  { stateDir }: Croft,
  change: (known: Map<string, KnownFolder>) => void,
): Promise<void> {
  await seen.at(stateDir).update((saved) => {
    const known = byKey(saved?.folders);
    change(known);
    return { folders: [...known.values()] };
  });
}

/** Whether the state under a key is known to be its own. Until it is, nothing should act on that state. */
export function isFollowed(croft: Croft, known: KnownFolders, key: string): boolean {
  const folder = known.get(key);
  const identity = identityOf(croft, key);
  if (folder?.identity === identity || known.get(ROOT_KEY)?.identity !== identityOf(croft, ROOT_KEY)) return true;
  if (folder === undefined) return ![...known.values()].some((other) => other.identity === identity);
  if (identity !== undefined || folder.goneAt === undefined) return false;
  return Math.abs(croft.now() - folder.goneAt) > croft.timings.moveGraceMs;
}

export function amendFolders(croft: Croft, keys: string[], change: Partial<KnownFolder>): Promise<void> {
  return updateFolders(croft, (known) => {
    for (const folder of keys.map((key) => known.get(key))) if (folder) Object.assign(folder, change);
  });
}

export const markMet = (croft: Croft, keys: string[]): Promise<void> => amendFolders(croft, keys, { met: true });

export function isNewcomer({ root }: Croft, { key, isNew = false }: KnownFolder): boolean {
  try {
    return isNew && Boolean(readText(join(root, fileIn(key))));
  } catch {
    // Its own pass reports that, and it is welcomed once it can be read.
    return false;
  }
}

export function listNewcomers(croft: Croft, known: KnownFolders): string[] {
  return [...known.values()].filter((folder) => isNewcomer(croft, folder)).map(({ key }) => key);
}

/**
 * A rebase or a checkout removes a folder of tracked files and makes it again, which would look like a new project.
 * Git leaves one that has something ignored in it. Call this before storing a request that must outlast that.
 */
export function anchorFolder(project: Project): void {
  if (existsSync(project.dir)) mkdirSync(chatsDir(project), { recursive: true });
}
