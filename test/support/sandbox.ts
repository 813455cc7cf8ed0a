import { onTestFinished, vi } from 'vitest';
import { type Machine, type MachineOptions, scratchMachine } from './machine.ts';

/** Waits until `check` gives something truthy without throwing, and returns it. */
export function until<Value>(check: () => Value | Promise<Value>, timeout = 60_000) {
  const attempt = async () => {
    const value = await check();
    if (!value) throw new Error(`never came true: ${String(check)}`);
    return value;
  };
  return vi.waitFor(attempt, { timeout, interval: 50 });
}

interface Options extends MachineOptions {
  /** Where to register the clean-up, for a sandbox that several tests share. The end of the test by default. */
  onDone?: (cleanUp: () => Promise<void>) => void;
}

export type Sandbox = Machine;

/** A scratch machine that is closed when the test ends. */
export async function sandbox({ onDone = onTestFinished, ...options }: Options = {}) {
  const box = await scratchMachine(options);
  onDone(box.close);
  return box;
}
