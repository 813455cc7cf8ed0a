/** One file's patch as numbered, highlighted lines. */
import { type Highlight, languageOf, loadHighlighter } from './highlight.ts';
import { escapeHtml } from './html.ts';

const HUNK = /^@@ -(\d+)\S* \+(\d+)\S* @@.*$/m;

/** Highlights lines together, so that a comment or a string can span them, and gives each with its tags balanced. */
function highlightLines(lines: string[], language: string, highlight: Highlight): string[] {
  const open: string[] = [];
  return highlight(lines.join('\n'), language)
    .split('\n')
    .map((line) => {
      const before = open.join('');
      for (const [tag] of line.matchAll(/<span[^>]*>|<\/span>/g)) {
        if (tag === '</span>') open.pop();
        else open.push(tag);
      }
      return before + line + '</span>'.repeat(open.length);
    });
}

/** HTML that goes below a line of the file as it is now, or below the first line after that which the diff has. */
export interface Note {
  line: number;
  html: string;
}

interface Rendering {
  language: string;
  highlight: Highlight;
  /** Its line numbers are buttons. */
  takesRemarks: boolean;
  /** Those that have not been placed yet, in order. */
  notes: Note[];
}

function renderNumber(number: number, isRemoved: boolean, { takesRemarks }: Rendering): string {
  if (!takesRemarks) return `<span class="number" data-line="${number}"></span>`;
  const label = `Remark on ${isRemoved ? 'removed ' : ''}line ${number}`;
  return `<button class="number" data-line="${number}" tabindex="-1" aria-label="${label}"></button>`;
}

function takeNotes({ notes }: Rendering, upTo: number): string {
  const due = notes.splice(0, notes.findLastIndex(({ line }) => line <= upTo) + 1);
  return due.map(({ html }) => html).join('');
}

function renderHunk(hunk: string, rendering: Rendering): string {
  const [header = '', ...lines] = hunk.replace(/\r?\n$/, '').split(/\r?\n/);
  let [old = 0, now = 0] = HUNK.exec(header)?.slice(1).map(Number) ?? [];
  const side = (marks: RegExp): string[] =>
    highlightLines(
      lines.filter((line) => marks.test(line)).map((line) => line.slice(1)),
      rendering.language,
      rendering.highlight,
    ).reverse();
  const before = side(/^[ -]/);
  const after = side(/^[ +]/);
  const row = (tag: string, number: number, mark: string, code = ''): string =>
    `<${tag} class="line">${renderNumber(number, tag === 'del', rendering)}<span class="code"><span class="mark">${mark}</span>${code}</span></${tag}>`;
  const rows = lines.map((line) => {
    if (line.startsWith('+')) return row('ins', now, '+', after.pop()) + takeNotes(rendering, now++);
    if (line.startsWith('-')) return row('del', old++, '-', before.pop());
    if (!line.startsWith(' ')) return `<span class="hunk">${escapeHtml(line)}</span>`;
    old++;
    before.pop();
    // A note on lines that were removed goes directly below those.
    return takeNotes(rendering, now) + row('span', now++, ' ', after.pop());
  });
  return `<span class="hunk">${escapeHtml(header)}</span>${rows.join('')}`;
}

export async function renderFileDiff(
  patch: string,
  path: string,
  { takesRemarks = false, notes = [] }: Partial<Pick<Rendering, 'takesRemarks' | 'notes'>> = {},
): Promise<string> {
  const highlight = await loadHighlighter();
  const sorted = notes.toSorted((a, b) => a.line - b.line);
  const rendering = { language: languageOf(path), highlight, takesRemarks, notes: sorted };
  const hunks = patch.split(/^(?=@@ )/m).map((hunk) => renderHunk(hunk, rendering));
  // Tab reaches the first number of each file, and the arrow keys the others.
  return hunks.join('').replace('tabindex="-1" aria-label', 'aria-label') + takeNotes(rendering, Infinity);
}
