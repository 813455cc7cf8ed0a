/** Steps that take long. They can be called off, and their failure is the task's reason to wait. */
import { existsSync } from 'node:fs';
import { repoHold } from '../../../adapters/git/hold.ts';
import type { Croft } from '../../../croft.ts';
import { readTaskFolder } from '../files.ts';
import { readTaskFromDisk } from '../observe.ts';
import type { RecordedTask } from '../observed.ts';
import { waitAfter } from '../write.ts';

type Slow = (signal: AbortSignal) => unknown;

/** A person's edit of the status must have settled before it ends a set-up or a check. An approval ends only the moving of work that is in review. */
function isCalledOff(croft: Croft, tasks: RecordedTask[]): boolean {
  const project = tasks[0] && croft.tree.get(tasks[0].project.key);
  if (!project || !existsSync(project.dir)) return true;
  const folder = readTaskFolder(project);
  return tasks.some(({ name }) => {
    const { intent, savedAt, record } = readTaskFromDisk(croft, project, name, folder);
    if (record?.moving !== undefined) return true;
    const counts = intent === 'approved' ? record?.phase.kind === 'review' : intent !== undefined;
    return counts && Math.abs(Date.now() - savedAt) > croft.timings.settleMs;
  });
}

/** Throws only what has gone wrong before it was called off. */
export async function untilCalledOff(croft: Croft, isOff: () => Promise<boolean>, work: Slow): Promise<void> {
  const calledOff = new AbortController();
  const watch = setInterval(() => {
    void isOff()
      .then((off) => off && calledOff.abort())
      .catch(() => {});
  }, croft.timings.gatherMs);
  const signal = AbortSignal.any([croft.stopping, calledOff.signal]);
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearInterval(watch);
  }
}

export function runSlow(croft: Croft, tasks: RecordedTask[], work: Slow): Promise<void> {
  const isOff = async (): Promise<boolean> =>
    (await repoHold(croft.root, croft.env)) === undefined && isCalledOff(croft, tasks);
  return untilCalledOff(croft, isOff, work).catch((error: unknown) => waitAfter(croft, tasks, error));
}
