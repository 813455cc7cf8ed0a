import { hash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../../../schema/project.ts';
import { readText, unlessMissing } from '../../../adapters/state/disk.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import { RECEIPT_FILE } from '../../chats/index.ts';
import type { SnapshotEntry } from './layout.ts';
import type { Source } from './sources.ts';

/**
 * .chats/.restored lists the other snapshots that the folder has taken in, and their files. A folder without it is new,
 * or was wiped and made again by a running agent: it is refilled, and is not snapshotted until it has been.
 */

const fileOf = (project: Project): string => join(chatsDir(project), RECEIPT_FILE);

const digest = (parts: string[]): string => hash('sha1', parts.join('\0'), 'base64url');

/** By slot, which is one file in one machine's snapshots: the version that the folder last took from there. */
export type Marks = Map<string, string>;

export function digestOf({ ref }: Source, { name, parts }: SnapshotEntry): [slot: string, version: string] {
  return [digest([ref, name]), digest([name, ...parts.map(({ oid }) => oid)])];
}

export function marksIn(receipt: Set<string> = new Set()): Marks {
  return new Map(
    [...receipt].filter((line) => line.startsWith('=')).map((line) => line.slice(1).split(' ') as [string, string]),
  );
}

export function readRestored(project: Project): Set<string> | undefined {
  const text = readText(fileOf(project));
  return text === undefined ? undefined : new Set(text.split('\n'));
}

/** Never makes the folder: one that has just been wiped must stay without a receipt. A torn one only repeats work. */
export function writeReceipt(project: Project, sources: Source[], marks: [string, string][] = []): void {
  const trees = sources.filter(({ own }) => !own).map(({ tree }) => tree);
  unlessMissing(() =>
    writeFileSync(
      fileOf(project),
      [...trees, ...marks.map((mark) => `=${mark.join(' ')}`)].map((line) => `${line}\n`).join(''),
    ),
  );
}

/** The snapshots that have something which the folder may lack. */
export function sourcesToTake(project: Project, sources: Source[] = []): Source[] {
  const receipt = sources.length === 0 ? new Set() : readRestored(project);
  return receipt === undefined ? sources : sources.filter(({ own, tree }) => !own && !receipt.has(tree));
}
