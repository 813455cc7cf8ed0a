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
  /** What it printed. Past KEPT_CHARACTERS, the start and the end. */
  output: string;
}

const KEPT_CHARACTERS = 4_000_000;
const DRAIN_MS = 1000;

// Croft never writes to the pipe, so the read returns only when Croft has gone.
const GUARDED = 'exec 3<&0 </dev/null 2>&1; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** Cuts the middle out of a text, at the ends of lines where there are any near, and says so there. */
export function cutMiddle(text: string, head: number, tail: number, note: string): string {
  if (text.length <= head + tail) return text;
  const start = text.slice(0, head).replace(/\n.{0,1000}$/, '');
  return `${start}…\n[${note}]\n${text.slice(-tail).replace(/^.{0,1000}\n/, '')}`;
}

const keep = (output: string): string =>
  cutMiddle(output, KEPT_CHARACTERS / 2, KEPT_CHARACTERS / 2, 'Output past 4 million characters is not kept.');

export async function runGuarded(
  { file, args, cwd, env }: Command,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Ran> {
  signal.throwIfAborted();
  const child = spawn('/bin/sh', ['-c', GUARDED, 'sh', file, ...args], { cwd, env, detached: true });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (output.length > 2 * KEPT_CHARACTERS) output = keep(output);
  });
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
    return { failure, output: stripVTControlCharacters(keep(output)).trimEnd() };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', endGroup);
    for (const stream of child.stdio) stream?.destroy();
  }
}
