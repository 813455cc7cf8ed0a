import { createHash } from 'node:crypto';
import { type Stats, statSync } from 'node:fs';

export function stampOfStats(stats: Stats | undefined): string {
  return stats === undefined ? '-' : `${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}

/** A file's times are only as fine as the kernel's tick, so a fresh one may change again and keep its stamp. */
export const isRacy = (changedAt: number): boolean => Math.abs(Date.now() - changedAt) < 50;

/** Changes whenever one of these files is rewritten, or one of these folders gains or loses an entry. */
export function stampOf(paths: string[]): string {
  return paths.map((path) => stampOfStats(statSync(path, { throwIfNoEntry: false }))).join(' ');
}

/** Stands in for a value in a store, to tell later whether it has changed. */
export function fingerprint(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(value ?? null))
    .digest('base64url');
}
