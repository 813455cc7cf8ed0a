import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';

interface Slot {
  running: boolean;
  /** Asked for again while it ran. */
  again: boolean;
  priority: number;
}

/** Runs one job per key at a time. However often a key is added while it waits or runs, one more run follows. */
export class KeyQueue {
  readonly #queue: PQueue;
  readonly #work: (key: string) => Promise<void>;
  readonly #slots = new Map<string, Slot>();
  readonly #timers = new Map<string, { at: number; timer: NodeJS.Timeout }>();
  #closed = false;

  /** `work` must not reject. */
  constructor(concurrency: number, work: (key: string) => Promise<void>) {
    this.#queue = new PQueue({ concurrency });
    this.#work = work;
  }

  get busy(): boolean {
    return this.#slots.size > 0;
  }

  add(key: string, priority = 1): void {
    if (this.#closed) return;
    const known = this.#slots.get(key);
    if (known?.running) known.again = true;
    if (known && (known.running || known.priority >= priority)) return;
    const slot: Slot = { running: false, again: false, priority };
    this.#slots.set(key, slot);
    void this.#queue.add(() => this.#run(key, slot), { priority });
  }

  /** Adds the key after a delay, unless it is already due sooner. */
  addAfter(key: string, delayMs: number): void {
    const delay = Math.max(0, Math.min(delayMs, 3_600_000));
    const at = performance.now() + delay;
    const due = this.#timers.get(key);
    if (this.#closed || (due && due.at <= at)) return;
    clearTimeout(due?.timer);
    const timer = setTimeout(() => {
      this.#timers.delete(key);
      this.add(key);
    }, delay);
    this.#timers.set(key, { at, timer: timer.unref() });
  }

  async #run(key: string, slot: Slot): Promise<void> {
    // A job may be all synchronous: let requests and events in between jobs.
    await setImmediate();
    if (this.#slots.get(key) !== slot) return;
    slot.running = true;
    if (!this.#closed) await this.#work(key);
    this.#slots.delete(key);
    if (slot.again) this.add(key);
  }

  async idle(): Promise<void> {
    await this.#queue.onIdle();
  }

  /** Drops what waits, and waits for what runs. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const { timer } of this.#timers.values()) clearTimeout(timer);
    this.#queue.clear();
    await this.idle();
    this.#slots.clear();
  }
}
