import { isAlive } from '../adapters/state/process.ts';

/** Notices that a process has ended, which makes no event unless it is a child. A look costs one system call. */
export class Exits {
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #pollMs: number;

  constructor(pollMs: number) {
    this.#pollMs = pollMs;
  }

  /** Calls `onExit` once, when one of the processes has gone. It replaces what was watched under that name. */
  watch(name: string, pids: number[], onExit: () => void): void {
    this.#forget(name);
    if (pids.length === 0) return;
    const look = (): void => {
      if (pids.every(isAlive)) return;
      this.#forget(name);
      onExit();
    };
    this.#timers.set(name, setInterval(look, this.#pollMs).unref());
  }

  #forget(name: string): void {
    clearInterval(this.#timers.get(name));
    this.#timers.delete(name);
  }

  close(): void {
    for (const name of this.#timers.keys()) this.#forget(name);
  }
}
