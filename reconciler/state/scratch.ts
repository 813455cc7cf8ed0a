/** Work in progress lives out of the tree, on the same disk, and enters or leaves it by one rename. */
import { mkdirSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listNames } from './files.ts';
import { isAlive } from './process.ts';

const baseIn = (stateDir: string): string => join(stateDir, 'scratch');

export async function withScratch<Result>(stateDir: string, task: (dir: string) => Promise<Result>): Promise<Result> {
  mkdirSync(baseIn(stateDir), { recursive: true });
  const dir = mkdtempSync(join(baseIn(stateDir), `${process.pid}-`));
  try {
    return await task(dir);
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Removes what killed processes left behind. */
export async function clearScratch(stateDir: string): Promise<void> {
  const abandoned = listNames(baseIn(stateDir)).filter((name) => !isAlive(Number.parseInt(name)));
  for (const name of abandoned) await rm(join(baseIn(stateDir), name), { recursive: true, force: true, maxRetries: 3 });
}
