import { type Command, InvalidArgumentError } from 'commander';
import { addReport } from '../command.ts';
import type { SearchFlags } from '../tools/search.ts';

function parseLimit(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('A limit is a whole number from 1.');
  return Number(text);
}

export function addToolCommands(program: Command): void {
  addReport(program, 'search <words...>', 'find text in names, notes, files and chats', [
    'search queen excluder',
    `search '"rate limit"' --project api`,
  ])
    .option('--project <slug>', 'search only this project')
    .option('--limit <count>', 'the most results', parseLimit, 100)
    .action(async (words: string[], flags: SearchFlags, command: Command) => {
      if (words.join('').trim() === '') command.error('error: give some words to search for');
      await (await import('../tools/search.ts')).runSearch(words, flags);
    });
}
