/** Tells from git's history which project had a name before the one that takes it now. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseProjectFile } from '../../../schema/parse.ts';
import type { ProjectFile } from '../../../schema/project-file.ts';
import { listCommits, listEverDeleted } from '../../adapters/git/log.ts';
import { listFiles, readBlobs } from '../../adapters/git/objects.ts';
import { literally } from '../../adapters/git/status.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { addAlias } from './aliases.ts';
import { essenceOf, readEssence } from './essence.ts';
import { areAlike, renamedTo } from './renames.ts';

export interface Former {
  /** The same on every machine, and after a rebase. */
  mark: string;
  /** What `essenceOf` gave for it. */
  essence: string;
  /** How often the name's project.yaml had been removed by a commit, if that is how this one went. */
  removals?: number;
  /** Its key now. Absent if it was deleted. */
  renamedTo?: string;
}

export async function countRemovals(croft: Croft, key: string): Promise<number> {
  return (await listCommits(croft, [literally(fileIn(key))], { kind: 'D' })).length;
}

const readCommitted = (croft: Croft, keys: string[]): Promise<(string | undefined)[]> =>
  readBlobs(
    croft,
    keys.map((key) => `HEAD:${fileIn(key)}`),
  );

/** Git knows nothing of a rename that is not committed. */
async function findUncommittedRename(croft: Croft, key: string, file: ProjectFile): Promise<string | undefined> {
  const alike = croft.tree.all().flatMap((other) => (other.key !== key && areAlike(file, other) ? [other.key] : []));
  const committed = await readCommitted(croft, alike);
  return alike.find((_, index) => committed[index] === undefined);
}

/** `committed` is its project.yaml, if HEAD still has that. Otherwise it is the one that was last removed. */
async function readFormer(croft: Croft, key: string, committed?: string): Promise<Former | undefined> {
  const removals = await listCommits(croft, [literally(fileIn(key))], { kind: 'D' });
  const [text] =
    committed === undefined
      ? await readBlobs(
          croft,
          removals.slice(0, 1).map(({ id }) => `${id}^:${fileIn(key)}`),
        )
      : [committed];
  if (text === undefined) return undefined;
  const isRemoved = committed === undefined;
  return {
    essence: essenceOf(key, text),
    removals: isRemoved ? removals.length : undefined,
    mark: fingerprint([removals.length + (isRemoved ? 0 : 1), text]),
    renamedTo: isRemoved
      ? (await renamedTo(croft, key))?.key
      : await findUncommittedRename(croft, key, parseProjectFile(key, fileIn(key), text).value),
  };
}

/** For a name that has no folder now. */
export async function lastHolder(croft: Croft, key: string): Promise<Former | undefined> {
  const [committed] = await readCommitted(croft, [key]);
  return readFormer(croft, key, committed);
}

/** Remembers a rename. If git undoes it, the project comes back as git has it, which may not be as it is on disk. */
export function noteRename(croft: Croft, from: string, to: string): Promise<void> {
  return addAlias(croft, from, to, async () => (await lastHolder(croft, from))?.essence);
}

/** A folder that git has made is younger than the commit that it came from. */
async function wasMadeByHand(croft: Croft, key: string): Promise<boolean> {
  const [added] = await listCommits(croft, [literally(fileIn(key))], { kind: 'A' });
  return added !== undefined && added.at >= Math.floor(statSync(join(croft.root, key)).birthtimeMs / 1000);
}

/** A project that has come by git and has since been edited still has the files that it came with. */
async function lacksItsFiles(croft: Croft, key: string): Promise<boolean> {
  const others = (await listFiles(croft, 'HEAD', [`${key}/`])).filter(({ path }) => path !== fileIn(key));
  return others.length > 0 && !others.some(({ path }) => existsSync(join(croft.root, path)));
}

/** For folders that are new on this machine: by key, the projects whose place they take. One that has come back takes none. */
export async function findReplaced(croft: Croft, keys: string[]): Promise<Map<string, Former>> {
  const replaced = new Map<string, Former>();
  if (keys.length === 0) return replaced;
  const [committed, removed] = await Promise.all([
    readCommitted(croft, keys),
    listEverDeleted(croft, [`:(glob)${fileIn('*')}`]),
  ]);
  for (const [index, key] of keys.entries()) {
    const own = readEssence(croft, key);
    const inHead = committed[index];
    const isOverCommitted = inHead !== undefined && essenceOf(key, inHead) !== own && (await lacksItsFiles(croft, key));
    const followsRemoval = removed.has(fileIn(key)) && (inHead === undefined || (await wasMadeByHand(croft, key)));
    const former =
      isOverCommitted || followsRemoval
        ? await readFormer(croft, key, isOverCommitted ? inHead : undefined)
        : undefined;
    if (former && former.essence !== own) replaced.set(key, former);
  }
  return replaced;
}
