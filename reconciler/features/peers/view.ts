/** This machine's agents, requests, messages and tasks, together with those of the others. Nothing here waits. */
import { isSameMachine } from '../../../schema/machine-status.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import type { AgentRequest } from '../../../schema/request.ts';
import { isRunning, type Session } from '../../../schema/session.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import type { Croft } from '../../croft.ts';
import { countFailed, type ListedMessage } from '../agents/index.ts';
import type { Engine } from '../engines/index.ts';
import { hasMachines, type Peer } from '../machines/index.ts';
import { listTasks, type Task } from '../tasks/index.ts';
import type { Look } from './look.ts';
import { isUp, type PeerView, readPeerViews } from './seen.ts';

/** Its advice is for a terminal there, and these commands go to no other machine by themselves. */
function adviceFrom({ name }: Peer, reason: string | null): string | null {
  return reason && reason.replace(/"croft (?=trust|resume|account)/g, () => `"croft on ${name} `);
}

/** Without what ssh has said, which is shown once, with the machine. */
const troubleOf = ({ status }: PeerView): string => status.reason?.split(/: |\. /)[0] ?? '';

/** What a machine that does not answer had asked or said can be neither answered nor read. */
function sessionsOf(peerView: PeerView): Session[] {
  const { peer, look, seenAt: lastSeen } = peerView;
  return (look?.sessions ?? []).map((session) =>
    isUp(peerView)
      ? { ...session, machine: peer.name, reason: adviceFrom(peer, session.reason) }
      : {
          ...session,
          machine: peer.name,
          lastSeen,
          reason: `${peer.name} ${troubleOf(peerView)}`,
          requests: undefined,
          unseen: undefined,
        },
  );
}

/** It runs there, or is about to. */
export const isLive = (session: Session): boolean =>
  isRunning(session) || !['stopped', 'suspended', 'failed'].includes(session.status);

/** Of the sessions of one agent, the one that commands go to. This machine's comes first. */
export function chooseSession(copies: Session[], host: string | undefined): Session | undefined {
  return (
    copies.find(isLive) ??
    copies.find(({ machine }) => isSameMachine(host, machine ?? '')) ??
    copies.find(({ status }) => status !== 'stopped') ??
    copies[0]
  );
}

/** An agent is listed once, unless it runs on several machines. With `key`, only that project's are added. */
export function withOtherSessions(croft: Croft, own: Session[], key?: string): Session[] {
  if (!hasMachines(croft)) return own;
  const others = readPeerViews(croft)
    .flatMap(sessionsOf)
    .filter(({ project }) => key === undefined || project === slugOf(key));
  const byId = new Map<string, Session[]>();
  for (const session of [...own.map((each) => ({ ...each, machine: croft.machine })), ...others])
    byId.set(session.session_id, [...(byId.get(session.session_id) ?? []), session]);
  return [...byId.values()].flatMap((copies) => {
    const live = copies.filter(isLive);
    if (live.length > 1 || copies.length === 1) return live.length > 1 ? live : copies;
    const started = copies.filter(({ status }) => status !== 'stopped');
    return chooseSession(started, croft.tree.get(keyOf(copies[0]?.project ?? ''))?.host) ?? [];
  });
}

/** The other machines on which a project had an agent running or a task open, when they were last heard. */
export function machinesAtWork(croft: Croft, key: string): string[] {
  const isOwn = ({ project }: { project: string }): boolean => project === slugOf(key);
  return readPeerViews(croft).flatMap(({ peer, look }) =>
    look?.sessions.filter(isOwn).some(isLive) ||
    look?.tasks.filter(isOwn).some(({ machine, status }) => isSameMachine(machine, peer.name) && !isAtRest(status))
      ? [peer.name]
      : [],
  );
}

export const otherSessionsOf = (croft: Croft, id: string): Session[] =>
  readPeerViews(croft)
    .flatMap(sessionsOf)
    .filter(({ session_id }) => session_id === id);

function withOthers<Item>(croft: Croft, own: Item[], pick: (look: Look) => Item[]): (Item & { machine?: string })[] {
  if (!hasMachines(croft)) return own as (Item & object)[];
  const others = readPeerViews(croft).filter(isUp);
  return [
    ...own.map((item) => ({ ...item, machine: croft.machine })),
    ...others.flatMap(({ peer, look }) => (look ? pick(look) : []).map((item) => ({ ...item, machine: peer.name }))),
  ];
}

/** Oldest first. */
export const withOtherRequests = (croft: Croft, own: AgentRequest[]): AgentRequest[] =>
  withOthers(croft, own, ({ requests }) => requests).sort((a, b) => a.since - b.since);

export const withOtherMessages = (croft: Croft, own: ListedMessage[]): (ListedMessage & { machine?: string })[] =>
  withOthers(croft, own, ({ messages }) => messages);

/** A task is shown as its own machine has it, which may be ahead of the file here. */
export function withOtherTasks(croft: Croft, own: Task[], key?: string): Task[] {
  if (!hasMachines(croft)) return own;
  const idOf = ({ project, name }: Task): string => `${project}/${name}`;
  const tasks = new Map(own.map((task) => [idOf(task), task]));
  for (const peerView of readPeerViews(croft)) {
    const { peer, look } = peerView;
    const isTheirs = ({ machine, host }: Task): boolean => isSameMachine(machine ?? host, peer.name);
    if (!isUp(peerView)) {
      for (const task of own.filter((each) => isTheirs(each) && !isAtRest(each.status)))
        tasks.set(idOf(task), { ...task, reason: `it waits for ${peer.name}, which ${troubleOf(peerView)}` });
      continue;
    }
    for (const task of look?.tasks.filter(isTheirs) ?? []) {
      const here = tasks.get(idOf(task));
      const isShown = (key === undefined || task.project === slugOf(key)) && croft.tree.get(keyOf(task.project));
      if (isShown && !isSameMachine(here?.machine, croft.machine))
        tasks.set(idOf(task), { ...task, reason: adviceFrom(peer, task.reason) });
    }
  }
  return [...tasks.values()];
}

export const listAllTasks = async (croft: Croft, engine: Engine, key?: string): Promise<Task[]> =>
  withOtherTasks(croft, await listTasks(croft, engine, key), key);

/** By agent id. */
export function countAllFailed(croft: Croft): Record<string, number> {
  const counts = countFailed(croft);
  for (const { to, state } of withOtherMessages(croft, [])) if (state === 'failed') counts[to] = (counts[to] ?? 0) + 1;
  return counts;
}
