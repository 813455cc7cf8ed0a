/** What a person who attaches sees, and what they type. */
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { showControls } from '../../adapters/claude/index.ts';

const MARK_PASTES = '\x1b[?2004h';

export interface Keys {
  /** What was typed and pasted up to an Enter. */
  onText: (text: string) => void;
  onEscape: () => void;
}

/** Gives the function that shows a line above what is being typed. */
export function openScreen({ onText, onEscape }: Keys): (text: string) => void {
  const input = createInterface({ input: process.stdin, output: process.stdout, escapeCodeTimeout: 50 });
  const lines: string[] = [];
  let isPasting = false;
  input.on('SIGINT', onEscape).on('line', (line) => {
    lines.push(line);
    if (isPasting) return;
    const text = lines.splice(0).join('\n');
    if (text.trim() === '') input.prompt();
    else onText(text);
  });
  process.stdin.on('keypress', (_, { name }: { name?: string } = {}) => {
    if (name === 'escape') onEscape();
    if (name === 'paste-start' || name === 'paste-end') isPasting = name === 'paste-start';
  });
  process.stdout.write(MARK_PASTES);
  return (text) => {
    process.stdout.write(`\r\x1b[K${showControls(stripVTControlCharacters(text))}\n`);
    input.prompt(true);
  };
}
