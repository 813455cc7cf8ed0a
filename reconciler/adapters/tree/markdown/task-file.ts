/** Edits of a task file that keep every other byte. */
import { makeParsable, splitTask } from '../../../../schema/front-matter.ts';
import { RESULT_HEADING } from '../../../../schema/task.ts';
import { editYaml } from '../edit.ts';
import { lineEndingOf } from '../lines.ts';

const eolOf = (source: string): string =>
  source.includes('\r') && !source.includes('\n') ? '\r' : lineEndingOf(source);

export function withKeys(path: string, source: string, keys: Record<string, string | undefined>): string {
  const { opening, yaml: written, closing, body } = splitTask(source);
  const { yaml, restore } = makeParsable(written);
  const edits = Object.entries(keys).map(([key, value]) => ({ path: [key], value }));
  const eol = eolOf(source);
  const edited = yaml === '' ? editYaml(path, '', edits).replaceAll('\n', eol) : restore(editYaml(path, yaml, edits));
  if (opening !== '') return opening + edited + closing + body;
  const bom = source.startsWith('\uFEFF') ? '\uFEFF' : '';
  return `${bom}---${eol}${edited}---${eol}${source.slice(bom.length)}`;
}

/** They go at the end of the Result section, which is begun at the end of the file. */
export function withEntries(source: string, entries: string[]): string {
  if (entries.length === 0) return source;
  const eol = eolOf(source);
  const heading = [...source.matchAll(RESULT_HEADING)].at(-1);
  const start = heading ? heading.index + heading[0].length : source.length;
  const next = source.slice(start).search(/^#{1,2} /m);
  const before = next === -1 ? source : source.slice(0, start + next);
  const after = source.slice(before.length);
  const end = before.slice(-4).replace(/\r\n?/g, '\n');
  const gap = end.endsWith('\n\n') ? '' : end.endsWith('\n') ? '\n' : '\n\n';
  const added = `${gap}${heading ? '' : '## Result\n\n'}${entries.join('\n\n')}\n${after === '' ? '' : '\n'}`;
  return before + added.replaceAll('\n', eol) + after;
}
