/** Two versions of a text, compared by line. Pure. */
import { diffArrays } from 'diff';

const MAX_EDITS = 4000;

export interface Hunk {
  /** Where it begins in the later version, from 1. */
  line: number;
  removed: string[];
  added: string[];
}

const linesOf = (text: string): string[] => (text === '' ? [] : text.split(/\r?\n/));

/** Versions that have little in common count as one hunk, since comparing them would take minutes. */
export function hunksOf(before = '', after = ''): Hunk[] {
  const removed = linesOf(before);
  const added = linesOf(after);
  const parts = diffArrays(removed, added, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ line: 1, removed, added }];
  const hunks: Hunk[] = [];
  let line = 1;
  let open: Hunk | undefined;
  for (const part of parts) {
    if (part.added || part.removed) {
      if (!open) hunks.push((open = { line, removed: [], added: [] }));
      open[part.added ? 'added' : 'removed'] = part.value;
    } else open = undefined;
    if (!part.removed) line += part.value.length;
  }
  return hunks;
}

/** The lines that the later version adds, each with its number. */
export function addedLines(before?: string, after?: string): { line: number; text: string }[] {
  return hunksOf(before, after).flatMap(({ line, added }) => added.map((text, at) => ({ line: line + at, text })));
}
