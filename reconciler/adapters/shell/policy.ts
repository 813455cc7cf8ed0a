/** What a run may touch, in terms that an engine's permission rules and each confinement translate into their own. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, listNames } from '../state/disk.ts';

/** Files that a run may not change, even inside a folder that it may write. */
export interface Protected {
  /** What they hold. `settings` includes the state that Croft keeps of what runs. */
  kind: 'settings' | 'tasks' | 'git';
  dir: string;
  /** A gitignore pattern below `dir`. A folder on the way is a name or `*`. Only the last part may be any pattern. */
  pattern: string;
}

/** Every path is absolute. */
export interface Policy {
  /** The folders that it may change. */
  write: string[];
  /** The other folders that it may read. It changes them only if a person agrees. */
  read: string[];
  /** The folders in which its programs keep their records, such as git's. Its tools are not given them. */
  internal: string[];
  protect: Protected[];
  /** The folders that it may not even read. */
  hide: string[];
  /** The names of the variables that it needs. A confinement may withhold any other. */
  variables: string[];
}

type Folders = Pick<Policy, 'write' | 'read' | 'internal'>;

export function foldersOf({ write, read, internal }: Folders): string[] {
  return [...new Set([...write, ...read, ...internal])];
}

/** Whether the path is in one of the policy's folders, or on the way to one. */
export function isInReach(policy: Folders, path: string): boolean {
  return foldersOf(policy).some((folder) => isInside(folder, path) || isInside(path, folder));
}

/**
 * The protected paths that exist now inside the policy's folders, for a confinement that takes no patterns. A pattern
 * of file names protects the whole folder, so that no new file can be made there either.
 */
export function findProtected(policy: Policy): string[] {
  const folders = foldersOf(policy);
  const paths = policy.protect.flatMap(({ dir, pattern }) => {
    const parts = pattern.split('/');
    if (parts.at(-1)?.includes('*')) parts.pop();
    let found = [dir];
    for (const part of parts) {
      found = found.flatMap((parent) => (part === '*' ? listNames(parent) : [part]).map((name) => join(parent, name)));
      found = found.filter((path) => isInReach(policy, path) && existsSync(path));
    }
    return found;
  });
  return paths.filter((path) => folders.some((folder) => isInside(folder, path)) && existsSync(path));
}
