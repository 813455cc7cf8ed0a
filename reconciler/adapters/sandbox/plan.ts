/** What Croft hands to the process that holds one confined command. */
import { appendFileSync, readFileSync } from 'node:fs';
import type { Container } from '../docker/arguments.ts';
import type { Policy } from '../shell/policy.ts';
import { readText } from '../state/disk.ts';

export interface Plan {
  policy: Policy;
  /** Gets a line for each host that is refused. */
  refusedFile: string;
  /** The symlinks of the home folder that lead to something readable, each with its target. */
  links?: Record<string, string>;
  /** It runs there, in place of the sandbox. */
  container?: Container;
}

const MAX_REFUSED = 20;

export const readPlan = (file: string): Plan => JSON.parse(readFileSync(file, 'utf8')) as Plan;

export const readRefused = (file: string): string[] => [...new Set(readText(file)?.match(/.+/g))];

export function noteRefused({ refusedFile }: Plan, host: string): void {
  const known = readRefused(refusedFile);
  if (!known.includes(host) && known.length < MAX_REFUSED) appendFileSync(refusedFile, `${host}\n`);
}

/** Why each file was renamed. Nothing tells whether the command made it or the person, who must therefore hear of it. */
export const readRenamed = (refusedFile: string): string[] => readText(`${refusedFile}.renamed`)?.match(/.+/g) ?? [];

export function noteRenamed({ refusedFile }: Plan, reason: string): void {
  appendFileSync(`${refusedFile}.renamed`, `${reason}\n`);
}
