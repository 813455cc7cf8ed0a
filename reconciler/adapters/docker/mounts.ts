/** A policy as Docker's mounts. */
import { existsSync } from 'node:fs';
import { findProtected, foldersOf, type Policy } from '../shell/policy.ts';
import { isInside } from '../state/disk.ts';

/** Each appears at the same path inside, so that transcripts and worktrees mean the same on both sides. */
export interface Mount {
  path: string;
  access: 'write' | 'read' | 'none';
}

/** A mount is needed only where it differs from the nearest one above it. */
function isNeeded({ path, access }: Mount, all: Mount[]): boolean {
  const [nearest] = all
    .filter((other) => other.path !== path && isInside(other.path, path))
    .sort((a, b) => b.path.length - a.path.length);
  return access !== (nearest?.access ?? 'none');
}

/**
 * The folders under `read` are writable too, since a mount cannot ask a person, and the agent's own rules still do. Of
 * two rules for one path, the stricter counts.
 */
export function mountsOf(policy: Policy): Mount[] {
  const accesses = new Map<string, Mount['access']>();
  for (const path of foldersOf(policy)) accesses.set(path, 'write');
  for (const path of findProtected(policy)) accesses.set(path, 'read');
  for (const path of policy.hide) if (existsSync(path)) accesses.set(path, 'none');
  const all = [...accesses].map(([path, access]) => ({ path, access }));
  return all.filter((mount) => isNeeded(mount, all));
}

/** The value of --mount is a CSV record. */
function csvField(field: string): string {
  return /[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

export function mountFlag({ path, access }: Mount): string[] {
  const source = access === 'none' ? ['type=tmpfs'] : ['type=bind', `src=${path}`];
  const fields = [...source, `dst=${path}`, ...(access === 'read' ? ['readonly'] : [])];
  return ['--mount', fields.map(csvField).join(',')];
}
