import { hash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { chatIdOf, transcriptName } from '../../adapters/engine/chat-files.ts';
import type { ChatReader } from '../../adapters/engine/chats.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { compare, type Comparison, extend, prepend } from './copies.ts';

/** A chat that went on in two places becomes two chats. Together they are a family, which their ids show. */

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const FAMILY_LENGTH = 12;

export const isUuid = (id: string): boolean => UUID.test(id);

/** The last part of an id, which a fork inherits. So every machine knows a fork, whatever has become of the index. */
export function familyOf(chat: string): string {
  return (isUuid(chat) ? chat : hash('sha1', chat)).slice(-FAMILY_LENGTH);
}

/** The same on every machine that meets this fork. Claude Code resumes only what looks like a UUID. */
function forkId(chat: string, firstOwn: string): string {
  const digits = hash('sha1', firstOwn);
  return `${digits.slice(0, 8)}-${digits.slice(8, 12)}-4${digits.slice(12, 15)}-8${digits.slice(15, 18)}-${familyOf(chat)}`;
}

export interface Taken {
  /** The local chat that now holds all of the incoming one. */
  chat: string;
  /** Whether it had to grow, or be made, for that. */
  grew: boolean;
}

/** Takes a copy of `chat` into a folder of chats: into the one of its family that it belongs with, or else as a new one. */
export async function takeTranscript(reader: ChatReader, incoming: string, chat: string, dir: string): Promise<Taken> {
  const fileOf = (id: string): string => join(dir, transcriptName(id));
  const family = familyOf(chat);
  const kin = listNames(dir)
    .flatMap((name) => chatIdOf(name) ?? [])
    .filter((id) => id !== chat && familyOf(id) === family);
  const compared: [string, Comparison][] = [];
  for (const id of existsSync(fileOf(chat)) ? [chat, ...kin] : kin) {
    const comparison = await compare(reader, incoming, fileOf(id));
    if (comparison.relation === 'contained') return { chat: id, grew: false };
    compared.push([id, comparison]);
  }
  const [id, comparison] = compared.find(([, { relation }]) => relation === 'longer') ?? [];
  if (id !== undefined && comparison) {
    await extend(reader, incoming, fileOf(id), comparison);
    return { chat: id, grew: true };
  }
  if (!existsSync(fileOf(chat))) {
    await extend(reader, incoming, fileOf(chat), { relation: 'longer' });
    return { chat, grew: true };
  }
  // A fork is named after its first own record. If a chat has that name already, the next candidate is tried.
  const fork =
    compared.map(([, { firstOwn = '' }]) => forkId(chat, firstOwn)).find((each) => !existsSync(fileOf(each))) ??
    forkId(chat, randomUUID());
  await prepend(reader.linesOfLinks(incoming, await reader.readLinks(incoming), fork), fileOf(fork));
  return { chat: fork, grew: true };
}

/** Whether `source` has something that `copy` lacks. */
export async function isBehind(reader: ChatReader, copy: string, source: string): Promise<boolean> {
  return (await compare(reader, source, copy)).relation !== 'contained';
}

/**
 * Makes `copy` hold all of `source`, under the same id. If it has gone its own way, that side first becomes a fork
 * beside it.
 */
export async function catchUp(reader: ChatReader, copy: string, source: string): Promise<void> {
  const comparison = await compare(reader, source, copy);
  if (comparison.relation === 'contained') return;
  if (comparison.relation === 'longer') return extend(reader, source, copy, comparison);
  const fork = forkId(chatIdOf(basename(copy)) ?? '', (await compare(reader, copy, source)).firstOwn ?? '');
  const kept = join(dirname(copy), transcriptName(fork));
  if (existsSync(kept)) await takeTranscript(reader, copy, fork, dirname(copy));
  else await prepend(reader.linesOfLinks(copy, await reader.readLinks(copy), fork), kept);
  await rm(copy);
  await extend(reader, source, copy, { relation: 'longer' });
}
