import { clip } from '../../../../schema/words.ts';
import type { ChatMessage } from '../../engine/chats.ts';
import { toMessage } from './messages.ts';
import { recordsBackward } from './records.ts';
import { rewoundIn } from './rewound.ts';

export interface Digest {
  /** Oldest first. Tool calls come without their input and result. */
  messages: Pick<ChatMessage, 'role' | 'text' | 'at'>[];
  /** Older messages of the range did not fit. */
  cut: boolean;
  /** The offset past the last whole record: where the next digest starts. */
  end: number;
}

const MAX_MESSAGE = 3000;
/** Tool calls outnumber words by far, and say less. */
const MAX_TOOL_CALLS = 30;
const MESSAGE_OVERHEAD = 40;

/** The newest messages between two byte offsets, up to about `maxLength` characters. None is rewound. */
export async function readDigest(file: string, from: number, to: number, maxLength: number): Promise<Digest> {
  const messages: Digest['messages'] = [];
  const failed = new Set<string>();
  const isRewound = await rewoundIn(file);
  let end = from;
  let length = 0;
  let toolCalls = 0;
  for await (const record of recordsBackward(file, from, to)) {
    if (record.whole) end = Math.max(end, record.end);
    if (await isRewound(record.start)) continue;
    for (const entry of record.entries.toReversed()) {
      if (entry.kind === 'result' && entry.failed && toolCalls < MAX_TOOL_CALLS) failed.add(entry.id);
      const message = toMessage(entry, record);
      if (!message || (message.role === 'tool' && ++toolCalls > MAX_TOOL_CALLS)) continue;
      const { role, at } = message;
      const text = clip(message.text, MAX_MESSAGE) + (entry.kind === 'call' && failed.has(entry.id) ? ' (failed)' : '');
      length += text.length + MESSAGE_OVERHEAD;
      if (length > maxLength) return { messages: messages.reverse(), cut: true, end };
      messages.push({ role, text, at });
    }
  }
  return { messages: messages.reverse(), cut: false, end };
}
