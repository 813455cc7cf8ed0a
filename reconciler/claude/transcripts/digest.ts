import { messagesOf, type Message } from './messages.ts';
import { recordsBackward } from './records.ts';
import { clip } from './text.ts';

export interface Digest {
  /** Oldest first. Tool calls come without their input and result. */
  messages: Pick<Message, 'role' | 'text' | 'at'>[];
  /** Older messages of the range did not fit. */
  cut: boolean;
  /** The offset past the last whole record: where the next digest starts. */
  end: number;
}

const MAX_MESSAGE = 3000;
/** Tool calls outnumber words by far, and say less. */
const MAX_TOOL_CALLS = 30;
const MESSAGE_OVERHEAD = 40;

/** The newest messages between two byte offsets, up to about `maxLength` characters. */
export async function readDigest(file: string, from: number, to: number, maxLength: number): Promise<Digest> {
  const messages: Digest['messages'] = [];
  let end = from;
  let length = 0;
  let toolCalls = 0;
  for await (const record of recordsBackward(file, from, to)) {
    if (record.whole) end = Math.max(end, record.end);
    for (const { role, text: whole, at } of messagesOf(record).reverse()) {
      if (role === 'system' || (role === 'tool' && ++toolCalls > MAX_TOOL_CALLS)) continue;
      const text = clip(whole, MAX_MESSAGE);
      length += text.length + MESSAGE_OVERHEAD;
      if (length > maxLength) return { messages: messages.reverse(), cut: true, end };
      messages.push({ role, text, at });
    }
  }
  return { messages: messages.reverse(), cut: false, end };
}
