/** What a confined run may touch. The sandbox, Docker and the guard of an agent's own tools each translate it. */
import { isInside } from '../state/disk.ts';

/** Every path is absolute. Of those that hold a file, the nearest counts. */
export interface Policy {
  write: string[];
  read: string[];
  /** What it may not even read. */
  hide: string[];
  /** What it may neither change nor create, though that lies in a folder that it may write. */
  protect: string[];
  /** The folders at whose top it may make no link that leads out, because Croft reads and writes files there. */
  unlinked: string[];
  /** Absent: it may reach anything. */
  network?: { hosts: string[]; ports: number[] };
  /** The hosts whose refusal is not noted. */
  spareHosts?: string[];
  /** The ports of its own loopback that this machine's loopback leads to. */
  serves?: number[];
  /** The variables that it is given, even if they hold a credential. */
  variables: string[];
  /** The variables that are set for it. */
  env: Record<string, string>;
}

export type Access = 'write' | 'read' | 'none';

/** `path` must have its symlinks resolved. `otherwise` is for a path that the policy does not name. */
export function accessTo(policy: Policy, path: string, otherwise: Access = 'read'): Access {
  const depthIn = (places: string[]): number =>
    Math.max(0, ...places.filter((place) => isInside(place, path)).map((place) => place.length));
  const write = depthIn(policy.write);
  const read = depthIn(policy.read);
  const hide = depthIn(policy.hide);
  if (write > 0 && write >= Math.max(read, hide)) return depthIn(policy.protect) > 0 ? 'read' : 'write';
  if (read > 0 && read >= hide) return 'read';
  return hide > 0 ? 'none' : otherwise;
}
