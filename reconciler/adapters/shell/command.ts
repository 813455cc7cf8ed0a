/** Runs a command of the person's, so that nothing that it starts outlives it, or Croft. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { plural } from '../../../schema/words.ts';
import type { Command } from './environment.ts';

export interface Ran {
  /** Why it failed, as the end of a sentence. Absent if it passed. */
  failure?: string;
  /** The end of all that it printed. */
  output: string;
}

/** More than anyone is shown, so that a secret at the start of what is shown is still whole when it is masked. */
const KEPT_CHARACTERS = 24_000;
const DRAIN_MS = 1000;

// Croft never writes to the pipe, so the read returns only when Croft has gone.
const GUARDED = 'exec 3<&0 </dev/null 2>&1; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

export async function runGuarded(
  { file, args, cwd, env }: Command,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Ran> {
  signal.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', GUARDED, 'sh', file, ...args], { cwd, env, detached: true });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_CHARACTERS)));
  const drained = once(child.stdout, 'close');
  const endGroup = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // All of it has exited.
    }
  };
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    endGroup();
  }, timeoutMs);
  signal.addEventListener('abort', endGroup);
  try {
    const [status, killer] = (await once(child, 'exit')) as [number | null, string | null];
    endGroup();
    // A daemon that has left the group may keep the pipe open.
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })]);
    signal.throwIfAborted();
    const how = status === null ? `was ended by ${killer}` : `exited with status ${status}`;
    const failure = isLate
      ? `took longer than ${plural(timeoutMs / 60_000, 'minute')}`
      : status === 0
        ? undefined
        : how;
    return { failure, output: stripVTControlCharacters(output).trimEnd() };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', endGroup);
    for (const stream of child.stdio) stream?.destroy();
  }
}
