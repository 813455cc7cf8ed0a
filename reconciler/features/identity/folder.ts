/** What tells a folder from all others on this machine, and stays with it through a `mv`. */
import { lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isSlug, ROOT_KEY, ROOT_SLUG } from '../../../schema/names.ts';
import { listNames } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';

/** The inode alone will not do: a new folder is often given a deleted one's. Undefined where there is no folder. */
export function identityOf({ root, stateDir }: Croft, key: string): string | undefined {
  const stats = lstatSync(join(root, key), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return undefined;
  // Where the system keeps no birth times, Node gives the time of the last change, which would make every save a new folder.
  const isReal = stats.birthtimeMs !== stats.ctimeMs || hasBirthTimes(dirname(stateDir));
  return `${stats.ino}:${isReal ? stats.birthtimeMs : 0}`;
}

/** The git directory has surely changed since it was made. */
function hasBirthTimes(gitDir: string): boolean {
  const stats = statSync(gitDir, { throwIfNoEntry: false });
  return stats?.birthtimeMs !== stats?.ctimeMs;
}

/** The identity of the root and of every folder that could be a project, by key. No file is read. */
export function listIdentities(croft: Croft): Map<string, string> {
  const keys = [ROOT_KEY, ...listNames(croft.root).filter((name) => isSlug(name) && name !== ROOT_SLUG)];
  return new Map(
    keys.flatMap((key) => {
      const identity = identityOf(croft, key);
      return identity === undefined ? [] : [[key, identity] as const];
    }),
  );
}
