/** The rules that a mount cannot keep. It needs a file to exist, and it ends when someone outside saves by renaming. */
import { lstatSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Policy } from '../shell/policy.ts';
import { listNames, staysInside } from '../state/disk.ts';

const inodeOf = (path: string): number | undefined => lstatSync(path, { throwIfNoEntry: false })?.ino;

function leadsOut(dir: string, name: string): boolean {
  try {
    return !staysInside(dir, name);
  } catch {
    // A loop, or a folder that is closed to this user: Croft cannot follow it either.
    return false;
  }
}

function listLinksOut({ unlinked }: Policy): string[] {
  return unlinked.flatMap((dir) => listNames(dir).flatMap((name) => (leadsOut(dir, name) ? join(dir, name) : [])));
}

export interface Breach {
  reason: string;
  /** Renames what was made. Call it once the command has ended. */
  mend?: () => void;
}

/** Gives a function that says what has gone against the policy since now. */
export function watchPolicy(policy: Policy): () => Breach[] {
  const inodes = new Map(policy.protect.map((path) => [path, inodeOf(path)]));
  const links = new Map(listLinksOut(policy).map((path) => [path, inodeOf(path)]));
  const setAside = (path: string): Breach => {
    const aside = `${path}.refused-${Date.now()}`;
    return { reason: `${path} may not be made here, and is now ${aside}`, mend: () => renameSync(path, aside) };
  };
  return () => [
    ...[...inodes].flatMap(([path, before]) => {
      const now = inodeOf(path);
      if (now === before) return [];
      return before === undefined ? setAside(path) : { reason: `${path} was replaced: try again` };
    }),
    ...listLinksOut(policy).flatMap((path) => (links.get(path) === inodeOf(path) ? [] : setAside(path))),
  ];
}
