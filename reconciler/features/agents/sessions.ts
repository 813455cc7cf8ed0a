import { isDeepStrictEqual } from 'node:util';
import { agentId, parseAgentId, ROOT_KEY, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { AgentRequest } from '../../../schema/request.ts';
import { isRunning, type Session } from '../../../schema/session.ts';
import type { HookedRequest } from '../../adapters/claude/index.ts';
import type { Croft } from '../../croft.ts';
import type { Fleet } from './fleet.ts';
import { listOpen } from './messages/inbox.ts';
import { observeFleet } from './observe.ts';
import { type Progress, progressOf, stateOfPost } from './posts.ts';
import { hasRecord, salvageRecord } from './records.ts';
import { sessionOf } from './status.ts';

function sessionsOf(croft: Croft, fleet: Fleet): Session[] {
  return fleet.agents.map((agent) => sessionOf(agent, fleet, croft.now()));
}

function withRosters(projects: Project[], observed: Session[]): Session[] {
  const rest = new Map(observed.map((session) => [session.session_id, session]));
  const rosters = projects.flatMap(({ key, agents }) =>
    Object.keys(agents).map((name): Session => {
      const id = agentId(key, name);
      const session = rest.get(id);
      rest.delete(id);
      return (
        session ?? {
          session_id: id,
          project: slugOf(key),
          voice: name,
          status: 'stopped',
          reason: null,
          chat: null,
          pid: null,
        }
      );
    }),
  );
  // An agent that has left the roster, or whose project has gone, is shown until it has stopped.
  return [...rosters, ...[...rest.values()].filter((session) => isRunning(session) || session.task !== undefined)];
}

/** A fresh look at one agent, which reads only the projects that are in use. */
export async function readSession(croft: Croft, id: string): Promise<Session | undefined> {
  return sessionsOf(croft, await observeFleet(croft, id)).find((session) => session.session_id === id);
}

/** What the hooks of each agent, or of this one, hold open at this moment. Oldest first. */
export async function readOpenRequests(croft: Croft, agent?: string): Promise<(HookedRequest & AgentRequest)[]> {
  const agents = (await observeFleet(croft, agent)).agents.filter(({ id }) => agent === undefined || id === agent);
  return agents
    .flatMap(({ id, asking }) => asking?.open.map((request) => ({ ...request, session_id: id })) ?? [])
    .sort((a, b) => a.since - b.since);
}

/** The agents' states. In the reconciler it holds the latest look, so that no request has to ask tmux. */
export class Sessions {
  readonly #croft: Croft;
  #published: Session[] | undefined;
  #openMessages = 0;
  #progress: Map<string, Progress> | undefined;
  /** A look that is under way, which serves all who ask meanwhile. */
  #look: Promise<Map<string, Progress>> | undefined;

  constructor(croft: Croft) {
    this.#croft = croft;
  }

  publish(fleet: Fleet): void {
    const before = this.#progress;
    const progress = progressOf(fleet, this.#croft.now());
    this.#progress = progress;
    for (const id of new Set([...(before?.keys() ?? []), ...progress.keys()]))
      if (!isDeepStrictEqual(before?.get(id), progress.get(id))) this.#croft.nudge(parseAgentId(id)?.key ?? ROOT_KEY);

    const sessions = sessionsOf(this.#croft, fleet);
    // A message can fail with no change in its agent.
    const openMessages = fleet.agents.reduce((sum, agent) => sum + agent.openMessages, 0);
    if (isDeepStrictEqual(sessions, this.#published) && openMessages === this.#openMessages) return;
    this.#openMessages = openMessages;
    this.#published = sessions;
    this.#croft.events.emit('sessions');
  }

  async #observed(): Promise<Session[]> {
    return this.#published ?? sessionsOf(this.#croft, await observeFleet(this.#croft));
  }

  /** How far a task's agent is. Undefined for one that has left nothing on this machine. */
  async progress(id: string): Promise<Progress | undefined> {
    if (!hasRecord(this.#croft.stateDir, id)) return undefined;
    const known = this.#progress?.get(id);
    if (!known) {
      this.#look ??= observeFleet(this.#croft, id)
        .then((fleet) => progressOf(fleet, this.#croft.now()))
        .finally(() => (this.#look = undefined));
      return (await this.#look).get(id);
    }
    // Since that look a message may have come, or a step of its task have appointed or dismissed it.
    const { stateDir } = this.#croft;
    const phase = listOpen(stateDir).some(({ to }) => to === id) ? 'working' : known.phase;
    return { ...known, phase, ...stateOfPost(salvageRecord(stateDir, id)) };
  }

  /** Every agent of one project in roster order, or of all projects. */
  async list(key?: string): Promise<Session[]> {
    const observed = await this.#observed();
    if (key === undefined) return withRosters(this.#croft.tree.all(), observed);
    const project = this.#croft.tree.get(key);
    return withRosters(
      project ? [project] : [],
      observed.filter((session) => session.project === slugOf(key)),
    );
  }

  /** Those that are not `stopped`. Unlike the whole list, this does not grow with the number of projects. */
  async started(): Promise<Session[]> {
    return (await this.#observed()).filter(({ status }) => status !== 'stopped');
  }
}
