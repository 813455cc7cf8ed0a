import { gitPath } from './stamp.ts';

/** Where a commit, checkout, merge, fetch or change of configuration shows. */
export function gitDirs(root: string): string[] {
  return [gitPath(root)];
}
