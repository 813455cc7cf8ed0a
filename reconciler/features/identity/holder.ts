/** Whether the snapshots and the working tree agree on which project has a name. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { isAncestor, resolveRef } from '../../adapters/git/refs.ts';
import { upstreamOf } from '../../adapters/git/remote.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { readEssence } from './essence.ts';
import { countRemovals } from './former.ts';
import {
  appliedEndings,
  type Ending,
  followLife,
  type KnownEndings,
  type Life,
  lifeOf,
  pendingEnding,
} from './lives.ts';
import { renamedTo } from './renames.ts';

/** Whether the project here is the one that is said to have ended: git has not brought its end, or has undone it. */
export async function isStillHere(
  croft: Croft,
  key: string,
  { essence, removals = 0, hasTwin }: Ending,
): Promise<boolean> {
  return readEssence(croft, key) === essence && (!hasTwin || (await countRemovals(croft, key)) < removals);
}

/** An old branch, or one that has yet to be merged, says nothing of who has a name now. */
async function isCurrent(croft: Croft): Promise<boolean> {
  const upstream = upstreamOf(await readConfig(croft));
  const theirs = upstream && (await resolveRef(croft, upstream.tracking));
  return !(await repoHold(croft.root, croft.env)) && (theirs === undefined || isAncestor(croft, theirs, 'HEAD'));
}

/** Whether another machine has given this name to a new project, and that project has arrived here. */
export async function isSuperseded(croft: Croft, { key, orphaned }: Project, endings: KnownEndings): Promise<boolean> {
  const ending = pendingEnding(endings, key);
  if (orphaned || !ending || !(await isCurrent(croft))) return false;
  return ending.next?.key === key || !(await isStillHere(croft, key, ending));
}

/** The earlier life whose project has the name again, as after a reset or an undelete, and is not yet known to. */
export async function findReturn(
  croft: Croft,
  { key, orphaned }: Project,
  endings: KnownEndings,
): Promise<number | undefined> {
  const applied = orphaned ? [] : appliedEndings(endings, key);
  for (const [life, ending] of [...applied.entries()].toReversed()) {
    // Several in a row may have had one essence, and only the last of those can be meant.
    if (readEssence(croft, key) !== ending.essence) continue;
    const isBack = ending.next?.key !== key && (await isStillHere(croft, key, ending)) && (await isCurrent(croft));
    return isBack ? life : undefined;
  }
  return undefined;
}

/** Gives the project here that owns a life's chats. None, if it was deleted, or this machine has yet to make room for it. */
export function ownerFinder(croft: Croft, endings: KnownEndings): (life: Life) => Promise<string | undefined> {
  const applied = new Map([...endings.all.keys()].map((key) => [key, appliedEndings(endings, key)]));
  return async (from) => {
    const { key, life } = followLife(applied, from) ?? {};
    if (key === undefined || life !== lifeOf(applied, key)) return undefined;
    const isLeft = key !== ROOT_KEY && !existsSync(join(croft.root, fileIn(key)));
    return (isLeft ? await renamedTo(croft, key) : undefined)?.key ?? key;
  };
}
