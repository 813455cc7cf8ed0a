/**
 * A name can belong to one project after another: these are its lives, counted from 0. Each snapshot lists the lives
 * that its machine has seen end, and so says which life its folder of that name holds. Pure.
 */
import * as z from 'zod';
import { isSlug } from '../../../schema/names.ts';

const lifeSchema = z.object({ key: z.string().refine(isSlug), life: z.number().int().nonnegative() });
const endingSchema = z.object({
  /** Tells this ending from others, where two machines each report it. */
  mark: z.string(),
  /** These two tell whether a working tree still has that project, or has it again. */
  essence: z.string(),
  removals: z.number().optional(),
  /** The project that took its name has the same essence. */
  hasTwin: z.boolean().optional(),
  /** What that project was renamed to; or a later life of its own name, if it has come back. Absent if it was deleted. */
  next: lifeSchema.optional(),
});
const fileSchema = z.array(z.tuple([z.string(), z.array(endingSchema)]));

export type Life = z.infer<typeof lifeSchema>;
export type Ending = z.infer<typeof endingSchema>;
/** By key, oldest first. */
export type Endings = ReadonlyMap<string, Ending[]>;

/** The lives of names that any machine has seen end, and those that this one has cleared up after. */
export interface KnownEndings {
  all: Endings;
  own: Endings;
}

export function parseEndings(text: string | undefined): Endings {
  return new Map(text === undefined ? [] : fileSchema.parse(JSON.parse(text)));
}

export const formatEndings = (endings: Endings): string => `${JSON.stringify([...endings])}\n`;

export const lifeOf = (endings: Endings, key: string): number => endings.get(key)?.length ?? 0;

/** The endings of a name that this machine has cleared up after, with what any machine knows of them. */
export const appliedEndings = ({ all, own }: KnownEndings, key: string): Ending[] =>
  (all.get(key) ?? []).slice(0, lifeOf(own, key));

/** The ending of this machine's current life of a name, which only another machine has seen so far. */
export const pendingEnding = ({ all, own }: KnownEndings, key: string): Ending | undefined =>
  all.get(key)?.[lifeOf(own, key)];

/** Whether another machine has given this name to a new project, for which this one has yet to make room. */
export const isOutlived = (endings: KnownEndings, key: string): boolean => pendingEnding(endings, key) !== undefined;

/** Where machines disagree on how a life ended, a return outranks a rename, and a rename outranks a deletion. */
export function joinEndings(all: Endings[]): Endings {
  const joined = new Map<string, Ending[]>();
  for (const [key, endings] of all.flatMap((each) => [...each])) {
    const known = joined.get(key) ?? [];
    const rank = (ending?: Ending): number => (ending?.next === undefined ? 0 : ending.next.key === key ? 2 : 1);
    const better = endings.map((ending, life) => (rank(known[life]) > rank(ending) ? (known[life] as Ending) : ending));
    joined.set(key, [...better, ...known.slice(better.length)]);
  }
  return joined;
}

/** The folder in which a snapshot keeps the chats of an earlier life, for when that project is renamed or comes back. */
export const pastFolder = ({ key, life }: Life): string => `${key}@${life}`;

/** `endings` are those of the snapshot that has this folder. */
export function lifeOfFolder(endings: Endings, folder: string): Life {
  const [key = '', life] = folder.split('@');
  return { key, life: life === undefined ? lifeOf(endings, key) : Number(life) };
}

/** The life that a project is in now, after any renames. Undefined if it was deleted. */
export function followLife(endings: Endings, from: Life, met: string[] = []): Life | undefined {
  const ending = endings.get(from.key)?.[from.life];
  if (!ending) return from;
  const next = met.includes(pastFolder(from)) ? undefined : ending.next;
  return next && followLife(endings, next, [...met, pastFolder(from)]);
}

/** The present name of the project that this machine still has under `key`. Undefined if it was deleted. */
export const presentName = ({ all, own }: KnownEndings, key: string): string | undefined =>
  followLife(all, { key, life: lifeOf(own, key) })?.key;
