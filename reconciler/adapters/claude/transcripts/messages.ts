import { clip, oneLine } from '../../../../schema/words.ts';
import type { ChatMessage } from '../../engine/chats.ts';
import { readPlainText } from '../input.ts';
import { type Entry, fieldsOf, type Result } from './entries.ts';
import type { TranscriptRecord } from './records.ts';

const MAX_TEXT = 100_000;
export const MAX_TOOL_TEXT = 8000;
const MAIN_ARGUMENTS = ['command', 'file_path', 'pattern', 'path', 'url', 'query', 'description', 'to'];
const ROLES = { prompt: 'user', reply: 'assistant', notice: 'system', interrupted: 'system', error: 'system' } as const;

function describeCall(name: string, input: unknown): string {
  const { questions } = fieldsOf(input);
  const asked = Array.isArray(questions) ? questions.map((each) => fieldsOf(each).question).join(' ') : undefined;
  const main = [...MAIN_ARGUMENTS.map((key) => fieldsOf(input)[key]), asked].find((value) => typeof value === 'string');
  return oneLine(`${name} ${main ?? ''}`, 160);
}

/** Undefined for an entry that is not shown by itself. */
export function toMessage(entry: Entry, { at, start }: TranscriptRecord, result?: Result): ChatMessage | undefined {
  if (entry.kind === 'call') {
    const input = clip(JSON.stringify(entry.input ?? {}, null, 2), MAX_TOOL_TEXT);
    const tool = { name: entry.name, input, result: result?.text, failed: result?.failed, denied: result?.isDenied };
    return { role: 'tool', text: describeCall(entry.name, entry.input), at, offset: start, tool };
  }
  if (entry.kind === 'result' || entry.kind === 'title' || entry.kind === 'usage' || entry.kind === 'turn-end') {
    return undefined;
  }
  const text = clip(entry.text, MAX_TEXT);
  return { role: ROLES[entry.kind], text, ...(entry.kind === 'prompt' && readPlainText(text)), at, offset: start };
}
