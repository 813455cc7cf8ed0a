import { lineEndingOf } from '../lines.ts';
import { gapAfter, openerOf, proseLines, sectionHeadings } from './outline.ts';

const TITLE = 'Curated notes';

/** Where the section's text lies. A comment directly under the heading explains the section, and is not part of it. */
function findSection(text: string): { start: number; end: number } | undefined {
  const headings = sectionHeadings(text);
  const index = headings.findIndex(({ level, title }) => level === 2 && title.toLowerCase() === TITLE.toLowerCase());
  const heading = headings[index];
  if (!heading) return undefined;
  const end = headings[index + 1]?.start ?? text.length;
  const comment = /^\s*<!--[^]*?-->[ \t]*\r?\n?/.exec(text.slice(heading.end, end));
  return { start: heading.end + (comment?.[0].length ?? 0), end };
}

/** CLAUDE.md divided into the sweeper's notes and all the rest, which is a person's. */
export function splitCurated(text: string): { curated: string; rest: string } {
  const { start, end } = findSection(text) ?? { start: 0, end: 0 };
  return { curated: text.slice(start, end).trim(), rest: text.slice(0, start) + text.slice(end) };
}

/** Defuses whatever would move the end of the section: a heading of its own rank, or a block left open. */
function contain(notes: string): string {
  let text = notes.replaceAll('<!--', '&lt;!--');
  for (const line of proseLines(text).reverse()) {
    if (openerOf(line) !== undefined) text = text.slice(0, line.start) + text.slice(line.end);
  }
  for (const { start, end, title } of sectionHeadings(text).reverse()) {
    const heading = title.toLowerCase() === TITLE.toLowerCase() ? '' : `### ${title}\n`;
    text = text.slice(0, start) + heading + text.slice(end);
  }
  // Taking lines out can bring together others that form a new heading.
  return text === notes ? text : contain(text.trim());
}

/** Replaces the text under `## Curated notes`, adding the heading at the end if need be. Every other byte stays. */
export function replaceCurated(text: string, notes: string): string {
  const newline = lineEndingOf(text);
  const body = contain(notes.replace(/\r\n?/g, '\n').trim()).replaceAll('\n', newline) + newline;
  const section = findSection(text);
  if (!section) return `${text}${gapAfter(text, newline)}## ${TITLE}${newline}${newline}${body}`;
  const before = text.slice(0, section.start);
  const after = text.slice(section.end);
  return before + gapAfter(before, newline) + body + (after === '' ? '' : newline) + after;
}
