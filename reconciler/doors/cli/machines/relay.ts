/** The far end of another machine's ssh: it passes requests to the Croft that runs here. It loads little, since each call starts it. */

import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { basename, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { CroftError } from '../../../../schema/error.ts';
import { realPath } from '../../../adapters/state/disk.ts';
import { machineName } from '../../../adapters/state/machine.ts';
import { findOwner } from '../../../adapters/state/owner.ts';
import { makeScratch } from '../../../adapters/state/scratch.ts';
import { readKey } from '../../../adapters/state/secrets.ts';
import { stateDirOf } from '../../../adapters/tree/root.ts';
import { version } from '../../../package.ts';
import { RELAYED } from '../../http/relayed.ts';
import { openRepository, requireRoot, type RootOptions } from '../command.ts';
import { print, printJson } from '../output.ts';

const DOWN_POLL_MS = 1000;

function findWorkspace(options: RootOptions): { root: string; stateDir: string; url?: string } {
  const root = realPath(requireRoot(options));
  const stateDir = stateDirOf(root);
  return { root, stateDir, url: findOwner(stateDir, root)?.url };
}

async function send(
  url: string,
  method: string,
  headers: Record<string, string>,
  body?: Buffer,
): Promise<IncomingMessage> {
  const [response] = (await once(request(url, { method, headers, agent: false }).end(body), 'response')) as [
    IncomingMessage,
  ];
  return response;
}

/** With the key, so no token need be in ssh's environment. */
const loginOf = (stateDir: string): Record<string, string> => ({ authorization: `Bearer ${readKey(stateDir)}` });

export async function lookCommand({ follow, ...options }: RootOptions & { follow?: boolean }): Promise<void> {
  // The other machine holds this open for as long as it listens.
  if (follow) process.stdin.on('end', () => process.exit()).resume();
  for (let toldAt = -Infinity; ; await sleep(DOWN_POLL_MS)) {
    const { stateDir, url } = findWorkspace(options);
    try {
      if (url === undefined) throw new Error('Croft is down');
      const looks = await send(`${url}/api/machine?follow=${follow ? 1 : 0}`, 'GET', loginOf(stateDir));
      if (looks.statusCode !== 200)
        throw new CroftError('unavailable', `Croft answers with the status ${looks.statusCode}`, 'Restart it.');
      await pipeline(looks, process.stdout, { end: false });
    } catch (error) {
      if (error instanceof CroftError) throw error;
      if (performance.now() - toldAt < 10 * DOWN_POLL_MS) continue;
      toldAt = performance.now();
      // After a line that may have been cut short.
      print(`\n${JSON.stringify({ machine: machineName(stateDir, process.env), version, isDown: true })}`);
    }
    if (!follow) return;
  }
}

export async function callCommand(
  method: string,
  path: string,
  { type, person, ...options }: RootOptions & { type?: string; person?: boolean },
): Promise<void> {
  const { stateDir, url } = findWorkspace(options);
  if (url === undefined) throw new CroftError('unavailable', 'Croft is down');
  if (!path.startsWith('/api/')) throw new CroftError('invalid', `${path} is not in the API`);
  const headers = {
    ...loginOf(stateDir),
    [RELAYED]: person && !process.env.CROFT_RUN ? 'person' : 'guest',
    ...(type !== undefined && { 'content-type': type }),
  };
  const response = await send(url + path, method, headers, await buffer(process.stdin));
  print(`{"status":${response.statusCode},"body":${(await buffer(response)).toString() || 'null'}}`);
}

/** Keeps an attachment until Croft next starts. */
export async function receiveCommand(name: string, options: RootOptions): Promise<void> {
  const path = join(makeScratch(findWorkspace(options).stateDir), basename(name));
  await writeFile(path, process.stdin);
  printJson({ path });
}

export async function syncCommand(options: RootOptions): Promise<void> {
  const [croft, { requestSync }] = await Promise.all([
    openRepository(options),
    import('../../../features/backup/index.ts'),
  ]);
  await requestSync(croft);
  printJson({});
}

export async function refreshCommand(options: RootOptions): Promise<void> {
  const [croft, { lookOnce }, { listPeers }] = await Promise.all([
    openRepository(options),
    import('../../../features/peers/index.ts'),
    import('../../../features/machines/index.ts'),
  ]);
  await Promise.allSettled(listPeers(croft).map((peer) => lookOnce(croft, peer)));
}
