/** Gets another machine's looks: one after another for the reconciler, or one for a command. */

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { findOwner } from '../../adapters/state/owner.ts';
import type { Croft } from '../../croft.ts';
import { cliScript } from '../../package.ts';
import { findPeer, hasMachines, type Peer } from '../machines/index.ts';
import { ask, failureOf, readAnswer, runOn } from './connect.ts';
import { type Look, lookSchema } from './look.ts';
import { noteFault, noteLook, readPeerViews } from './seen.ts';

const PATIENCE_MS = 25_000;
const COMMAND_PATIENCE_MS = 3000;

/** Notes one look, or why there is none. Throws that too. */
export async function lookOnce(croft: Croft, peer: Peer, timeout = PATIENCE_MS): Promise<Look> {
  try {
    const look = lookSchema.parse(await ask(croft, peer, ['peer', 'look'], { timeout }));
    await noteLook(croft, peer, look);
    return look;
  } catch (error) {
    if (!croft.stopping.aborted) await noteFault(croft, peer, error);
    throw error;
  }
}

/** Until the connection ends, or croft.yaml has the machine otherwise. */
async function stream(croft: Croft, peer: Peer): Promise<void> {
  const options = { buffer: { stdout: false }, stdin: 'pipe', cancelSignal: croft.stopping } as const;
  const child = runOn(croft, peer, ['peer', 'look', '--follow'], options);
  const watchdog = setTimeout(() => child.kill('SIGKILL'), 2.5 * croft.timings.heartbeatMs);
  try {
    for await (const line of createInterface(child.stdout ?? Readable.from([]))) {
      if (!isDeepStrictEqual(findPeer(croft, peer.name), peer)) return;
      const answer = readAnswer(line);
      if (answer === undefined) continue;
      watchdog.refresh();
      await noteLook(croft, peer, lookSchema.parse(answer));
    }
    throw failureOf(peer, await child);
  } finally {
    clearTimeout(watchdog);
    child.kill();
  }
}

export async function follow(croft: Croft, peer: Peer): Promise<void> {
  try {
    await stream(croft, peer);
  } catch (error) {
    if (!croft.stopping.aborted) await noteFault(croft, peer, error);
  }
}

/**
 * For a command, while no reconciler keeps the looks fresh. A machine that failed last time is not waited for: another
 * process asks it, for the next command.
 */
export async function refreshLooks(croft: Croft): Promise<void> {
  if (!hasMachines(croft) || findOwner(croft.stateDir, croft.root)) return;
  const peerViews = readPeerViews(croft);
  const failing = peerViews.filter(({ fault }) => fault?.state === 'unreachable');
  if (failing.some(({ fault }) => (fault?.retryAt ?? 0) < croft.now())) {
    const args = [cliScript, 'peer', 'refresh', '--root', croft.root];
    spawn(process.execPath, args, { env: croft.env, detached: true, stdio: 'ignore' }).unref();
  }
  const asked = peerViews.filter((each) => !failing.includes(each));
  await Promise.allSettled(asked.map(({ peer }) => lookOnce(croft, peer, COMMAND_PATIENCE_MS)));
}
