import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import type { Timings } from '../../schema/timings.ts';
import { type Machine, type MachineOptions, scratchMachine } from './machine.ts';
import { copyRoot } from './template.ts';

const FIRST_REST_MS = 30;
const LONGEST_REST_MS = 400;

/**
 * Waits until `check` gives something truthy without throwing, and returns it. It looks less often as time goes by, and
 * where a look is slow, so that looking does not take the processor from what is awaited. `TEST_WAIT_MS=5000` has it
 * give up sooner, while you work on a test.
 */
export async function until<Value>(check: () => Value | Promise<Value>, timeout = 60_000) {
  const began = performance.now();
  for (;;) {
    const lookedAt = performance.now();
    try {
      const value = await check();
      if (value) return value;
      throw new Error(`never came true: ${String(check)}`);
    } catch (error) {
      if (performance.now() - began > Number(process.env.TEST_WAIT_MS ?? timeout)) throw error;
    }
    const now = performance.now();
    await sleep(Math.min(FIRST_REST_MS + (now - began) / 20 + 4 * (now - lookedAt), LONGEST_REST_MS));
  }
}

export const NEVER_MS = 3_600_000;

/** The waits that a test would only sit out. A shorter poll would cost more of the processor than it saves. */
const SHORT_TIMINGS: Partial<Timings> = {
  settleMs: 300,
  pollMs: 1000,
  retryMs: 300,
  backoffMs: 1000,
  redeliverMs: 1000,
  probeMs: 2000,
  githubMs: 500,
  commitGraceMs: 500,
  snapshotQuietMs: 500,
  // Few tests look at generated pages, and most have ended by then. A page that is asked for is rendered at once.
  firstPagesMs: 30_000,
  // Most tests count checks, or bring about a conflict to see it at the landing. Those of rehearsals set their own.
  rehearseMs: NEVER_MS,
};

/** The options of a machine that takes every short cut. */
export function quickly(timings?: Partial<Timings>): MachineOptions {
  return { timings: { ...SHORT_TIMINGS, ...timings }, isWarm: true, makeRoot: copyRoot };
}

export interface SandboxOptions extends MachineOptions {
  /** Takes no short cut: Croft's own timings, a new process for each command, and a root from `croft init`. */
  isPlain?: boolean;
  /** Where to register the clean-up, for a sandbox that several tests share. The end of the test by default. */
  onDone?: (cleanUp: () => Promise<void>) => void;
}

export type Sandbox = Machine;

/** A scratch machine that is closed when the test ends. */
export async function sandbox({ onDone = onTestFinished, isPlain, timings, ...options }: SandboxOptions = {}) {
  const box = await scratchMachine({ ...(isPlain ? { timings } : quickly(timings)), ...options });
  onDone(box.close);
  return box;
}
