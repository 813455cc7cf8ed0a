/** Finds the front matter of a Markdown file, in a way that lets an edit keep every other byte. */

/** A file that was converted for Windows twice has two CRs before each LF. */
export const LINE_END = /\r{0,2}\n|\r/g;
export const OPENING = /^\s*---[ \t]*[\r\n]/;
const FRONT_MATTER = /^(\s*---[ \t]*(?:\r{0,2}\n|\r))([^]*?)(?<=[\r\n])((?:---|\.\.\.)[ \t]*(?:\r{0,2}\n|\r|$))/;

/** Together the parts are the file, byte for byte. A BOM is part of the opening. */
export function splitTask(source: string): { opening: string; yaml: string; closing: string; body: string } {
  const [whole = '', opening = '', yaml = '', closing = ''] = FRONT_MATTER.exec(source) ?? [];
  return { opening, yaml, closing, body: source.slice(whole.length) };
}

const PEOPLE_LINE = /^(?:assignee|reporter):.*/gm;
/** A noncharacter, which Unicode sets aside for a program's own use. */
const AT_STAND_IN = '\uFDD0';

/**
 * Front matter may have two things that the YAML parser refuses: lines that all end in CR, and Backlog.md's unquoted
 * `assignee: @ada`. Each is swapped for something that parses, and `restore` swaps it back after an edit.
 */
export function makeParsable(written: string): { yaml: string; restore: (edited: string) => string } {
  const [first = '\n', other] = new Set(written.match(LINE_END));
  const lineEnd = other === undefined ? first : '\n';
  const swap = (yaml: string, from: string, to: string): string =>
    yaml.replace(PEOPLE_LINE, (line) => line.replaceAll(from, to));
  return {
    yaml: swap(written, '@', AT_STAND_IN).replaceAll(lineEnd, '\n'),
    restore: (edited) => swap(edited, AT_STAND_IN, '@').replaceAll('\n', lineEnd),
  };
}
