/** What each project's chats looked like at its last snapshot, so that unchanged files are not read again. */
import * as z from 'zod';
import { cachedReads } from '../../../adapters/state/cache.ts';
import { stampOf } from '../../../adapters/state/stamp.ts';
import { defineStore } from '../../../adapters/state/store.ts';
import type { Croft } from '../../../croft.ts';

const recordSchema = z.object({
  stamp: z.string(),
  newest: z.number(),
  at: z.number(),
  /** The files that could not be stored. */
  failed: z.array(z.object({ name: z.string(), cause: z.string() })).default([]),
});
const fileSchema = z.object({ tip: z.string(), records: z.array(z.tuple([z.string(), recordSchema])) });

export type SnapshotRecord = z.output<typeof recordSchema>;
export type Records = ReadonlyMap<string, SnapshotRecord>;

const saved = defineStore({ path: 'backup/snapshots.json', version: 1, schema: fileSchema, onDamage: 'rebuild' });
const cached = cachedReads<Records>();

/** By key. Records of any other snapshot than `tip` say nothing about it. */
export function readRecords(croft: Croft, tip: string | undefined): Promise<Records> {
  return cached(croft.root, `${stampOf([saved.at(croft.stateDir).path])} ${tip}`, async () => {
    const known = saved.at(croft.stateDir).read();
    return new Map(known?.tip === tip ? known?.records : []);
  });
}

export async function writeRecords(croft: Croft, tip: string, records: Records): Promise<void> {
  await saved.at(croft.stateDir).write({ tip, records: [...records] });
}
