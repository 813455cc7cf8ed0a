import { lineEndingOf } from '../lines.ts';
import { gapAfter, type Heading, linesOf, sectionHeadings } from './outline.ts';

const dateOf = ({ level, title }: Heading): string | undefined =>
  level === 2 ? /^\d{4}-\d\d-\d\d\b/.exec(title)?.[0] : undefined;

/** A changelog runs newest first unless its own dates say otherwise. */
function runsOldestFirst(headings: Heading[]): boolean {
  const dates = headings.flatMap((heading) => dateOf(heading) ?? []);
  return (dates.at(0) ?? '') < (dates.at(-1) ?? '');
}

function extendSection(text: string, heading: Heading, end: number, entries: string[]): string {
  const newline = lineEndingOf(text);
  const lines = linesOf(text.slice(heading.end, end)).filter((line) => line.text !== '');
  const present = new Set(lines.map((line) => line.text));
  const added = entries.filter((entry) => !present.has(entry));
  if (added.length === 0) return text;
  const at = heading.end + (lines.at(-1)?.end ?? 0);
  const lineEnd = text[at - 1] === '\n' ? '' : newline;
  return text.slice(0, at) + lineEnd + added.map((entry) => entry + newline).join('') + text.slice(at);
}

function insertSection(text: string, at: number, date: string, entries: string[]): string {
  const newline = lineEndingOf(text);
  const before = text.slice(0, at);
  const after = text.slice(at);
  const section = [`## ${date}`, '', ...entries, ''].join(newline);
  return before + gapAfter(before, newline) + section + (after === '' ? '' : newline) + after;
}

/**
 * Adds one-line bullets under the heading of `date`. The result is the old text with one insertion. A bullet that the
 * day already has is skipped, so doing this twice is the same as doing it once.
 */
export function addToChangelog(text: string, date: string, bullets: string[]): string {
  const entries = [...new Set(bullets)].map((bullet) => `- ${bullet}`);
  if (entries.length === 0) return text;
  const headings = sectionHeadings(text);
  const today = headings.find((heading) => dateOf(heading) === date);
  if (today) {
    const next = headings.find(({ start }) => start > today.start);
    return extendSection(text, today, next?.start ?? text.length, entries);
  }
  const below = runsOldestFirst(headings) ? undefined : headings.find((heading) => dateOf(heading) !== undefined);
  return insertSection(text, below?.start ?? text.length, date, entries);
}

/** The newest part of a changelog, in whole lines, within `maxLength`. */
export function recentChangelog(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  if (runsOldestFirst(sectionHeadings(text))) {
    const tail = text.slice(-maxLength);
    return tail.slice(tail.indexOf('\n') + 1);
  }
  const head = text.slice(0, maxLength);
  return head.slice(0, head.lastIndexOf('\n') + 1);
}
