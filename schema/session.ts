export type SessionStatus =
  'stopped' | 'queued' | 'spawning' | 'resuming' | 'ready' | 'active' | 'idle' | 'waiting' | 'suspended' | 'failed';

/** One agent of one project, as `GET /api/sessions` reports it. */
export interface Session {
  session_id: string;
  /** The project's slug; "default" for the root. */
  project: string;
  /** The agent's name. */
  voice: string;
  /** The task that it works on, for an agent that is not in the roster. */
  task?: string;
  /** What commands call such an agent. */
  address?: string;
  /** Where it is. Only in a workspace that lists `machines`. */
  machine?: string;
  /** Its machine does not answer, and all the rest is as it was at this time. */
  lastSeen?: number;
  status: SessionStatus;
  reason: string | null;
  chat: string | null;
  pid: number | null;
  /** When it entered this status, in milliseconds since the epoch. */
  since?: number;
  /** Messages that have not gone in yet. */
  pending?: number;
  /** It has finished a turn that nobody has looked at. */
  unseen?: boolean;
  /** The last lines of a waiting or failed agent's pane. */
  screen?: string;
  /** When the usage limit that holds it ends, where that is known. */
  limitedUntil?: number;
  /** It is waiting for its folder to be trusted. */
  needsTrust?: boolean;
  /** What it asks of a person, oldest first, each with one line about it. */
  requests?: { id: string; gist: string }[];
}

/** Whether it has a process, and so a place under `maxRunning`. */
export function isRunning({ pid }: Session): boolean {
  return pid !== null;
}

export function needsPerson({ status, lastSeen }: Session): boolean {
  return (status === 'waiting' || status === 'failed') && lastSeen === undefined;
}

/** Whether it has a place under the `maxRunning` of that machine. */
export function runsOn(session: Session, machine: string): boolean {
  return isRunning(session) && (session.machine ?? machine) === machine;
}
