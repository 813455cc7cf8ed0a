/** What tasks and requests need of a program that runs a model. They know no engine by name. */
import type { Finish } from '../../../schema/finish.ts';
import type { PermissionMode } from '../../../schema/inheritable.ts';
import type { Proposal } from '../../../schema/plan.ts';
import type { Project } from '../../../schema/project.ts';
import type { AgentRequest, Answer } from '../../../schema/request.ts';
import type { Hold } from '../runs/index.ts';
import type { Assignment } from '../worktrees/index.ts';

/** A run's agent id, by which people and the API address it too. */
export type RunId = string;

/** What a run is given. Whatever is absent is the project's. */
export interface Profile {
  /** The name of the program that runs its model. It stays the same until the run is closed. Claude Code if absent. */
  engine?: string;
  instructions: string;
  /** What it is told if its engine cannot resume its chat, beside its last summary. */
  recap?: string;
  model?: string;
  permissionMode?: PermissionMode;
  /** The only tools that it has. */
  tools?: string[];
  /** It can only read, and propose tasks. */
  isPlanner?: boolean;
}

export interface Turn {
  /** Differs from that of every other turn. */
  id: string;
  /** `cut`: it ended in an error, or with its process. `interrupted`: a person stopped it. */
  end: 'reply' | 'cut' | 'interrupted';
  /** Its last words. */
  text: string;
  /** What it was told. */
  prompt: string;
  /** Absent if it did not call that tool. */
  finish?: Finish;
  /** The tools whose calls were denied, once for each call. */
  denied: string[];
  /** Its engine could not resume the chat, and was given the recap. */
  isAnew?: true;
}

export interface RunState {
  /**
   * `open`: its task needs it. `parked`: it has given up its place, and can still be sent a message.
   * `closed`: it is ending, or has left something that the engine has yet to remove. `vacant`: it has been vacated, and only
   * a person's messages are left.
   */
  state: 'open' | 'parked' | 'closed' | 'vacant';
  /** The model of the profile that it was last opened with. */
  model?: string;
  /** `working`: it has a turn or a prompt. `changing`: its process is starting or ending, or cannot be read. */
  activity: 'working' | 'changing' | 'idle';
  /** The chat that it has open. */
  chat?: string;
  /** While it is idle. */
  lastTurn?: Turn;
  /** Why the prompt that was asked about never reached it. */
  promptFailure?: string;
  /** It has a request open. */
  isAsking?: boolean;
  /** Set while its model is at work, and waits for nothing: when its turn began. */
  activeSince?: number;
  /** A person has stopped its process. */
  isSuspended?: boolean;
  /** What holds it up, such as a request or a usage limit. */
  reason?: string;
  /** When to look again, though nothing may tell of a change. */
  until?: number;
}

export interface ObserveOptions {
  /** Its chat, as far as the caller knows. */
  chat?: string;
  /** The tag of the prompt that the caller waits on. */
  tag?: string;
  /** For a caller that is about to act. Otherwise the engine may answer from its latest look. */
  isFresh?: boolean;
}

/** An engine nudges a run's project whenever `observe` would give something else. */
export interface Engine {
  /** Why no run could start for this project, such as a missing program or login. */
  preflight: (project: Project, engine?: string) => Promise<Hold | undefined>;
  /**
   * Readies a run for prompts, or changes its profile. It resumes `chat`. If there is no such chat yet, the engine may
   * give the new one an id of its own choice, which `observe` then tells.
   */
  open: (run: RunId, assignment: Assignment, profile: Profile, chat: string) => Promise<void>;
  /** The same tag never sends twice. */
  prompt: (run: RunId, tag: string, text: string) => Promise<void>;
  /** A message from a person, which no pause holds. */
  send: (run: RunId, text: string) => Promise<void>;
  /** Undefined for a run that has left nothing on this machine but its chat. */
  observe: (run: RunId, options?: ObserveOptions) => Promise<RunState | undefined>;
  /** For a chat that no run has open. Undefined before its first prompt. */
  lastTurn: (project: Project, chat: string) => Promise<Turn | undefined>;
  /** What a planner has given to `add_task` in all of its chat, oldest first. */
  proposals: (project: Project, chat: string) => Promise<Proposal[]>;
  /** The open requests of one run, or of all. Oldest first. */
  requests: (run?: RunId) => Promise<AgentRequest[]>;
  /** False if the request is no longer open. */
  answer: (run: RunId, request: string, answer: Answer) => Promise<boolean>;
  /** Ends the turn that is under way. */
  cancel: (run: RunId) => Promise<void>;
  /**
   * The run has nothing to do, and gives up its place. If it has no worktree of its own, a person's messages to it wait
   * until it is opened again.
   */
  park: (run: RunId) => Promise<void>;
  /** Ends the run as `close` does, but a person's messages wait until it is opened again, as with another engine. */
  vacate: (run: RunId) => Promise<void>;
  /** Ends the run. Its chat stays. */
  close: (run: RunId) => Promise<void>;
}
