/** Puts changes on top of each other, in the object store alone. */
import { treeOf } from '../../adapters/git/branches.ts';
import { type Applied, applyChange, type Change } from '../../adapters/git/change.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';

export interface Item {
  name: string;
  change: Change;
  /** The names of the earlier items that it cannot go without. */
  after: string[];
}

/** An item, and the files as they are with it and all before it. */
export interface Joined<Each extends Item> {
  item: Each;
  tree: string;
  /** It has added nothing. */
  addsNothing: boolean;
}

export interface Conflict<Each extends Item> extends Pick<Applied, 'messages'> {
  item: Each;
  files: string[];
}

/** Leaves out an item that conflicts, and each that is after one that is left out or missing. */
export async function join<Each extends Item>(
  repo: Repo,
  onto: string,
  items: Each[],
): Promise<{ joined: Joined<Each>[]; conflicts: Conflict<Each>[] }> {
  const joined: Joined<Each>[] = [];
  const conflicts: Conflict<Each>[] = [];
  const base = await treeOf(repo, onto);
  for (const item of items) {
    if (!item.after.every((name) => joined.some((each) => each.item.name === name))) continue;
    const before = joined.at(-1)?.tree ?? base;
    const { tree, conflicts: files, messages } = await applyChange(repo, item.change, before === base ? onto : before);
    if (files.length === 0) joined.push({ item, tree, addsNothing: tree === before });
    else if (await isAncestor(repo, item.change.head, onto)) joined.push({ item, tree: before, addsNothing: true });
    else conflicts.push({ item, files, messages });
  }
  return { joined, conflicts };
}
