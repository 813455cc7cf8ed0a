import { statSync } from 'node:fs';
import path from 'node:path';

export const gitPath = (root: string, ...parts: string[]): string => path.join(root, '.git', ...parts);

/** Changes whenever git rewrites one of these files or adds to one of these folders. */
export function stampOf(root: string, names: string[]): string {
  return names
    .map((name) => statSync(gitPath(root, name), { throwIfNoEntry: false }))
    .map((stat) => (stat === undefined ? '-' : `${stat.ino}:${stat.size}:${stat.ctimeMs}`))
    .join(' ');
}

/** Remembers one answer for each root until its stamp changes. A failure is not remembered. */
export function stampedCache<T>(): (root: string, stamp: string, read: () => Promise<T>) => Promise<T> {
  const answers = new Map<string, { stamp: string; value: Promise<T> }>();
  return (root, stamp, read) => {
    const known = answers.get(root);
    if (known?.stamp === stamp) return known.value;
    const value = read();
    answers.set(root, { stamp, value });
    value.catch(() => answers.delete(root));
    return value;
  };
}
