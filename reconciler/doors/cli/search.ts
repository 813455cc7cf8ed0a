import { posix } from 'node:path';
import type { Command } from 'commander';
import { slugOf } from '../../../schema/names.ts';
import { isInside } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import type { Hit } from '../../features/search/index.ts';
import { addReport, impliedKey, openToRead, type ReportOptions, wholeNumber } from './command.ts';
import { paint, plainLine, print, printJson, remark } from './output.ts';

const feature = () => import('../../features/search/index.ts');

interface SearchFlags extends ReportOptions {
  project?: string;
  limit: number;
}

/** A file's place is a path that an editor can open from the root. */
function placeOf({ root, tree }: Croft, { key, file, line, chat }: Hit): string {
  if (file === undefined) return chat === undefined ? slugOf(key) : `${slugOf(key)} chat ${chat.slice(0, 8)}`;
  const { contentDir } = tree.require(key);
  const path = posix.join(isInside(root, contentDir) ? key : contentDir, file);
  return line === undefined ? path : `${path}:${line}`;
}

function printHit(croft: Croft, hit: Hit, marks: string[]): void {
  const place = paint('cyan', plainLine(placeOf(croft, hit))) + (marks.length > 0 ? ` (${marks.join(', ')})` : '');
  print(hit.file !== undefined && hit.line === undefined ? place : `${place}: ${plainLine(hit.text)}`);
}

async function runSearch(words: string[], flags: SearchFlags): Promise<void> {
  const croft = await openToRead(flags);
  const key = flags.project === undefined ? undefined : await impliedKey(croft, flags.project);
  const onUnreadable = (path: string, cause: string): void => remark(plainLine(`Left out ${path}: ${cause}`));
  const { describeNoHits, marksOf, search } = await feature();
  const hits: Hit[] = [];
  let found = 0;
  for await (const hit of search(croft, words.join(' '), { key, limit: flags.limit + 1, onUnreadable })) {
    if (++found > flags.limit) break;
    if (flags.json) hits.push(hit);
    else printHit(croft, hit, marksOf(hit));
  }
  const more = found > flags.limit;
  if (flags.json) printJson({ hits: hits.map((hit) => ({ project: slugOf(hit.key), ...hit })), more });
  else if (more) remark(`These are the first ${flags.limit}. Add a word, or raise --limit.`);
  else if (found === 0) remark(describeNoHits(croft, key));
}

export function addSearchCommand(program: Command): void {
  addReport(program, 'search <words...>', 'find text in names, notes, files and chats', [
    'search queen excluder',
    `search '"rate limit"' --project api`,
  ])
    .option('--project <slug>', 'search only this project')
    .option('--limit <count>', 'the most results', wholeNumber(1, 100_000), 100)
    .action(async (words: string[], flags: SearchFlags, command: Command) => {
      if (words.join('').trim() === '') command.error('error: give some words to search for');
      await runSearch(words, flags);
    });
}
