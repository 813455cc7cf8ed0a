/** A project's tallies, kept between looks so that each reads only what is new. */
import { existsSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { dayOf } from '../../../schema/dates.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { addUsage, type Usage } from '../../../schema/usage.ts';
import { chatIdOf, isTranscript } from '../../adapters/engine/chat-files.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type ChatFile, chatOfFile, familyOf, scanChats } from '../chats/index.ts';
import type { Keeper } from '../moves/index.ts';
import { addCost, lastDayOf, type Row, rowSchema, type Tally, tallySchema, unreadBytes, updateTally } from './tally.ts';

const ledgers = defineStore({
  path: 'usage/chats/*.json',
  version: 1,
  schema: z.object({ tallies: z.array(z.tuple([z.string(), tallySchema])) }),
  onDamage: 'rebuild',
});

/** A sweep leaves no transcript. */
const sweeps = defineStore({
  path: 'usage/sweeps/*.json',
  version: 1,
  schema: z.object({ rows: z.array(rowSchema) }),
  onDamage: 'rebuild',
});

const remembered = new LRUCache<string, ReadonlyMap<string, Tally>>({ max: 200 });

export interface Counting {
  /** Leaves out the chats that have not changed since. */
  changedSince?: number;
  /** Only this chat. */
  chat?: string;
  /** Chats that would take the reading past this many bytes are left out. */
  maxBytes?: number;
  /** Writes nothing. */
  isReadOnly?: boolean;
}

function familiesIn(project: Project): Map<string, ChatFile[]> {
  const families = new Map<string, ChatFile[]>();
  for (const file of scanChats(chatsDir(project)).files.filter(({ name }) => isTranscript(name))) {
    const family = familyOf(chatOfFile(file.name) ?? '');
    families.set(family, [...(families.get(family) ?? []), file]);
  }
  return families;
}

/** Adds what running agents have spent since their transcripts were last told. */
function withGauges(croft: Croft, project: Project, counted: Tally): Row[] {
  const tally = { ...counted, rows: counted.rows.map((row) => ({ ...row })) };
  for (const { name, cost } of tally.rows.some(({ unpriced }) => unpriced > 0) ? tally.files : []) {
    const chat = chatIdOf(name);
    const usd = chat === undefined ? 0 : (croft.accounts.readCost(project.account, chat) ?? 0);
    const told = Object.values(cost).reduce((sum, each) => sum + each, 0);
    if (usd > told) addCost(tally, usd - told, lastDayOf(tally));
  }
  return tally.rows;
}

/** By family of chat. */
export async function countChats(croft: Croft, project: Project, counting: Counting = {}): Promise<Map<string, Row[]>> {
  const { changedSince = 0, chat, isReadOnly = false } = counting;
  const families = familiesIn(project);
  const rows = new Map<string, Row[]>();
  if (families.size === 0) return rows;
  const file = ledgers.at(croft.stateDir, slugOf(project.key));
  const before = (isReadOnly ? remembered.get(file.path) : undefined) ?? new Map(file.read()?.tallies);
  const tallies = new Map([...before].filter(([family]) => families.has(family)));
  let { maxBytes: left = Infinity } = counting;
  for (const [family, files] of families) {
    const unread = unreadBytes(tallies.get(family), files);
    const isWanted =
      (chat === undefined || familyOf(chat) === family) && files.some(({ changed }) => changed >= changedSince);
    if (!isWanted || unread > left) continue;
    left -= unread;
    // One transcript that cannot be opened must not hide the others.
    const tally = await updateTally(croft.chats, tallies.get(family), chatsDir(project), files).catch(() => undefined);
    if (!tally) continue;
    tallies.set(family, tally);
    rows.set(family, withGauges(croft, project, tally));
  }
  const hasChanged =
    tallies.size !== before.size || [...tallies].some(([family, tally]) => before.get(family) !== tally);
  if (isReadOnly) remembered.set(file.path, tallies);
  else if (hasChanged && existsSync(croft.stateDir)) await file.write({ tallies: [...tallies] });
  return rows;
}

/** By family of chat, with the sweeps under no name. */
export async function countProject(croft: Croft, project: Project, counting?: Counting): Promise<Map<string, Row[]>> {
  const swept = sweeps.at(croft.stateDir, slugOf(project.key)).read()?.rows ?? [];
  return (await countChats(croft, project, counting)).set('', swept);
}

export async function noteSweep(croft: Croft, { key }: Project, byModel: Record<string, Usage>): Promise<void> {
  const day = dayOf(croft.now());
  await sweeps.at(croft.stateDir, slugOf(key)).update(({ rows } = { rows: [] }) => {
    for (const [model, usage] of Object.entries(byModel)) {
      const row = rows.find((each) => each.day === day && each.model === model);
      if (row) Object.assign(row, addUsage(row, usage));
      else rows.push({ day, model, ...usage });
    }
    return { rows };
  });
}

export const usageKeeper: Keeper = {
  keys: ({ stateDir }) => sweeps.names(stateDir).map(keyOf),
  async move({ stateDir }, from, to) {
    await ledgers.at(stateDir, from).moveTo(ledgers.at(stateDir, to));
    await sweeps
      .at(stateDir, from)
      .moveTo(sweeps.at(stateDir, to), (moved, own) => ({ rows: [...moved.rows, ...own.rows] }));
  },
  async forget({ stateDir }, key) {
    for (const store of [ledgers, sweeps]) store.at(stateDir, key).remove();
  },
};
