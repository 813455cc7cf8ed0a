/** What Croft's mod leaves after each turn, in a file named after the chat. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { defineStore } from '../state/store.ts';

const gaugeSchema = z.object({
  /** The chat's cost so far, which its transcript is told only when the process ends. */
  usd: z.number().optional(),
  rateLimits: z.array(z.object({ kind: z.string(), percentUsed: z.number(), resetsAt: z.string().optional() })),
});

export type Gauge = z.infer<typeof gaugeSchema>;

const gauges = defineStore({ path: '*.json', version: 1, schema: gaugeSchema, onDamage: 'rebuild' });

export const gaugesDir = (stateDir: string, account = ''): string => join(stateDir, 'usage', `gauges-${account}`);

export const readGauge = (dir: string, chat: string): Gauge | undefined => gauges.at(dir, chat).read();

export function readLatestGauge(dir: string): (Gauge & { at: number }) | undefined {
  const [latest] = gauges
    .names(dir)
    .map((chat) => ({ chat, at: statSync(gauges.at(dir, chat).path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.at - a.at);
  const gauge = latest && readGauge(dir, latest.chat);
  return gauge && { ...gauge, at: latest.at };
}
