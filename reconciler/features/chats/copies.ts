import { randomUUID } from 'node:crypto';
import {
  appendFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Project } from '../../../schema/project.ts';
import {
  chatIdOf,
  lineBreakFor,
  readAt,
  sizeOf,
  STAGED_PREFIX,
  transcriptName,
} from '../../adapters/engine/chat-files.ts';
import type { ChatReader, Link } from '../../adapters/engine/chats.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';

/** Two copies of one transcript: how they stand to each other, and how one takes in the other. */

/** How an incoming copy stands to the local one, going by their conversation. `forked`: each went on in its own way. */
export type Relation = 'contained' | 'longer' | 'forked';

export interface Comparison {
  relation: Relation;
  /** Absent where the local file is, byte for byte, the start of the incoming one. */
  missing?: { before: Link[]; after: Link[] };
  /** The first thing said that only the incoming copy has. */
  firstOwn?: string;
}

const SAMPLE_BYTES = 16 * 1024;

export function chatFile(project: Pick<Project, 'dir'>, chat: string): string {
  return join(chatsDir(project), transcriptName(chat));
}

/** Records carry random ids, so two transcripts that begin alike and agree on one at the same place agree before it too. */
function agreeUpTo(reader: ChatReader, a: string, b: string, end: number): boolean {
  if (end === 0) return true;
  const length = Math.min(SAMPLE_BYTES, end);
  const agreeAt = (start: number): boolean => readAt(a, start, length).equals(readAt(b, start, length));
  return (
    agreeAt(0) && agreeAt(end - length) && (end === length || reader.holdsRecordId(readAt(a, end - length, length)))
  );
}

/** Its beginning is gone, as when the file was wiped under a running agent. */
function isHeadless(links: Link[]): boolean {
  return typeof links.find(({ isNode }) => isNode)?.parent === 'string';
}

/** What `side` has and `other` lacks: before the start of a headless `other`, and anywhere else. */
function ownLinks(side: Link[], other: Link[]): { before: Link[]; after: Link[] } {
  const known = new Set(other.map(({ id }) => id));
  const firstShared = side.findIndex(({ id, isNode }) => isNode && known.has(id));
  const cut = !isHeadless(other) ? 0 : firstShared === -1 ? side.length : firstShared;
  return {
    before: side.slice(0, cut).filter(({ id }) => !known.has(id)),
    after: side.slice(cut).filter(({ id }) => !known.has(id)),
  };
}

const firstSaid = (links: Link[]): string | undefined => links.find(({ isSaid }) => isSaid)?.id;

async function compareConversations(reader: ChatReader, incoming: string, local: string): Promise<Comparison> {
  const theirs = await reader.readLinks(incoming);
  const ours = await reader.readLinks(local);
  const missing = ownLinks(theirs, ours);
  const firstOwn = firstSaid(missing.after);
  if (firstOwn !== undefined && firstSaid(ownLinks(ours, theirs).after) !== undefined)
    return { relation: 'forked', firstOwn };
  // Bookkeeping comes along only with the conversation that it belongs to.
  const wanted = { before: firstSaid(missing.before) ? missing.before : [], after: firstOwn ? missing.after : [] };
  return { relation: wanted.before.length + wanted.after.length > 0 ? 'longer' : 'contained', missing: wanted };
}

const cached = cachedReads<Comparison>();

/** A file that is missing counts as an empty one. Only copies whose bytes have parted are read whole. */
export async function compare(reader: ChatReader, incoming: string, local: string): Promise<Comparison> {
  const theirs = sizeOf(incoming);
  const ours = sizeOf(local);
  if (agreeUpTo(reader, incoming, local, Math.min(theirs, ours)))
    return { relation: theirs > ours ? 'longer' : 'contained' };
  return cached(`${incoming} ${local}`, stampOf([incoming, local]), () =>
    compareConversations(reader, incoming, local),
  );
}

async function appendRest(incoming: string, local: string): Promise<void> {
  await mkdir(dirname(local), { recursive: true });
  await pipeline(
    createReadStream(incoming, { start: sizeOf(local) }),
    createWriteStream(local, { flags: 'a', mode: 0o600 }),
  );
}

/** Writes records to a new file beside `target`, and puts it in place together with what `target` holds by then. */
export async function prepend(lines: AsyncIterable<string>, target: string): Promise<void> {
  const staged = join(dirname(target), `${STAGED_PREFIX}${randomUUID()}`);
  try {
    await writeFile(staged, lines, { mode: 0o600 });
    // It does not yield from here, to leave a running agent the least time to write in between.
    if (existsSync(target)) appendFileSync(staged, readFileSync(target));
    renameSync(staged, target);
  } finally {
    rmSync(staged, { force: true });
  }
}

/** Gives `local` what a `longer` copy has more. It only ever adds, and is safe to repeat or interrupt. */
export async function extend(
  reader: ChatReader,
  incoming: string,
  local: string,
  { missing }: Comparison,
): Promise<void> {
  if (!missing) return appendRest(incoming, local);
  const chat = chatIdOf(basename(local));
  const as = basename(incoming) === basename(local) ? undefined : chat;
  if (missing.before.length > 0) await prepend(reader.linesOfLinks(incoming, missing.before, as), local);
  if (missing.after.length === 0) return;
  await appendFile(local, lineBreakFor(local));
  await writeFile(local, reader.linesOfLinks(incoming, missing.after, as), { flag: 'a' });
}
