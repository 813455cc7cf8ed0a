/** Which machine a command or a request about an agent or a task is for. Undefined is this one. */
import { CroftError } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { agentId, agentOfTask, roleOf, slugOf, taskOfAgent } from '../../../schema/names.ts';
import { leadOf, type Project } from '../../../schema/project.ts';
import { taskNameOf } from '../../../schema/task.ts';
import type { Croft } from '../../croft.ts';
import { readSession, splitAddress } from '../agents/index.ts';
import { tmuxEngine } from '../engines/index.ts';
import { findPeer, hasMachines, type Peer } from '../machines/index.ts';
import { observeTask, readTaskFolder } from '../tasks/index.ts';
import { isUp, readPeerViews } from './seen.ts';
import { chooseSession, isLive, otherSessionsOf } from './view.ts';

export interface Placed {
  peer: Peer;
  /** What a command there calls it. */
  address: string;
}

/** The machine that has it or is to run it, listed or not. */
export async function machineOfTask(croft: Croft, project: Project, name: string): Promise<string | undefined> {
  const { record, file, claim, claimState } = await observeTask(croft, tmuxEngine(croft), project, name);
  if (record && claimState !== 'lost') return record.machine;
  const isHeld = claimState === 'taken' || claimState === 'lost' || claimState === 'won';
  const told = readPeerViews(croft).find(({ peer, look }) =>
    look?.tasks.some(
      (task) => task.project === slugOf(project.key) && task.name === name && isSameMachine(task.machine, peer.name),
    ),
  );
  return (isHeld ? claim?.machine : undefined) ?? file?.machine ?? told?.peer.name;
}

/** One that has not begun is a file like any other, and is changed here. */
export async function placeTask(croft: Croft, project: Project, name: string): Promise<Peer | undefined> {
  return hasMachines(croft) ? findPeer(croft, await machineOfTask(croft, project, taskNameOf(name))) : undefined;
}

/** Where it runs, else its project's host, else where it last ran. */
async function placeAgent(croft: Croft, project: Project, name: string): Promise<Peer | undefined> {
  if (!hasMachines(croft)) return undefined;
  const task = taskOfAgent(name);
  if (task !== undefined) return placeTask(croft, project, task);
  const id = agentId(project.key, name);
  const own = await readSession(croft, id);
  const copies = [...(own ? [{ ...own, machine: croft.machine }] : []), ...otherSessionsOf(croft, id)];
  const chosen = chooseSession(copies, project.host);
  const isHosted = isSameMachine(project.host, croft.machine) || findPeer(croft, project.host) !== undefined;
  return findPeer(croft, chosen && (isLive(chosen) || !isHosted) ? chosen.machine : project.host);
}

/** Takes what `findAgent` does, and a task that has no agent here. An address that names nothing is left for that to refuse. */
export async function placeAddress(croft: Croft, address: string, near?: string): Promise<Placed | undefined> {
  if (!hasMachines(croft)) return undefined;
  const found = findSubject(croft, address.trim().toLowerCase(), near);
  const peer = found && (await placeAgent(croft, found.project, found.name));
  return peer && { peer, address: `${slugOf(found.project.key)}/${roleOf(found.name)}` };
}

/** `name` is that of an agent of the roster, or of a task's agent, which need not exist. */
export function findSubject(
  croft: Croft,
  address: string,
  near?: string,
): { project: Project; name: string } | undefined {
  const { key, agent } = splitAddress(croft, address, near);
  const named = croft.tree.read(key);
  const [project, given] = named
    ? [named, agent ?? leadOf(named)]
    : [near === undefined ? undefined : croft.tree.read(near), address];
  if (!project || given === undefined) return undefined;
  if (Object.hasOwn(project.agents, given) || taskOfAgent(given) !== undefined) return { project, name: given };
  return named || readTaskFolder(project).paths.has(taskNameOf(given))
    ? { project, name: agentOfTask(taskNameOf(given)) }
    : undefined;
}

/** For a door that must not hang on a machine that is known to be away. */
export function requireUp(croft: Croft, peer: Peer): void {
  const { status, fault } = readPeerViews(croft).find((each) => each.peer.name === peer.name) ?? {};
  if (fault) throw new CroftError('unavailable', `${peer.name} ${status?.reason}`, 'Nothing was done.');
}

/** Whether its API can be asked. */
export function isPeerUp(croft: Croft, peer: Peer): boolean {
  return readPeerViews(croft).some((each) => each.peer.name === peer.name && isUp(each));
}
