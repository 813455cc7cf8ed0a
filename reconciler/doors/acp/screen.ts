/** What a person who attaches sees, and what they type. */
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { showControls } from '../../adapters/claude/index.ts';

export interface Keys {
  onLine: (text: string) => void;
  onEscape: () => void;
}

/** Gives the function that shows a line above what is being typed. */
export function openScreen({ onLine, onEscape }: Keys): (text: string) => void {
  const input = createInterface({ input: process.stdin, output: process.stdout, escapeCodeTimeout: 50 });
  input.on('line', (line) => (line.trim() === '' ? input.prompt() : onLine(line))).on('SIGINT', onEscape);
  process.stdin.on('keypress', (_, key: { name?: string } | undefined) => key?.name === 'escape' && onEscape());
  return (text) => {
    process.stdout.write(`\r\x1b[K${showControls(stripVTControlCharacters(text))}\n`);
    input.prompt(true);
  };
}
