/** What a page shows of a task or a chat of another machine. Where that is away, what has been synced is shown. */
import { apiPath } from '../../../schema/addresses.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import type { ShownFile } from '../../features/browse/index.ts';
import { findPeer, type Peer } from '../../features/machines/index.ts';
import { callPeer, isPeerUp, placeTask, withOtherTasks } from '../../features/peers/index.ts';
import {
  fetchSharedWork,
  readTask,
  readTaskCommit,
  readTaskFileDiff,
  readTaskLog,
  requireTask,
  type TaskDetail,
  type TaskState,
} from '../../features/tasks/index.ts';
import { readCountedChat } from '../../features/usage/index.ts';
import type { Services } from '../services.ts';

async function fetchFrom<Body>(
  croft: Croft,
  peer: Peer | undefined,
  { key }: Project,
  path: string,
): Promise<Body | undefined> {
  if (!peer || !isPeerUp(croft, peer)) return undefined;
  return callPeer<Body>(croft, peer, { method: 'GET', path: `${apiPath(slugOf(key))}/${path}` }).catch(() => undefined);
}

export async function loadTask(
  { croft, engine }: Pick<Services, 'croft' | 'engine'>,
  project: Project,
  name: string,
): Promise<TaskDetail> {
  const peer = await placeTask(croft, project, name);
  const there = await fetchFrom<{ task: TaskDetail }>(croft, peer, project, `tasks/${encodeURIComponent(name)}`);
  if (there) return there.task;
  if (peer) await fetchSharedWork(croft, project, name).catch(() => {});
  const task = await readTask(croft, engine, project.key, name);
  return { ...task, reason: withOtherTasks(croft, [task], project.key)[0]?.reason ?? null };
}

/** A part of a task. `path` is its route below the task's, and `read` gives the same answer here. */
async function loadPart<Body>(
  { croft, engine }: Services,
  project: Project,
  name: string,
  path: string,
  read: (taskState: TaskState) => Body | Promise<Body>,
): Promise<Body> {
  const peer = await placeTask(croft, project, name);
  const there = await fetchFrom<Body>(croft, peer, project, `tasks/${encodeURIComponent(name)}/${path}`);
  return there ?? read(await requireTask(croft, engine, project.key, name));
}

export function loadTaskFile(
  services: Services,
  project: Project,
  { name, file, page = 1 }: { name: string; file: string; page?: number },
): Promise<{ file: ShownFile }> {
  return loadPart(services, project, name, `diff?path=${encodeURIComponent(file)}&page=${page}`, async (taskState) => ({
    file: await readTaskFileDiff(services.croft, taskState, file, page),
  }));
}

export function loadTaskCommit(
  services: Services,
  project: Project,
  { name, id }: { name: string; id: string },
): ReturnType<typeof readTaskCommit> {
  return loadPart(services, project, name, `commits/${encodeURIComponent(id)}`, (taskState) =>
    readTaskCommit(services.croft, taskState, id),
  );
}

export function loadTaskLog(
  services: Services,
  project: Project,
  { name }: { name: string },
): Promise<{ log: string }> {
  return loadPart(services, project, name, 'log', (taskState) => ({ log: readTaskLog(services.croft, taskState) }));
}

export type Said = Awaited<ReturnType<typeof readCountedChat>>;

/** From `machine`, which has the latest of it; else from here. */
export async function loadSaid(
  croft: Croft,
  machine: string | undefined,
  project: Project,
  chat: string,
  before?: number,
): Promise<Said> {
  const path = `chats/${encodeURIComponent(chat)}${before === undefined ? '' : `?before=${before}`}`;
  return (
    (await fetchFrom<Said>(croft, findPeer(croft, machine), project, path)) ??
    readCountedChat(croft, project.key, chat, { before })
  );
}
