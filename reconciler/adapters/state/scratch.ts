/** Work in progress lives out of the tree, on the same disk, and enters or leaves it by one rename. */
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listNames, makeDir } from './disk.ts';
import { isAlive } from './process.ts';

const baseIn = (stateDir: string): string => join(stateDir, 'scratch');

/** Never fails: the work is done by now, and what is left is tried again at the next start. */
export async function discard(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true, maxRetries: 3 });
  // A checkout may hold read-only folders, as Go's module cache does.
  const unlock = async (): Promise<unknown> => (await import('execa')).execa('chmod', ['-R', 'u+rwX', dir]);
  await remove()
    .catch(() => unlock().then(remove))
    .catch(() => {});
}

/** A folder that stays until the first start of Croft after this process has ended. */
export function makeScratch(stateDir: string): string {
  makeDir(baseIn(stateDir));
  return mkdtempSync(join(baseIn(stateDir), `${process.pid}-`));
}

export async function withScratch<Result>(stateDir: string, task: (dir: string) => Promise<Result>): Promise<Result> {
  const dir = makeScratch(stateDir);
  try {
    return await task(dir);
  } finally {
    await discard(dir);
  }
}

/** In the system's temporary folder, for work that needs no workspace. */
export async function withTempDir<Result>(task: (dir: string) => Promise<Result>): Promise<Result> {
  const dir = mkdtempSync(join(tmpdir(), 'croft-'));
  try {
    return await task(dir);
  } finally {
    await discard(dir);
  }
}

/** Removes what killed processes left behind. */
export async function clearScratch(stateDir: string): Promise<void> {
  const abandoned = listNames(baseIn(stateDir)).filter((name) => !isAlive(Number.parseInt(name)));
  for (const name of abandoned) await discard(join(baseIn(stateDir), name));
}
