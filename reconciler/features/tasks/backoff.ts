/** How long a task waits before a step that has failed is tried again. Pure. */
import type { Croft } from '../../croft.ts';
import type { TaskWait } from './record.ts';

const LONGEST_WAIT_MS = 60_000;

/** Any longer wait comes of a clock that was set back. */
export const isBackingOff = ({ until }: TaskWait, now: number): boolean =>
  now < until && until <= now + LONGEST_WAIT_MS;

/** A little longer than the one before. */
export function nextWait(
  croft: Pick<Croft, 'now' | 'timings'>,
  reason: string,
  { tries = 0 }: Partial<TaskWait> = {},
): TaskWait {
  const delay = Math.min(croft.timings.retryMs * 1.5 ** tries, LONGEST_WAIT_MS);
  return { reason, tries: tries + 1, until: croft.now() + delay };
}
