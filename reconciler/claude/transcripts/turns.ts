import type { Entry } from './entries.ts';
import { recordsBackward } from './records.ts';

/** Whether this entry, as the last of a chat, leaves the turn over. Undefined if it says nothing about that. */
function endsTurn(entry: Entry): boolean | undefined {
  switch (entry.kind) {
    case 'turn-end':
    case 'interrupted':
    case 'error':
      return true;
    case 'reply':
      return entry.final;
    case 'prompt':
    case 'call':
    case 'result':
      return false;
    default:
      return undefined;
  }
}

/** False while the chat stands in the middle of a turn: its agent is at work, or died there. */
export async function hasTurnEnded(file: string): Promise<boolean> {
  for await (const { entries } of recordsBackward(file)) {
    const ended = entries.map(endsTurn).findLast((answer) => answer !== undefined);
    if (ended !== undefined) return ended;
  }
  return true;
}

export interface Reply {
  text: string;
  /** The text is an API error, not the model's words. */
  failed: boolean;
}

/** The last thing that the model said after a byte offset. */
export async function readReply(file: string, since = 0): Promise<Reply | undefined> {
  for await (const { entries } of recordsBackward(file, since)) {
    const said = entries.flatMap((entry) => (entry.kind === 'reply' || entry.kind === 'error' ? [entry] : []));
    if (said.length > 0) {
      return { text: said.map(({ text }) => text).join('\n\n'), failed: said.some(({ kind }) => kind === 'error') };
    }
  }
  return undefined;
}
