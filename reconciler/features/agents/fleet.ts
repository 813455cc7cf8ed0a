/** What one look at the machine shows. Plans and statuses are pure functions of this. */
import type { Agent, Project } from '../../../schema/project.ts';
import type { Settings } from '../../../schema/settings.ts';
import type { Timings } from '../../../schema/timings.ts';
import type { Activity, HookedRequest, PluginMessageState, Signals } from '../../adapters/claude/index.ts';
import type { Label } from '../../adapters/tmux/label.ts';
import type { Pane } from '../../adapters/tmux/panes.ts';
import type { Hold } from '../runs/index.ts';
import type { Message } from './messages/inbox.ts';
import type { AgentRecord } from './records.ts';

export interface Asking {
  open: HookedRequest[];
  /** Their hooks are to be released. */
  over: HookedRequest[];
  /** When a request last came or went. */
  changedAt: number;
}

export interface ObservedAgent {
  /** The agent id. */
  id: string;
  key: string;
  name: string;
  /** Absent once its folder has gone, or has been moved from under its process. */
  project?: Project;
  /** Where it was moved to. */
  movedTo?: Project;
  /** Its folder has changed, and its state has yet to follow. */
  awaitsMove?: boolean;
  /** Absent once it has left the roster. */
  config?: Agent;
  record: AgentRecord;
  /** The open message that is under way, or else the next to go in. */
  message?: Message;
  openMessages: number;
  /** That message is still `pending`, but has gone in. */
  hasTaken?: boolean;
  /** What the mod in its process has done with that message. */
  pluginMessage?: PluginMessageState;
  /** The API refuses its account. */
  refusal?: Hold;
  /** How often Claude Code has sent its latest request, while it gets no answer. */
  tries?: number;
  pane?: Pane;
  activity?: Activity;
  signals: Signals;
  asking?: Asking;
  /** The chat that its latest process has open. */
  chat?: string;
  /** Its settings have changed since it started. */
  outdated?: boolean;
  /** Its chat has taken in turns from another machine since it started. */
  missesTurns?: boolean;
  /** The start-up question that is unanswered now. */
  question?: Label['question'];
  /** What its pane shows, while it may be asking something. */
  screen?: string;
  /** A person has typed something that a restart would lose. */
  hasDraft?: boolean;
  /** What keeps it from starting; or, while it runs, what keeps its next message from going in. */
  hold?: Hold;
  /** Its checkout is not there, so a restart would only be a stop. */
  awaitsClone?: boolean;
  /** `.chats/` lacks the chat's index entry or its latest lines. */
  unfiled?: boolean;
  /** Its link leads nowhere, and belongs with this project. */
  relinkTo?: Project;
  /** The kinds of its steps that were running when it was observed, so that it may be half way to anything. */
  underWay?: string[];
  /** Its own state could not be read, so it is left alone. */
  fault?: string;
}

export interface Fleet {
  agents: ObservedAgent[];
  settings: Settings;
  timings: Timings;
  machine: string;
  paused: boolean;
  /** Why the root's repository is in no state to act on. */
  repoHold?: string;

  notifies: boolean;
}

export type RunningAgent = ObservedAgent & { pane: Pane };

export function hasProcess(agent: ObservedAgent): agent is RunningAgent {
  return agent.pane?.dead === false;
}
