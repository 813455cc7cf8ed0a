/** What a task stands on: the tasks that it is after, and those that they are after. Pure. */
import { verdictOf } from '../../../../schema/evidence.ts';
import type { TaskStatus } from '../../../../schema/task-status.ts';
import { findingsIn } from '../../../../schema/task.ts';
import { namesOf } from '../../../../schema/words.ts';
import type { Layer } from '../../../adapters/git/stack.ts';
import type { Dependency } from '../after.ts';
import type { ObservedTask } from '../observed.ts';
import { type Submission, submissionOf } from '../phase.ts';
import type { TaskState } from '../state.ts';

/** A task as others see it, whichever machine has it. */
export interface Parent extends Dependency {
  /** Undefined where there is no such task. */
  status?: TaskStatus;
  after: Dependency[];
  /** What it has put before a person. `start` is known only on its own machine. */
  work?: Pick<Submission, 'findings' | 'check'> & { head: string; start?: string; branch: string };
  /** Where its pull request is, if that holds this work. Known only on its own machine. */
  proposed?: { branch: string; commit: string };
  /** That pull request is approved. */
  isProposed?: boolean;
}

export type FindParent = (dependency: Dependency) => Parent;

export interface Stack {
  /** Those whose work it can start from, each after those that it is after. */
  open: Parent[];
  landed: Parent[];
  /** Those that it has to wait for. */
  awaited: Parent[];
}

export function parentOf(task: ObservedTask, status: TaskStatus): Parent {
  const { name, file, after, claimState, revertedBy } = task;
  const record = claimState === 'lost' ? undefined : task.record;
  const told = file?.machine === undefined ? {} : { head: file.head, findings: findingsIn(file) };
  const { head, findings, check }: Submission = record ? submissionOf(record.phase) : told;
  const { branch } = record ?? file ?? {};
  const work =
    head === undefined || branch === undefined ? undefined : { head, start: record?.start, branch, findings, check };
  const { pr, pushed: commit, pull } = record ?? {};
  const proposed =
    pr !== undefined && commit && work && pull?.head === work.head ? { branch: work.branch, commit } : undefined;
  const isProposed = record?.phase.kind === 'proposed';
  return {
    name,
    file,
    after,
    work,
    proposed,
    isProposed,
    status: status === 'done' && revertedBy !== undefined ? 'reverted' : status,
  };
}

/** For one that was moved to a subfolder, or that does not exist. */
export const parentInFile = (dependency: Dependency): Parent => ({
  ...dependency,
  status: dependency.file?.status,
  after: [],
});

const isUnfinished = ({ status, work }: Parent): boolean =>
  status === 'review' && verdictOf(work?.findings ?? []) === 'unfinished';

/** Its work is finished, and waits only to land. */
export const isFinished = (parent: Parent): boolean =>
  parent.work !== undefined && (parent.status === 'approved' || (parent.status === 'review' && !isUnfinished(parent)));

export const baseNameOf = ({ project }: ObservedTask, { file }: Pick<Parent, 'file'>): string | undefined =>
  file?.base ?? project.worktree.base;

export const parentsOf = (task: ObservedTask, find: FindParent): Parent[] => task.after.map(find);

export function stackOf(task: ObservedTask, find: FindParent): Stack {
  const stack: Stack = { open: [], landed: [], awaited: [] };
  const seen = new Set<string>();
  const bears = (parent: Parent): boolean =>
    task.project.tasks.stack &&
    isFinished(parent) &&
    parent.name !== task.name &&
    baseNameOf(task, parent) === baseNameOf(task, task);
  const visit = (parent: Parent): void => {
    if (seen.has(parent.name)) return;
    seen.add(parent.name);
    if (parent.status === 'done') stack.landed.push(parent);
    else if (!bears(parent)) stack.awaited.push(parent);
    else {
      for (const above of parent.after.map(find)) if (above.status !== undefined) visit(above);
      stack.open.push(parent);
    }
  };
  for (const parent of parentsOf(task, find)) visit(parent);
  return stack;
}

export function layersOf({ open }: Stack): Layer[] {
  return open.map(({ name, work }) => ({
    name,
    head: work?.head ?? '',
    hasSecret: work?.findings?.some(({ code }) => code === 'secret') || undefined,
  }));
}

/** What it started from is no longer what it should stand on, and that can be had. */
export function needsRestack({ record }: ObservedTask, stack: Stack): boolean {
  const idsOf = (layers: Layer[] = []): string => String(layers.map(({ name, head }) => `${name} ${head}`).sort());
  return stack.awaited.length === 0 && idsOf(record?.stack) !== idsOf(layersOf(stack));
}

/** It will not land unless a person does something about it. */
export const isGivenUp = ({ status }: Parent): boolean =>
  status === undefined || status === 'dropped' || status === 'reverted';

function describeStatus(parent: Parent): string {
  const { status } = parent;
  if (isUnfinished(parent)) return 'is unfinished';
  if (status === undefined) return 'is no task';
  if (isGivenUp(parent)) return `was ${status}`;
  return status === 'failed' ? 'has failed' : status === 'review' ? 'is in review' : `is ${status}`;
}

/** As the end of a sentence, such as: login, which was dropped. */
export function describeParents(parents: Parent[]): string {
  const one = parents.find(isGivenUp) ?? (parents.length === 1 ? parents[0] : undefined);
  return one ? `${one.name}, which ${describeStatus(one)}` : namesOf(parents.map(({ name }) => name));
}

export function finderOf(taskStates: Pick<TaskState, 'task' | 'status'>[]): FindParent {
  const byName = new Map(taskStates.map((taskState) => [taskState.task.name, taskState]));
  return (dependency) => {
    const found = byName.get(dependency.name);
    return found ? parentOf(found.task, found.status) : parentInFile(dependency);
  };
}
