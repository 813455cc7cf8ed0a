/** Tracks whether any task is using this machine. A rehearsal runs only while none is. */
import type { Croft } from '../../../croft.ts';
import type { TaskState } from '../state.ts';

/** A step that only tries again does not count, or one blocked landing would keep all rehearsals off. */
function needsMachine({ action, task: { record, workerState, reviewer, startWait } }: TaskState): boolean {
  // Reading a pull request takes no processor.
  if (action === 'follow-pull') return false;
  const isRetry = (record?.wait ?? startWait) !== undefined;
  return (action !== undefined && !isRetry) || (workerState?.activeSince ?? reviewer?.run?.activeSince) !== undefined;
}

export class Workload {
  readonly #busy = new Set<string>();
  /** By project, the terms of the rehearsal that it would have now. */
  readonly #terms = new Map<string, string | undefined>();
  #busyAt: number | undefined;

  note({ now, tree }: Croft, key: string, taskStates: TaskState[], terms?: string): void {
    if (this.#busy.size > 0) this.#busyAt = now();
    this.#busyAt ??= now();
    for (const each of this.#busy) if (each === key || !tree.get(each)) this.#busy.delete(each);
    if (taskStates.some(needsMachine)) this.#busy.add(key);
    if (terms === undefined) this.#terms.delete(key);
    else this.#terms.set(key, terms);
  }

  /** Undefined while it is busy. */
  get idleSince(): number | undefined {
    return this.#busy.size > 0 ? undefined : this.#busyAt;
  }

  wants(key: string, terms: string): boolean {
    return this.#busy.size === 0 && this.#terms.get(key) === terms;
  }
}
