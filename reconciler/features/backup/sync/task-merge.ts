/** A task's file is changed by a person on one machine while Croft writes in it on another. Pure. */
import { splitTask } from '../../../../schema/front-matter.ts';
import type { TaskStatus } from '../../../../schema/task-status.ts';
import { digestOfEntry, OWN_KEYS, parseTask, type TaskFile } from '../../../../schema/task.ts';
import { withEntries, withKeys } from '../../../adapters/tree/markdown/task-file.ts';

/** Its front matter without what Croft writes. */
function ownFront(path: string, source: string): string {
  const bare = Object.fromEntries(['status', ...OWN_KEYS].map((key) => [key, undefined]));
  return splitTask(withKeys(path, source, bare)).yaml.replace(/^\{\}\s*$/, '');
}

/** The source that has changed this part, or `lead`. Undefined if both have, each in its own way. */
function pick(partOf: (source: string) => string, base: string, lead: string, other: string): string | undefined {
  const [was, first, second] = [base, lead, other].map(partOf);
  return second === was || second === first ? lead : first === was ? other : undefined;
}

/** A status that a person has set outranks Croft's progress, but for a landing. An approval holds only for the work that it was given to. */
function statusOf(was: TaskFile, lead: TaskFile, other: TaskFile): TaskStatus {
  const isPersonsChange = other.status !== was.status && other.entries.length <= was.entries.length;
  if (!isPersonsChange || (lead.status === 'done' && other.status !== 'reverted')) return lead.status;
  return other.status === 'approved' && other.head !== lead.head ? lead.status : other.status;
}

/** Undefined where people differ. If two machines have written in it, the keys are those of `holder`, who has its claim. */
export function mergeTask(
  path: string,
  base: string,
  sides: [string, string],
  holder?: string | null,
): string | undefined {
  const read = (source: string): TaskFile => parseTask(path, source);
  const count = (source: string): number => read(source).entries.length;
  // Both may have the holder's entries, and then the one with more of them is the later.
  const advanced = sides.filter((side) => count(side) > count(base)).toSorted((a, b) => count(b) - count(a));
  const lead = advanced.length === 1 ? advanced[0] : advanced.find((side) => read(side).machine === holder);
  if (lead === undefined || !sides.every((side) => read(side).readable)) return undefined;
  const other = sides.find((side) => side !== lead) ?? lead;
  const front = pick((source) => ownFront(path, source), base, lead, other);
  const text = pick((source) => read(source).text, base, lead, other);
  if (front === undefined || text === undefined) return undefined;

  const { opening, yaml, closing } = splitTask(front);
  const keys = Object.fromEntries(OWN_KEYS.map((key) => [key, read(lead)[key]]));
  const status = statusOf(read(base), read(lead), read(other));
  const has = new Set(read(text).entries.map(digestOfEntry));
  return withEntries(
    withKeys(path, opening + yaml + closing + splitTask(text).body, { status, ...keys }),
    read(text === lead ? other : lead).entries.filter((entry) => !has.has(digestOfEntry(entry))),
  );
}

/** Whether removing the file, as a person has on the other machine, loses nothing that a person wrote. */
export function isOnlyCrofts(path: string, base: string, changed: string): boolean {
  const was = parseTask(path, base);
  const now = parseTask(path, changed);
  return now.machine !== undefined && now.text === was.text && ownFront(path, base) === ownFront(path, changed);
}
