/** Which tasks a rehearsal joins, and in which order. Pure. */
import { verdictOf } from '../../../../schema/evidence.ts';
import { fingerprint } from '../../../adapters/state/stamp.ts';
import { checkKey } from '../../checks/index.ts';
import type { ObservedTask } from '../observed.ts';
import { baseNameOf, finderOf, isFinished, type Parent, parentsOf } from '../stacks/parents.ts';
import type { TaskState } from '../state.ts';
import { checkOf } from '../terms.ts';

export interface Entrant {
  task: ObservedTask;
  seen: Parent;
  /** The entrants that it is after. */
  after: string[];
  /** Its parents that are done. */
  landed: Parent[];
  /** `croft land --ready` would land it, but for what a rehearsal finds. */
  isReady: boolean;
}

export interface Lineup {
  /** Those that are ready come first, so that a doubtful task is never ahead of one. */
  entrants: Entrant[];
  /** A fingerprint of all that the outcome depends on. */
  fingerprint: string;
}

/** Undefined where this machine has no task in review. Other machines' tasks take part through their pushed branches. */
export function lineupOf(taskStates: TaskState[]): Lineup | undefined {
  const own = taskStates.filter(({ task, status }) => status === 'review' && task.branchState !== undefined);
  if (!own[0]?.task.project.tasks.rehearse) return undefined;
  const find = finderOf(taskStates);
  const entrants = new Map<string, Entrant>();
  for (const { task } of taskStates.filter(({ status }) => status === 'review' || status === 'approved')) {
    const seen = find(task);
    const parents = parentsOf(task, find);
    const ahead = parents.filter(({ status }) => status !== 'done').map(({ name }) => entrants.get(name));
    const canJoin = ahead.every((other) => other && baseNameOf(task, other.task) === baseNameOf(task, task));
    if (!isFinished(seen) || !canJoin) continue;
    const findings = seen.work?.findings?.filter(({ code }) => code !== 'conflict');
    const isReady = seen.status === 'approved' || (findings !== undefined && verdictOf(findings) === 'ready');
    entrants.set(task.name, {
      task,
      seen,
      after: ahead.flatMap((other) => other?.task.name ?? []),
      landed: parents.filter(({ status }) => status === 'done'),
      isReady: isReady && ahead.every((other) => other?.isReady),
    });
  }
  if (!own.some(({ task }) => entrants.has(task.name))) return undefined;
  const ordered = [...entrants.values()].sort((a, b) => Number(b.isReady) - Number(a.isReady));
  const terms = ordered.map(({ task, seen, after, isReady }) => [
    [task.name, seen.work?.head, after, isReady],
    [baseNameOf(task, task), task.branchState?.baseTip, checkKey(task.project, '', checkOf(task))],
  ]);
  return { entrants: ordered, fingerprint: fingerprint(terms) };
}
