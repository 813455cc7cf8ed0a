/** The running count of one chat with its forks and subagents, which goes on from where it stopped. */
import { join } from 'node:path';
import * as z from 'zod';
import { dayOf } from '../../../schema/dates.ts';
import { addUsage, countTokens, NO_USAGE } from '../../../schema/usage.ts';
import { chatIdOf, readRange } from '../../adapters/engine/chat-files.ts';
import type { ChatReader } from '../../adapters/engine/chats.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import type { ChatFile } from '../chats/index.ts';

const tokensShape = { input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() };

export const usageSchema = z.object({ ...tokensShape, usd: z.number().nullable() });
export const rowSchema = usageSchema.extend({ day: z.string(), model: z.string() });

export const tallySchema = z.object({
  files: z.array(
    z.object({
      name: z.string(),
      changed: z.number(),
      offset: z.number(),
      /** Of the bytes just before the offset, which differ if the file has been rewritten. */
      seam: z.string(),
      /** Its last cost record. */
      cost: z.record(z.string(), z.number()),
    }),
  ),
  /** `unpriced` counts the tokens that no cost record has covered yet. */
  rows: z.array(rowSchema.extend({ unpriced: z.number() })),
  /** The last messages counted, of which more blocks may follow. */
  recent: z.array(z.tuple([z.string(), z.object({ ...tokensShape, day: z.string(), model: z.string() })])),
});

export type Row = z.infer<typeof rowSchema>;
export type Tally = z.infer<typeof tallySchema>;
type Counted = Tally['recent'][number][1];

const SEAM_BYTES = 256;
const KEPT_MESSAGES = 16;

const seamOf = async (file: string, offset: number): Promise<string> =>
  fingerprint(await readRange(file, Math.max(0, offset - SEAM_BYTES), offset));

function rowOf({ rows }: Tally, day: string, model: string): Tally['rows'][number] {
  const row = rows.findLast((each) => each.day === day && each.model === model);
  return row ?? (rows[rows.push({ day, model, ...NO_USAGE, unpriced: 0 }) - 1] as Tally['rows'][number]);
}

function addTokens(tally: Tally, { day, model, ...tokens }: Counted, factor: number): void {
  const row = rowOf(tally, day, model);
  const unpriced = Math.max(0, row.unpriced + factor * countTokens(tokens));
  Object.assign(row, addUsage(row, { ...tokens, usd: null }, factor), { unpriced });
}

/** An engine gives the cost of a whole process. It is shared out over that process's days by their tokens. */
export function addCost(tally: Tally, usd: number, lastDay: string, model?: string): void {
  const rows = tally.rows.filter((row) => row.unpriced > 0 && row.day <= lastDay && (model ?? row.model) === row.model);
  const weight = rows.reduce((sum, { unpriced }) => sum + unpriced, 0);
  for (const row of rows) Object.assign(row, { usd: (row.usd ?? 0) + (usd * row.unpriced) / weight, unpriced: 0 });
  // Side requests, such as for a title, leave no tokens.
  const alone = rows.length === 0 && model !== undefined ? rowOf(tally, lastDay, model) : undefined;
  if (alone) alone.usd = (alone.usd ?? 0) + usd;
}

export const lastDayOf = ({ rows }: Tally): string => rows.reduce((last, { day }) => (day > last ? day : last), '');

/** A new fork repeats what its chat has, which only a count from the start can tell. */
async function canGoOn({ files: known }: Tally, dir: string, files: ChatFile[]): Promise<boolean> {
  if (files.some(({ name }) => chatIdOf(name) !== undefined && !known.some((each) => each.name === name))) return false;
  for (const { name, changed, offset, seam } of known) {
    const file = files.find((each) => each.name === name);
    if (!file || file.size < offset) return false;
    if (file.changed !== changed && (await seamOf(join(dir, name), offset)) !== seam) return false;
  }
  return true;
}

/** How many bytes `updateTally` would read, if nothing has been rewritten. */
export function unreadBytes(tally: Tally | undefined, files: ChatFile[]): number {
  const offsetOf = (name: string): number => tally?.files.find((each) => each.name === name)?.offset ?? 0;
  return files.reduce((sum, { name, size }) => sum + Math.abs(size - offsetOf(name)), 0);
}

/** `files` are the family's transcripts in the chats folder `dir`. It gives `before` itself if none has changed. */
export async function updateTally(
  reader: ChatReader,
  before: Tally | undefined,
  dir: string,
  files: ChatFile[],
): Promise<Tally> {
  const isRead = ({ name, changed }: ChatFile): boolean =>
    before?.files.some((each) => each.name === name && each.changed === changed) ?? false;
  if (before?.files.length === files.length && files.every(isRead)) return before;
  const tally: Tally =
    before && (await canGoOn(before, dir, files)) ? structuredClone(before) : { files: [], rows: [], recent: [] };
  const messages = new Map(tally.recent);
  const costs = new Set<string>();
  // Subagents first, because their chat's cost records cover them.
  for (const { name, changed } of files.toSorted(
    (a, b) => Number(b.name.includes('/')) - Number(a.name.includes('/')),
  )) {
    const read = tally.files.find((each) => each.name === name) ?? { name, changed: -1, offset: 0, seam: '', cost: {} };
    if (read.changed === changed) continue;
    let day = read.offset === 0 ? dayOf(changed) : lastDayOf(tally) || dayOf(changed);
    const offset = await reader.readSpending(join(dir, name), read.offset, (spending) => {
      if (spending.kind === 'tokens') {
        if (!Number.isNaN(spending.at)) day = dayOf(spending.at);
        const earlier = messages.get(spending.message);
        const counted = { day, model: spending.model, ...spending.tokens };
        if (earlier && countTokens(earlier) >= countTokens(counted)) return;
        if (earlier) addTokens(tally, earlier, -1);
        addTokens(tally, counted, 1);
        return void messages.set(spending.message, counted);
      }
      const place = JSON.stringify([read.cost, spending.totals]);
      for (const [model, usd] of costs.has(place) ? [] : Object.entries(spending.totals))
        if (usd > (read.cost[model] ?? 0)) addCost(tally, usd - (read.cost[model] ?? 0), day, model);
      costs.add(place);
      read.cost = spending.totals;
    });
    const others = tally.files.filter((each) => each.name !== name);
    tally.files = [...others, { ...read, changed, offset, seam: await seamOf(join(dir, name), offset) }];
  }
  return { ...tally, recent: [...messages].slice(-KEPT_MESSAGES * files.length) };
}
