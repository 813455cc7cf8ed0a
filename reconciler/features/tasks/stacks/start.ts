/** The commit that a task starts from: the base, with the work of the tasks that it is after. */
import type { Project } from '../../../../schema/project.ts';
import { namesOf } from '../../../../schema/words.ts';
import { type Base, fetchBranch, findBase, hasCommit } from '../../../adapters/git/branches.ts';
import { findStart } from '../../../adapters/git/change.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import { commitStack, readLayers } from '../../../adapters/git/stack.ts';
import type { Croft } from '../../../croft.ts';
import { type Item, join } from '../../landing/index.ts';
import { findRepo, requireRepo } from '../../worktrees/index.ts';
import { ParentError } from '../after.ts';
import { readTaskFolder } from '../files.ts';
import { readTaskFromDisk } from '../observe.ts';
import type { ObservedTask } from '../observed.ts';
import type { TaskRecord } from '../record.ts';
import { joinLanded } from '../sharing.ts';
import { statusOfTask } from '../status.ts';
import { updateRecordOnly } from '../write.ts';
import {
  baseNameOf,
  describeParents,
  type FindParent,
  layersOf,
  type Parent,
  parentInFile,
  parentOf,
  type Stack,
  stackOf,
} from './parents.ts';

/** As the files and records are at this moment. */
export function findOnDisk(croft: Croft, project: Project): FindParent {
  const folder = readTaskFolder(project);
  return (dependency) => {
    const other = readTaskFromDisk(croft, project, dependency.name, folder);
    return (other.file ?? other.record) ? parentOf(other, statusOfTask(other, undefined)) : parentInFile(dependency);
  };
}

export const readStack = (croft: Croft, task: ObservedTask): Stack => stackOf(task, findOnDisk(croft, task.project));

/** A finished task's own change. That of another machine comes through its pushed branch. */
export async function itemOf(repo: Repo, base: Base, { name, file, work }: Parent): Promise<Item> {
  const { head = '', start, branch = '' } = work ?? {};
  if (start === undefined && !(await hasCommit(repo, head))) {
    if (base.remote !== undefined) await fetchBranch(repo, base.remote, branch);
    if (!(await hasCommit(repo, head)))
      throw new ParentError(`it is after ${name}, whose work has not come from ${file?.machine} yet`);
  }
  return { name, after: [], change: { start: start ?? (await findStart(repo, base, head)), head } };
}

/** Undefined for a project with no repository. Throws while it cannot be had. */
export async function startingPoint(
  croft: Croft,
  task: ObservedTask,
  stack = readStack(croft, task),
): Promise<{ onto: string; name: string } | undefined> {
  const repo = await findRepo(croft, task.project);
  if (!repo) return undefined;
  if (stack.awaited.length > 0) throw new ParentError(`it is after ${describeParents(stack.awaited)}`);
  const base = await findBase(repo, baseNameOf(task, task), { fetch: true });
  const ground = await joinLanded(croft, task.project, repo, base, stack.landed);
  if (stack.open.length === 0) return { onto: ground, name: base.name };

  const items: Item[] = [];
  for (const parent of stack.open) items.push(await itemOf(repo, base, parent));
  const { joined, conflicts } = await join(repo, ground, items);
  const names = items.map(({ name }) => name);
  for (const { item, files } of conflicts) {
    const others = namesOf([base.name, ...names.slice(0, names.indexOf(item.name))]);
    throw new ParentError(`it is after ${item.name}, which conflicts with ${others} in ${namesOf(files)}`);
  }
  const onto = await commitStack(repo, joined.at(-1)?.tree ?? '', ground, layersOf(stack));
  return { onto, name: `the work of ${namesOf(names)}` };
}

/** The two facts that go together whenever a task's work gets a new start. */
export async function startingAt(repo: Repo, start: string): Promise<Pick<TaskRecord, 'start' | 'stack'>> {
  const layers = await readLayers(repo, start);
  return { start, stack: layers.length > 0 ? layers : undefined };
}

export async function noteStartCommit(croft: Croft, task: ObservedTask, start: string): Promise<void> {
  const facts = await startingAt(requireRepo(croft, task.project), start);
  await updateRecordOnly(croft, task, () => facts);
}
