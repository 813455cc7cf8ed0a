import { hash } from 'node:crypto';
import { readRange } from '../../engine/chat-files.ts';
import type { Link } from '../../engine/chats.ts';
import { entriesOf, type Entry } from './entries.ts';
import { linesForward, MAX_LINE_BYTES } from './lines.ts';
import { parseLine } from './records.ts';

/** A transcript as a tree: which record follows which, and which of them are the conversation. */

const SAID: Entry['kind'][] = ['prompt', 'reply', 'call', 'result'];
const SESSION_ID = /"sessionId":\s*"[^"]*"/g;

function toLink(text: string, start: number, end: number): Link | undefined {
  const fields = parseLine(text);
  if (!fields) return undefined;
  const { uuid, parentUuid: parent } = fields;
  return {
    start,
    end,
    id: typeof uuid === 'string' ? uuid : hash('sha1', text.trim().replace(SESSION_ID, '')),
    isNode: typeof uuid === 'string',
    parent: typeof parent === 'string' || parent === null ? parent : undefined,
    isSaid: entriesOf({ ...fields, isSidechain: false }).some(({ kind }) => SAID.includes(kind)),
    isSidechain: fields.isSidechain === true,
  };
}

/** Damaged lines are left out. One that is too long for other readers is not: it may be somebody's only copy. */
export async function readLinks(file: string): Promise<Link[]> {
  const links: Link[] = [];
  for await (const { text, start, end } of linesForward(file)) {
    const link = toLink(end - start > MAX_LINE_BYTES ? await readRange(file, start, end) : text, start, end);
    if (link) links.push(link);
  }
  return links;
}

/** The lines of these records, each with its line break, as they would stand in the chat `chat`. */
export async function* linesOfLinks(file: string, links: Link[], chat?: string): AsyncGenerator<string> {
  const wanted = new Set(links.map(({ start }) => start));
  for await (const { text, start, end } of linesForward(file, links[0]?.start ?? Infinity, links.at(-1)?.end)) {
    if (!wanted.has(start)) continue;
    const line = (end - start > MAX_LINE_BYTES ? await readRange(file, start, end) : text).trim();
    yield `${chat === undefined ? line : line.replace(SESSION_ID, `"sessionId":${JSON.stringify(chat)}`)}\n`;
  }
}

/** A record's line with another parent. Padded to its old length where it can be, so that offsets into the file hold. */
export function withParent(line: string, parent: string): string {
  return line.replace(/"parentUuid":\s*"[^"]*"/, (old) => `"parentUuid":${JSON.stringify(parent)}`.padEnd(old.length));
}

export function holdsRecordId(bytes: Buffer): boolean {
  return bytes.includes('"uuid"');
}
