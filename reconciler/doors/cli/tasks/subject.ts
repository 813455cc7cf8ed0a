/** What an address names: a task, or an agent of the roster. */
import { CroftError } from '../../../../schema/error.ts';
import { keyOf, slugOf, taskOfAgent } from '../../../../schema/names.ts';
import { taskNameOf } from '../../../../schema/task.ts';
import type { Croft } from '../../../croft.ts';
import type { NamedAgent } from '../../../features/agents/index.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { readTaskFolder, requireTask, type TaskState } from '../../../features/tasks/index.ts';
import { namedAgent } from '../agents/follow.ts';
import { impliedKey } from '../command.ts';

export type Subject = { agent: NamedAgent } | NamedTask;

export interface NamedTask {
  key: string;
  name: string;
}

/** Unlike other commands, these reach a task that has no agent just now. */
export async function subjectOf(croft: Croft, address: string): Promise<Subject> {
  const [, slug, prefix, name] = /^([^/]+)\/(tasks\/)?(.+)$/.exec(address) ?? [];
  if (slug !== undefined && name !== undefined) {
    const key = await impliedKey(croft, slug);
    if (prefix !== undefined || !Object.hasOwn(croft.tree.require(key).agents, name.toLowerCase()))
      return { key, name };
  }
  const near = name === undefined && !croft.tree.read(keyOf(address)) ? await impliedKey(croft, undefined) : undefined;
  if (near !== undefined && readTaskFolder(croft.tree.require(near)).paths.has(taskNameOf(address)))
    return subjectOf(croft, `${slugOf(near)}/${address}`);
  const agent = await namedAgent(croft, address);
  const task = taskOfAgent(agent.name);
  return task === undefined ? { agent } : { key: agent.project.key, name: task };
}

export async function namedTask(croft: Croft, address: string): Promise<TaskState> {
  const subject = await subjectOf(croft, address);
  if ('key' in subject) return requireTask(croft, tmuxEngine(croft), subject.key, subject.name);
  throw new CroftError(
    'invalid',
    `${address} is an agent of the roster, and not a task`,
    '"croft tasks" lists the tasks.',
  );
}
