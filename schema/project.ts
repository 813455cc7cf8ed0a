/** A workspace with every key resolved: what the reconciler, the API and the site work from. */
import { type EFFORTS, LANDINGS, type PermissionMode, type Reviewer } from './inheritable.ts';
import { isSameMachine } from './machine-status.ts';
import { isError, type Problem } from './problem.ts';
import type { Status } from './project-file.ts';
import type { Sandbox } from './sandbox.ts';
import type { Trigger } from './trigger.ts';

export interface Agent {
  run: 'on-demand' | 'always' | 'never';
  instructions: string;
  /** Absent: Claude Code's own default. */
  model?: string;
  permissionMode: PermissionMode;
  isolate: boolean;
}

export interface Project {
  /** The folder name; "" for the root. */
  key: string;
  name: string;
  slug: string;
  status: Status;
  domain: string[];
  visibility: 'private' | 'public';
  started: string;
  updated: string;
  summary: string;
  group?: string;
  links: { label: string; url: string }[];
  pinned: string[];
  /** Without any credentials that the file gives it. */
  repo?: string;
  path?: string;
  /** A notebook: Croft curates the CLAUDE.md in `contentDir`. */
  managed: boolean;

  host?: string;
  /** The listed machines that take its tasks beside `host`. There are none where the project names a host of its own. */
  otherTaskHosts: string[];
  /** In roster order: the first is the lead. */
  agents: Record<string, Agent>;
  /** Of its tasks. Its other agents are always Claude Code, whose `model`, `effort` and `account` follow. */
  engine: string;
  model?: string;
  /** Empty allows any. */
  models: string[];
  permissionMode: PermissionMode;
  allowedTools: string[];
  env: Record<string, string>;
  effort?: (typeof EFFORTS)[number];
  /** Absent: the login that `claudeHome` gives. */
  account?: string;
  driveMode: 'session' | 'batch';
  maxTurns: number;
  docker: boolean;
  dockerImage?: string;
  maxSpawnDepth: number;
  hooksMcpEnabled: boolean;
  recovery: { surfaceKilledTask: boolean; autoReDrive: boolean; debounceMs: number; maxRetries: number };
  attachments: { enabled: boolean; maxFileSizeMb: number; maxFilesPerMessage: number; allowedTypes: string[] };
  curation: { overviewMaxTokens: number; changelogMaxTokens: number; claudeMaxTokens: number };
  backup: { chats: boolean };
  worktree: { setup?: string; base?: string; timeoutMinutes: number };
  tasks: {
    check?: string;
    maxParallel: number;
    maxAttempts: number;
    maxMinutes: number;
    maxUsd?: number;
    land: (typeof LANDINGS)[number];
    push: boolean;
    draft: boolean;
    issues?: { label?: string; status?: 'todo' | 'queued' };
    stack: boolean;
    rehearse: boolean;
    tests: string[];
    protect: string[];
    review: boolean | Reviewer;
  };
  sandbox: Sandbox;
  /** Includes `schedules` and `hooks`. A trigger with a problem is left out. */
  triggers: Record<string, Trigger>;

  /** The project folder, which holds project.yaml and .chats/. */
  dir: string;
  /** Where agents work: `dir`, the checkout, or `path` with its symlinks resolved. It may not exist yet. */
  workingDir: string;
  /** Where the notes and authored files are: `dir`, or a managed `path`. */
  contentDir: string;
  repoBacked: boolean;
  hasOverview: boolean;
  /** Its project.yaml has vanished. */
  orphaned: boolean;
  /**
   * Why nothing new may start: an error in its project.yaml or in croft.yaml. The other values are then partly
   * defaults, so leave what runs alone.
   */
  held?: string;
  problems: Problem[];
}

/** Whether anything may start here, even at a person's request. */
export function mayStart(project: Project): boolean {
  return project.held === undefined && !project.orphaned && project.status !== 'archived';
}

/** Whether a `host` lets things start on this machine. */
export function isHost(host: string | undefined, machine: string): boolean {
  return host === undefined || ['any', machine.toLowerCase()].includes(host.toLowerCase());
}

/**
 * The one machine on which the project's tasks start, if there is only one. A given `machine` that may not take them gets
 * `host` in any case, as the machine that they wait for.
 */
export function taskHostOf({ host, otherTaskHosts }: Project, machine?: string): string | undefined {
  return otherTaskHosts.some((other) => machine === undefined || isSameMachine(other, machine)) ? undefined : host;
}

/** Whether `always` agents and triggers start on this machine. */
export function startsByItself(project: Project, machine: string): boolean {
  const here = isHost(project.host, machine);
  return here && mayStart(project) && ['active', 'idea', 'blocked'].includes(project.status);
}

export function leadOf(project: Project): string | undefined {
  return Object.keys(project.agents)[0];
}

/** Why a trigger that project.yaml names is missing from the project. */
export function faultOfTrigger({ triggers, problems }: Project, name: string): Problem | undefined {
  return Object.hasOwn(triggers, name) ? undefined : problems.find(({ trigger }) => trigger === name);
}

/** For a list. Where its file is broken or gone, `status` may be only the default. */
export function shownStatus({ problems, orphaned, status }: Project): Project['status'] | 'error' | 'orphaned' {
  if (problems.some(isError)) return 'error';
  return orphaned ? 'orphaned' : status;
}
