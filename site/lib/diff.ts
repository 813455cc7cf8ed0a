import { diffLines } from 'diff';
import { escapeHtml } from './html.ts';

/** The hunks of a unified diff as HTML, without the header lines before the first. */
export function renderPatch(patch: string): string {
  const lines = patch
    .slice(Math.max(0, patch.search(/^@@/m)))
    .replace(/\n$/, '')
    .split(/\r?\n/);
  return lines.map(renderLine).join('');
}

function renderLine(line: string): string {
  const text = escapeHtml(line);
  if (line.startsWith('+')) return `<ins>${text}</ins>`;
  if (line.startsWith('-')) return `<del>${text}</del>`;
  return line.startsWith('@@') ? `<span class="hunk">${text}</span>` : `<span>${text}</span>`;
}

/** What a tool call that edits or writes a file did, as a patch. Undefined for any other call. */
export function patchOfCall(input: Record<string, unknown>): string | undefined {
  const { file_path: file } = input;
  if (typeof file !== 'string') return undefined;
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [input];
  const hunks = edits.flatMap((edit) => {
    const { old_string: before = '', new_string: after = input.content } = Object(edit) as Record<string, unknown>;
    return typeof before === 'string' && typeof after === 'string' ? [`@@ ${file}\n${compare(before, after)}`] : [];
  });
  return hunks.length > 0 ? hunks.join('') : undefined;
}

function compare(before: string, after: string): string {
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
  const mark = ({ added, removed }: { added: boolean; removed: boolean }): string =>
    added ? '+' : removed ? '-' : ' ';
  return diffLines(ended(before), ended(after))
    .map((change) => change.value.replace(/[^\n]*\n/g, (line) => mark(change) + line))
    .join('');
}
