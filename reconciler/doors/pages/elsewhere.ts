/** What a page shows of a task or a chat of another machine. Where that is away, what has been synced is shown. */
import { apiPath } from '../../../schema/addresses.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import type { ShownFile } from '../../features/browse/index.ts';
import { findPeer, type Peer } from '../../features/machines/index.ts';
import { callPeer, isPeerUp, placeTask, withOtherTasks } from '../../features/peers/index.ts';
import { fetchSharedWork, readTask, readTaskFileDiff, type TaskDetail } from '../../features/tasks/index.ts';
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

export async function loadTask({ croft, engine }: Services, project: Project, name: string): Promise<TaskDetail> {
  const peer = await placeTask(croft, project, name);
  const there = await fetchFrom<{ task: TaskDetail }>(croft, peer, project, `tasks/${encodeURIComponent(name)}`);
  if (there) return there.task;
  if (peer) await fetchSharedWork(croft, project, name).catch(() => {});
  const task = await readTask(croft, engine, project.key, name);
  return { ...task, reason: withOtherTasks(croft, [task], project.key)[0]?.reason ?? null };
}

export async function loadTaskFile(
  { croft, engine }: Services,
  project: Project,
  name: string,
  path: string,
): Promise<ShownFile> {
  const query = `tasks/${encodeURIComponent(name)}/diff?path=${encodeURIComponent(path)}`;
  const there = await fetchFrom<{ file: ShownFile }>(croft, await placeTask(croft, project, name), project, query);
  return there?.file ?? readTaskFileDiff(croft, engine, project.key, name, path);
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
