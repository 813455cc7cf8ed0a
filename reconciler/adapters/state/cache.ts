/** The ways in which Croft remembers what is slow to read or to work out. */
import { LRUCache } from 'lru-cache';

/** A git that hangs would otherwise be waited for again by every pass. */
export const FAILURE_KEPT_MS = 10_000;

/** Holds one value under each name, for as long as the caller gives the same stamp with it. */
export class StampedCache<Value> {
  readonly #entries: LRUCache<string, { stamp: string; value: Value }>;

  /** Past `maxSize`, the values that were used longest ago are dropped. */
  constructor(maxSize: number, sizeOf: (value: Value) => number = () => 1) {
    this.#entries = new LRUCache({ maxSize, sizeCalculation: ({ value }) => sizeOf(value) });
  }

  get(name: string, stamp: string): Value | undefined {
    const known = this.#entries.get(name);
    return known?.stamp === stamp ? known.value : undefined;
  }

  set(name: string, stamp: string, value: Value): Value {
    this.#entries.set(name, { stamp, value });
    return value;
  }
}

type CachedRead<Value> = (
  name: string,
  stamp: string | (() => string),
  read: () => Promise<Value>,
  trustMs?: number,
) => Promise<Value>;

const MAX_NAMES = 1000;

/**
 * The same for a read that callers may share while it is under way. A failure is kept for a few seconds. Within `trustMs` of
 * the last comparison, the stamp is not even taken.
 */
export function cachedReads<Value>(): CachedRead<Value> {
  const answers = new LRUCache<string, { stamp: string; value: Promise<Value>; checked: number; expires: number }>({
    max: MAX_NAMES,
  });
  return (name, given, read, trustMs = 0) => {
    const known = answers.get(name);
    const now = performance.now();
    if (known && now - known.checked < trustMs) return known.value;
    const stamp = typeof given === 'string' ? given : given();
    if (known?.stamp === stamp && now < known.expires) return Object.assign(known, { checked: now }).value;
    const answer = { stamp, value: read(), checked: now, expires: Infinity };
    answers.set(name, answer);
    answer.value.catch(() => (answer.expires = performance.now() + FAILURE_KEPT_MS / 2));
    return answer.value;
  };
}

/** For a pure function of an object that is replaced, and never modified. */
export function oncePerObject<Given extends object, Value>(compute: (given: Given) => Value): (given: Given) => Value {
  const values = new WeakMap<Given, Value>();
  return (given) => {
    if (!values.has(given)) values.set(given, compute(given));
    return values.get(given) as Value;
  };
}
