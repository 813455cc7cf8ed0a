/** Starts and stops the reconciler from another process. */
import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { readText } from '../../adapters/state/disk.ts';
import { confirmOwner, findOwner, type Owner } from '../../adapters/state/owner.ts';
import { poll } from '../../adapters/state/process.ts';
import type { Croft } from '../../croft.ts';
import { cliScript } from '../../package.ts';
import { remark } from './output.ts';

const PATIENCE_MS = 60_000;

type Where = Pick<Croft, 'root' | 'stateDir'>;

async function waitUntil(isDone: () => boolean, what: string): Promise<void> {
  if (await poll(isDone, PATIENCE_MS)) return;
  throw new CroftError('unavailable', `Croft did not ${what} within a minute`, 'See .git/croft/croft.log.');
}

/** Returns the URL that it serves. `flags` are those of `croft up`. */
export async function startInBackground({ root, stateDir }: Where, flags: string[]): Promise<string> {
  mkdirSync(stateDir, { recursive: true });
  const errorFile = join(stateDir, 'stderr.log');
  const errors = openSync(errorFile, 'w');
  const args = [cliScript, 'up', '--root', root, '--no-link', ...flags];
  const child = spawn(process.execPath, args, { cwd: root, detached: true, stdio: ['ignore', 'ignore', errors] });
  closeSync(errors);
  child.unref();
  // The child also exits where another command started Croft a moment sooner.
  await waitUntil(() => {
    const owner = findOwner(stateDir, root);
    return owner ? owner.url !== undefined : child.exitCode !== null || child.signalCode !== null;
  }, 'start');
  const url = findOwner(stateDir, root)?.url;
  if (url === undefined) throw new CroftError('unavailable', 'Croft could not start', readText(errorFile)?.trim());
  return url;
}

/** For commands that need an agent: starts Croft if it is down, and says so. Returns its URL. */
export async function ensureUp(where: Where): Promise<string> {
  const running = (await confirmOwner(where.stateDir, where.root))?.url;
  if (running !== undefined) return running;
  const url = await startInBackground(where, ['--or-any-port']);
  remark(`Started Croft in the background at ${url}. "croft down" stops it.`);
  return url;
}

/** Returns who was stopped, if anyone ran. */
export async function stopRunning({ root, stateDir }: Where): Promise<Owner | undefined> {
  const owner = await confirmOwner(stateDir, root);
  if (!owner) return undefined;
  process.kill(owner.pid, 'SIGTERM');
  await waitUntil(() => findOwner(stateDir, root)?.pid !== owner.pid, 'stop');
  return owner;
}
