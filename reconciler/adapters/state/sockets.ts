/** Who is at the other end of a connection. Only Linux tells, and only for a program on this machine. */
import type { Socket } from 'node:net';
import { readText } from './disk.ts';

const TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];

const portOf = (address = ''): number => Number.parseInt(address.split(':')[1] ?? '', 16);

/** Root is no stranger: it can read the workspace anyway, and some tunnels run as root. */
export function isFromOtherUser({ localPort, remotePort }: Socket): boolean {
  const rows = TABLES.flatMap((table) => readText(table)?.split('\n') ?? []).map((row) => row.trim().split(/\s+/));
  return rows.some(
    ([, from, to, , , , , uid]) =>
      portOf(from) === remotePort && portOf(to) === localPort && ![0, process.getuid?.()].includes(Number(uid)),
  );
}
