/** The one place that moves or forgets all of a project's state. */

import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import { withLock } from '../../adapters/state/lock.ts';
import type { Croft } from '../../croft.ts';
import { areAliasesStale, dropAliases, listIdentities, noteRename, refreshAliases } from '../identity/index.ts';
import { amendFolders, listNewcomers, readFolders, updateFolders } from './folders.ts';
import { type Move, nextMove, refreshed } from './plan.ts';

/** A feature's part in that. Each call must be safe to repeat, because a crash may come between two. */
export interface Keeper {
  /** The projects for which it keeps something. */
  keys: (croft: Croft) => string[];
  /** These folders are new here. With `isFirstLook`, all are, because Croft has not seen this root before. */
  welcome?: (croft: Croft, keys: string[], isFirstLook: boolean) => Promise<void>;
  /** `to` may have gained state of its own meanwhile, which stays. */
  move: (croft: Croft, from: string, to: string) => Promise<void>;
  /** Ends what works in the project, so that nothing writes into a folder that is being deleted. */
  halt?: (croft: Croft, key: string) => Promise<void>;
  forget?: (croft: Croft, key: string) => Promise<void>;
  /** Removes what it keeps of the words of forgotten chats, in any project. */
  erase?: (croft: Croft, isGone: (chat: string) => boolean) => Promise<void>;
}

const exclusively = (croft: Croft, task: () => Promise<void>): Promise<void> =>
  withLock(join(croft.stateDir, 'locks', 'moves'), task);

async function apply(croft: Croft, keepers: Keeper[], { from, to }: Move): Promise<void> {
  await (to === undefined ? dropAliases(croft, from) : noteRename(croft, from, to));
  for (const keeper of keepers) {
    if (to !== undefined) await keeper.move(croft, from, to);
    else {
      await keeper.halt?.(croft, from);
      await keeper.forget?.(croft, from);
    }
  }
  croft.log(to === undefined ? `${from}: its state is forgotten` : `${from}: its state follows it to ${to}`);
}

type GetKeepers = () => Keeper[] | Promise<Keeper[]>;

async function welcome(croft: Croft, keepers: GetKeepers, keys: string[], isFirstLook = false): Promise<void> {
  if (keys.length === 0) return;
  for (const keeper of await keepers()) await keeper.welcome?.(croft, keys, isFirstLook);
}

async function follow(croft: Croft, keepers: GetKeepers): Promise<void> {
  if (!(await readFolders(croft)).has(ROOT_KEY)) await welcome(croft, keepers, [...listIdentities(croft).keys()], true);
  await followFolders(croft, keepers);
  await refreshAliases(croft);
  const newcomers = listNewcomers(croft, await readFolders(croft));
  await welcome(croft, keepers, newcomers);
  if (newcomers.length > 0) await amendFolders(croft, newcomers, { isNew: undefined });
}

async function followFolders(croft: Croft, keepers: GetKeepers): Promise<void> {
  for (;;) {
    const present = listIdentities(croft);
    const move = nextMove(await readFolders(croft), present, croft.now());
    if (move) await apply(croft, await keepers(), move);
    await updateFolders(croft, (known) => {
      if (!move) return refreshed(known, present, croft.now()).forEach((folder) => known.set(folder.key, folder));
      const folder = known.get(move.from);
      known.delete(move.from);
      if (folder && move.to !== undefined) known.set(move.to, { ...folder, key: move.to });
    });
    if (!move) return;
    if (move.to !== undefined && present.has(move.to)) croft.nudge(move.to);
  }
}

/** Brings the state into line with the folders. It asks for the keepers only if one is new or has moved. */
export async function followMoves(croft: Croft, keepers: GetKeepers): Promise<void> {
  const known = await readFolders(croft);
  const present = listIdentities(croft);
  const now = croft.now();
  const hasNews = refreshed(known, present, now).length + listNewcomers(croft, known).length > 0;
  if (nextMove(known, present, now) || hasNews || (await areAliasesStale(croft)))
    await exclusively(croft, () => follow(croft, keepers));
}

/** For a rename that came by git, which makes a new folder. */
export function followRename(croft: Croft, keepers: Keeper[], from: string, to: string): Promise<void> {
  return exclusively(croft, async () => {
    await follow(croft, () => keepers);
    await apply(croft, keepers, { from, to });
    await refreshAliases(croft);
    croft.nudge(to);
  });
}

/** For a rename that came by git, of a project that has no state but what is in its folder. */
export function rememberRename(croft: Croft, from: string, to: string): Promise<void> {
  return exclusively(croft, async () => {
    await noteRename(croft, from, to);
    await refreshAliases(croft);
  });
}

/** Ends a project's work, has `remove` take its folder away, and forgets its state. */
export function endProject(croft: Croft, keepers: Keeper[], key: string, remove: () => unknown): Promise<void> {
  return exclusively(croft, async () => {
    for (const keeper of keepers) await keeper.halt?.(croft, key);
    await remove();
    await apply(croft, keepers, { from: key });
    await updateFolders(croft, (known) => known.delete(key));
  });
}
