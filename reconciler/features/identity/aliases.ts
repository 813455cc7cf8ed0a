/**
 * The names that a renamed project has lately had on this machine. A reset, a stash or an old branch undoes a rename and
 * leaves no trace of it in git's history, so only this record can send the chats back to the earlier name.
 */
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { readBlobs } from '../../adapters/git/objects.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { readEssence } from './essence.ts';

const KEPT_MS = 30 * 86_400_000;
const MAX_ESSENCES = 20;

const aliasesSchema = z.object({
  /** The name that has the project's state. */
  current: z.string(),
  others: z.array(z.string()),
  /** What `essenceOf` has given for it. A project with another essence is a stranger, whatever its name. */
  essences: z.array(z.string()),
  renamedAt: z.number(),
});

type Aliases = z.infer<typeof aliasesSchema>;

const store = defineStore({
  path: 'aliases.json',
  version: 1,
  schema: z.object({ projects: z.array(aliasesSchema) }),
  onDamage: 'rebuild',
});

const readAll = ({ stateDir }: Croft): Aliases[] => store.at(stateDir).read()?.projects ?? [];

/** Call it under the lock of moves. */
async function writeAll({ stateDir }: Croft, all: Aliases[]): Promise<void> {
  const projects = all.filter(({ others }) => others.length > 0);
  await store.at(stateDir).update(() => (projects.length === 0 ? undefined : { projects }));
}

const namesOf = ({ current, others }: Aliases): string[] => [current, ...others];

/** Undefined where no project has this name now, or its file is broken and so says nothing of who it is. */
function essenceAt(croft: Croft, key: string): string | undefined {
  const project = croft.tree.read(key);
  return project && !project.orphaned && project.held === undefined ? readEssence(croft, key) : undefined;
}

/** The name under which the project that once had this one is in the working tree now. */
export function findAlias(croft: Croft, key: string): string | undefined {
  const aliases = readAll(croft).find((each) => namesOf(each).includes(key));
  return (
    aliases && namesOf(aliases).find((name) => name !== key && aliases.essences.includes(essenceAt(croft, name) ?? ''))
  );
}

/** `readCommitted` gives the essence that git has for the project under its earlier name. */
export async function addAlias(
  croft: Croft,
  from: string,
  to: string,
  readCommitted: () => Promise<string | undefined>,
): Promise<void> {
  const all = readAll(croft);
  const known = all.find(({ current }) => current === from) ?? all.find((each) => namesOf(each).includes(from));
  const essences = known?.essences ?? [await readCommitted()].filter((essence) => essence !== undefined);
  const others = (known ? namesOf(known) : [from]).filter((name) => name !== to);
  // A name belongs to one project only.
  const rest = all
    .filter((each) => each !== known && each.current !== to)
    .map((each) => ({ ...each, others: each.others.filter((name) => name !== to) }));
  await writeAll(croft, [...rest, { current: to, others, essences, renamedAt: croft.now() }]);
}

/** For a project that has been deleted, so that none of its names leads to whatever takes another. */
export async function dropAliases(croft: Croft, key: string): Promise<void> {
  const all = readAll(croft);
  const kept = all.filter(({ current }) => current !== key);
  if (kept.length < all.length) await writeAll(croft, kept);
}

/**
 * Whether the project under one of the other names is a different one. While the current name is in use too, it is the
 * same project only where git has restored it beside an uncommitted copy, as in `git restore .` before `git clean`.
 */
async function isStranger(croft: Croft, { current, essences }: Aliases, name: string): Promise<boolean> {
  const essence = essenceAt(croft, name);
  if (essence === undefined) return false;
  if (!essences.includes(essence)) return true;
  if (essenceAt(croft, current) === undefined) return false;
  return (await readBlobs(croft, [`HEAD:${fileIn(current)}`]))[0] !== undefined;
}

/** Takes in an edit of the project's file, and gives up the names that other projects have taken. */
async function refreshed(croft: Croft, aliases: Aliases): Promise<Aliases> {
  const own = essenceAt(croft, aliases.current);
  const essences = own === undefined ? aliases.essences : [...new Set([...aliases.essences, own])];
  // The first is the one that git had, and that a reset brings back.
  if (essences.length > MAX_ESSENCES) essences.splice(1, 1);
  const others: string[] = [];
  for (const name of croft.now() - aliases.renamedAt > KEPT_MS ? [] : aliases.others)
    if (!(await isStranger(croft, { ...aliases, essences }, name))) others.push(name);
  return { ...aliases, essences, others };
}

const refreshedAll = (croft: Croft, all: Aliases[]): Promise<Aliases[]> =>
  Promise.all(all.map((aliases) => refreshed(croft, aliases)));

export async function areAliasesStale(croft: Croft): Promise<boolean> {
  const all = readAll(croft);
  return !isDeepStrictEqual(all, await refreshedAll(croft, all));
}

export async function refreshAliases(croft: Croft): Promise<void> {
  if (await areAliasesStale(croft)) await writeAll(croft, await refreshedAll(croft, readAll(croft)));
}
