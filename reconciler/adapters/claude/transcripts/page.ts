import { clip } from '../../../../schema/words.ts';
import type { ChatMessage, MessagePage, Work } from '../../engine/chats.ts';
import { type Call, type Entry, fieldsOf, type Result } from './entries.ts';
import { MAX_TOOL_TEXT, toMessage } from './messages.ts';
import { recordsBackward, recordsForward, type TranscriptRecord } from './records.ts';
import { rewoundIn } from './rewound.ts';
import { type FindSubagent, startsSubagent, subagentsOf } from './subagents.ts';

const PAGE_MESSAGES = 100;
const PAGE_BYTES = 8 * 1024 * 1024;
const WORK_MESSAGES = 200;

/** The messages of a chat or a subagent, newest first, and the results whose calls are still to come. */
interface Thread {
  messages: ChatMessage[];
  results: Map<string, Result>;
  cut: boolean;
}

/** What the threads of one page share. */
interface Reading {
  bytes: number;
  findSubagent: FindSubagent;
  /** Old versions wrote subagents into the chat's own file. These are by the id of the record that each needs next. */
  unfinished: Map<string, Thread>;
  /** The same by their prompt, which is all that ties one to its call. */
  byPrompt: Map<unknown, Thread>;
}

const newThread = (): Thread => ({ messages: [], results: new Map(), cut: false });
const toWork = ({ messages, cut }: Thread): Work => ({ messages: messages.toReversed(), cut });

async function workOf(reading: Reading, call: Call, result?: Result): Promise<Work | undefined> {
  const { prompt } = fieldsOf(call.input);
  const key = startsSubagent(call) && typeof prompt === 'string' ? prompt.trim() : undefined;
  const inline = reading.byPrompt.get(key);
  reading.byPrompt.delete(key);
  if (inline) return toWork(inline);
  const file = reading.findSubagent(call, result?.agent);
  if (file === undefined) return undefined;
  // One subagent's file must not take the chat's page with it.
  return readWork(reading, file).catch(({ code }: NodeJS.ErrnoException): Work => ({
    messages: [{ role: 'system', text: `The subagent's transcript cannot be read (${code})`, offset: 0 }],
    cut: false,
  }));
}

async function readWork(reading: Reading, file: string): Promise<Work> {
  const thread = newThread();
  for await (const record of recordsBackward(file)) {
    const entries = record.side?.entries ?? [];
    if (entries.length > 0 && reading.bytes > PAGE_BYTES * 2) thread.cut = true;
    else await addWork(reading, thread, record, entries);
    if (thread.cut) break;
    reading.bytes += record.end - record.start;
  }
  return toWork(thread);
}

async function add(reading: Reading, thread: Thread, record: TranscriptRecord, entries: Entry[]): Promise<void> {
  const { messages, results } = thread;
  for (const entry of entries.toReversed()) {
    if (entry.kind === 'result' && results.size < PAGE_MESSAGES) {
      results.set(entry.id, { ...entry, text: clip(entry.text, MAX_TOOL_TEXT) });
    }
    const result = entry.kind === 'call' ? results.get(entry.id) : undefined;
    const message = toMessage(entry, record, result);
    if (message) messages.push(message);
    if (entry.kind !== 'call' || !message?.tool) continue;
    results.delete(entry.id);
    message.tool.work = await workOf(reading, entry, result);
  }
}

async function addWork(reading: Reading, thread: Thread, record: TranscriptRecord, entries: Entry[]): Promise<void> {
  if (thread.messages.length < WORK_MESSAGES) await add(reading, thread, record, entries);
  else thread.cut ||= entries.length > 0;
}

async function addInline(reading: Reading, record: TranscriptRecord): Promise<void> {
  if (!record.side) return;
  const { id = '', parent, entries } = record.side;
  const thread = reading.unfinished.get(id) ?? newThread();
  reading.unfinished.delete(id);
  reading.bytes += record.end - record.start;
  await addWork(reading, thread, record, entries);
  if (parent !== undefined) reading.unfinished.set(parent, thread);
  else if (entries[0]?.kind === 'prompt') reading.byPrompt.set(entries[0].whole, thread);
}

function markResent(messages: ChatMessage[]): void {
  for (const [at, message] of messages.entries()) {
    const earlier = messages[at - 2];
    const isRepeat = message.role === 'user' && earlier?.role === 'user' && earlier.text === message.text;
    if (isRepeat && messages[at - 1]?.role === 'system') message.resent = true;
  }
}

/** The newest messages before a byte offset. An older page also costs the links of the records that could rewind it. */
export async function readPage(file: string, options: { before?: number; limit?: number } = {}): Promise<MessagePage> {
  const { before = Infinity, limit = PAGE_MESSAGES } = options;
  const reading: Reading = { bytes: 0, findSubagent: subagentsOf(file), unfinished: new Map(), byPrompt: new Map() };
  const thread = newThread();
  const { messages, results } = thread;
  let older: number | null = null;
  for await (const record of recordsBackward(file, 0, before)) {
    if (record.entries.length === 0 && !record.side) continue;
    // A full page goes on a little rather than part a call from its result, or from its subagent.
    const stretch = results.size + reading.unfinished.size + reading.byPrompt.size > 0 ? 2 : 1;
    const full = messages.length >= limit * stretch || reading.bytes > PAGE_BYTES * stretch;
    if (full && messages.length > 0 && (record.side || record.entries.some((entry) => entry.kind !== 'title'))) {
      older = record.end;
      break;
    }
    if (record.side) await addInline(reading, record);
    else reading.bytes += record.end - record.start;
    await add(reading, thread, record, record.entries);
  }
  const isRewound = await rewoundIn(file);
  for (const message of messages) if (await isRewound(message.offset)) message.rewound = true;
  markResent(messages.reverse());
  return { messages, before: older };
}

/** The `before` of the page that follows the one that ends here. Undefined where that is the newest. */
export async function findNextPage(file: string, before: number): Promise<number | undefined> {
  let count = 0;
  let bytes = 0;
  for await (const record of recordsForward(file, before)) {
    const shown = record.entries.filter((entry) => toMessage(entry, record)).length;
    bytes += record.end - record.start;
    if (shown > 0 && count > 0 && (count + shown > PAGE_MESSAGES || bytes > PAGE_BYTES)) return record.start;
    count += shown;
  }
  return undefined;
}
