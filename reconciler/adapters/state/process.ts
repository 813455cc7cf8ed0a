import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../schema/error.ts';

/** A process that has ended keeps its id until its parent notices, which the first process of a container may never do. */
function isZombie(pid: number): boolean {
  return (
    process.platform === 'linux' && /^State:\s+Z[^]*^Threads:\s+1$/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'))
  );
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

const FASTEST_POLL_MS = 15;
const SLOWEST_POLL_MS = 500;

/**
 * Waits for what another process is about to do and gives no event for. It looks often at first and then less, until
 * the answer is neither false nor undefined. Undefined once the time is up.
 */
export async function poll<Answer>(
  look: () => Answer | false | undefined | Promise<Answer | false | undefined>,
  timeoutMs: number,
): Promise<Answer | undefined> {
  const began = performance.now();
  for (;;) {
    const answer = await look();
    if (answer !== undefined && answer !== false) return answer;
    const elapsed = performance.now() - began;
    if (elapsed > timeoutMs) return undefined;
    await sleep(Math.min(FASTEST_POLL_MS + elapsed / 20, SLOWEST_POLL_MS));
  }
}
