/** Finds a query in a file's lines, also where a sentence is wrapped over several. Pure. */
import { matches, type Query } from '../../../schema/query.ts';

/** A blank line, or one that begins a heading, a list's item or a table's row. */
const BEGINS_ANEW = /^[\s>]*($|#+ |[-*+] |\d+[.)] |\|)/;
const IS_WHOLE = /^[\s>]*($|#+ |\|)/;

export const unwrap = (lines: string[]): string => lines.join('\n').replace(/\r?\n[ \t>]*/g, ' ');

/** Each shortest run of at most `reach` lines of one paragraph that holds the query. */
export function* findLines(query: Query, lines: string[], reach: number): Generator<{ index: number; text: string }> {
  let run: string[] = [];
  for (const [at, line] of lines.entries()) {
    const goesOn = reach > 1 && !BEGINS_ANEW.test(line) && !IS_WHOLE.test(run.at(-1) ?? '');
    run = goesOn ? [...run, line].slice(-reach) : [line];
    if (!matches(query, unwrap(run))) continue;
    while (run.length > 1 && matches(query, unwrap(run.slice(1)))) run.shift();
    yield { index: at + 1 - run.length, text: unwrap(run) };
    run = [];
  }
}
