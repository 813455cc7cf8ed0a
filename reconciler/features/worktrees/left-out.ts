/** The ignored files that the agent or the person has written in a worktree. No commit holds them. */
import { existsSync, lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Repo } from '../../adapters/git/run.ts';
import { listIgnored } from '../../adapters/git/work.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { readPrepared } from './prepared.ts';

const CACHE_NAMES = ['node_modules', '__pycache__'];
/** The first is the standard mark of a cache, and the second that of Python's virtual environments. */
const CACHE_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Whether a folder holds only what a tool can download or build again. */
export function isCache(dir: string): boolean {
  return CACHE_NAMES.includes(basename(dir)) || CACHE_MARKS.some((mark) => existsSync(join(dir, mark)));
}

function listChangedSince(root: string, path: string, time: number): string[] {
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats && Math.floor(stats.ctimeMs) > time ? [path] : [];
  if (isCache(join(root, path))) return [];
  return listNames(join(root, path)).flatMap((name) => listChangedSince(root, join(path, name), time));
}

/** Paths from the top of the worktree, in order. */
export async function listLeftOut(worktree: Repo): Promise<string[]> {
  const { at, copied, installed, written } = readPrepared(worktree);
  const places = new Set([...(await listIgnored(worktree)), ...copied, ...installed]);
  const changed = [...places].flatMap((path) => listChangedSince(worktree.root, path, at));
  return [...new Set([...changed, ...written.flatMap((path) => listChangedSince(worktree.root, path, 0))])].sort();
}
