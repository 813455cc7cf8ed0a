/** All that was said in a chat and by its subagents, in order, for a search. */
import type { ChatMessage } from '../../engine/chats.ts';
import type { Call } from './entries.ts';
import type { Sieve } from './lines.ts';
import { toMessage } from './messages.ts';
import { recordsForward } from './records.ts';
import { type FindSubagent, startsSubagent, subagentsOf } from './subagents.ts';
import { NOTICES } from './user-text.ts';

export interface Said {
  /** One record's messages, without the results of tool calls. */
  messages: ChatMessage[];
  /** What it would name the chat. */
  titles: { text: string }[];
  /** Where the record starts in the chat's own file. For a subagent with a file of its own, that is its call. */
  start: number;
  /** The `before` of the page that ends with it. */
  end: number;
  bySubagent: boolean;
}

type Place = Pick<Said, 'start' | 'end'>;

/**
 * A line may show a word that it does not spell out: by an escape, around a `<pasted_content>` tag that is dropped, or
 * with the long s or the Kelvin sign, which match ASCII letters. Or it may start a subagent, whose file is read in its
 * turn. Each mark begins with a rare byte, which makes looking for it almost free.
 */
const NEEDS_READING = ['\\u', '_content', '\u017f', '\u212a', 'Agent"', 'Task"'];

/** Passes the lines whose messages may hold the word. Undefined where any line's may. */
function sieveOf(word: string | undefined): Sieve | undefined {
  const pattern = word === undefined ? undefined : new RegExp(word, 'i');
  if (!pattern || pattern.test(Object.values(NOTICES).join())) return undefined;
  return (bytes) => pattern.test(bytes.toString('latin1')) || NEEDS_READING.some((mark) => bytes.includes(mark));
}

async function* saidIn(file: string, findSubagent: FindSubagent, mayHold?: Sieve, under?: Place): AsyncGenerator<Said> {
  const running = new Map<string, { call: Call; place: Place }>();
  async function* workOf(call: Call, place: Place, agent?: string): AsyncGenerator<Said> {
    const own = findSubagent(call, agent);
    if (own !== undefined) yield* saidIn(own, findSubagent, mayHold, place);
  }
  const sieve = mayHold && ((bytes: Buffer): boolean => running.size > 0 || mayHold(bytes));
  for await (const record of recordsForward(file, 0, Infinity, sieve)) {
    const place = under ?? { start: record.start, end: record.end };
    const entries = record.side?.entries ?? record.entries;
    const messages = entries.flatMap((entry) => toMessage(entry, record) ?? []);
    yield {
      messages,
      titles: entries.filter((entry) => entry.kind === 'title'),
      ...place,
      bySubagent: record.side !== undefined,
    };
    for (const entry of entries) {
      if (entry.kind === 'call' && startsSubagent(entry)) running.set(entry.id, { call: entry, place });
      if (entry.kind !== 'result') continue;
      const started = running.get(entry.id);
      running.delete(entry.id);
      if (started) yield* workOf(started.call, { start: started.place.start, end: place.end }, entry.agent);
    }
  }
  for (const { call, place } of running.values()) yield* workOf(call, place);
}

/** With a `word` of ASCII letters and digits, most records that cannot hold it are passed over unparsed. */
export function messagesForward(file: string, word?: string): AsyncGenerator<Said> {
  return saidIn(file, subagentsOf(file), sieveOf(word));
}
