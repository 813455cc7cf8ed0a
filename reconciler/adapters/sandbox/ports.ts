/** On Linux a confined command has a loopback of its own. A port of this machine reaches it through a Unix socket. */
import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { shellQuote } from '../shell/quote.ts';

/** Where the runtime's proxy listens, inside. */
export const PROXY_PORT = 3128;

const LISTEN_TRIES = 1000;

/** Outside. */
export async function offerPort(port: number, socket: string): Promise<void> {
  const server = createServer({ allowHalfOpen: true }, (inner) => {
    const outer = connect({ port, host: 'localhost', allowHalfOpen: true });
    pipeline(inner, outer, inner, () => {});
  });
  await once(server.listen(socket), 'listening');
}

/** The shell command that takes it up inside. */
export function takePort(port: number, socket: string): string {
  return `socat TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr ${shellQuote(`UNIX-CONNECT:${socket}`)} >/dev/null 2>&1 &`;
}

/** The shell command that waits until something listens there, since a command may connect at once. */
export function awaitPort(port: number): string {
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  const giveUp = `{ echo 'socat does not listen on port ${port} in the sandbox' >&2; exit 126; }`;
  return `n=0; until grep -qs ':${hex} ' /proc/net/tcp /proc/net/tcp6; do [ $((n += 1)) -lt ${LISTEN_TRIES} ] || ${giveUp}; sleep 0.01; done`;
}

/** Linux's flag for opening a file only to name it. Node has no constant for it. */
const O_PATH = 0o10000000;

/** The command may have put a link in the socket's place, which would lead to any socket of this machine. */
function connectWithoutLinks(socket: string): Socket {
  const file = openSync(socket, O_PATH | constants.O_NOFOLLOW);
  if (!fstatSync(file).isSocket()) {
    closeSync(file);
    throw new Error(`${socket} is not a socket`);
  }
  return connect({ path: `/proc/self/fd/${file}`, allowHalfOpen: true }).once('close', () => closeSync(file));
}

/** The other way round: a port inside is served outside. Gives the shell command that takes it up inside. */
export async function servePort(port: number, socket: string): Promise<string> {
  const server = createServer({ allowHalfOpen: true }, (outer) => {
    try {
      pipeline(outer, connectWithoutLinks(socket), outer, () => {});
    } catch {
      outer.destroy();
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const relay = (address: string): string => `socat - ${address}:${port}`.replace(/[:[\]]/g, '\\$&');
  const toEither = `SYSTEM:${relay('TCP4:127.0.0.1')} || ${relay('TCP6:[::1]')}`;
  return `socat ${shellQuote(`UNIX-LISTEN:${socket},fork`)} ${shellQuote(toEither)} >/dev/null 2>&1 &`;
}
