/** Inheritance, resolved at use and never written: agent, then project, then `defaults`, then built-in. */
import { CLAUDE } from './engines.ts';
import { isMap } from './fields.ts';
import { type Inheritable, inheritableShape } from './inheritable.ts';
import { DEFAULT_ROSTER } from './names.ts';
import { DEFAULT_PROTECT, DEFAULT_TESTS } from './path-lists.ts';
import type { Agent, Project } from './project.ts';

export type Inherited = Pick<Project, keyof Inheritable>;
export type Origin = 'project' | 'defaults' | 'built-in';

const BUILT_IN = {
  permissionMode: 'acceptEdits',
  driveMode: 'session',
  maxTurns: 200,
  engine: CLAUDE,
  docker: false,
  maxSpawnDepth: 1,
  hooksMcpEnabled: false,
  recovery: { surfaceKilledTask: true, autoReDrive: false, debounceMs: 5000, maxRetries: 1 },
  attachments: { enabled: true, maxFileSizeMb: 25, maxFilesPerMessage: 10, allowedTypes: ['*'] },
  curation: { overviewMaxTokens: 2000, changelogMaxTokens: 8000, claudeMaxTokens: 6000 },
  backup: { chats: false },
  worktree: { setup: undefined, base: undefined, timeoutMinutes: 30 },
  tasks: {
    check: undefined,
    maxParallel: 3,
    maxAttempts: 3,
    maxMinutes: 120,
    maxUsd: undefined,
    land: 'squash',
    push: false,
    draft: false,
    issues: undefined,
    stack: true,
    rehearse: true,
    tests: DEFAULT_TESTS,
    protect: DEFAULT_PROTECT,
    review: false,
  },
  sandbox: { covers: 'tasks', hosts: [], ports: [], read: [], write: [] },
} satisfies Inheritable;

const BUILT_IN_ROSTER: NonNullable<Inheritable['agents']> = Object.fromEntries(
  DEFAULT_ROSTER.map((name) => [name, {}]),
);

/** `ownRepo`: the working directory is a repository of its own, where all agents but the lead get a worktree. */
export function inherit(own: Inheritable, defaults: Inheritable, ownRepo: boolean): Inherited {
  const models = (own.models?.length ? own.models : defaults.models) ?? [];
  const model = own.model ?? defaults.model ?? models[0];
  const permissionMode = own.permissionMode ?? defaults.permissionMode ?? BUILT_IN.permissionMode;
  const agents = Object.entries(own.agents ?? defaults.agents ?? BUILT_IN_ROSTER).map(
    ([name, agent], position): [string, Agent] => [
      name,
      {
        run: agent.run ?? 'on-demand',
        instructions: agent.instructions ?? '',
        model: agent.model ?? model,
        permissionMode: agent.permissionMode ?? permissionMode,
        isolate: agent.isolate ?? (ownRepo && position > 0),
      },
    ],
  );
  return {
    host: own.host ?? defaults.host,
    agents: Object.fromEntries(agents),
    engine: own.engine ?? defaults.engine ?? BUILT_IN.engine,
    model,
    models,
    permissionMode,
    allowedTools: own.allowedTools ?? defaults.allowedTools ?? [],
    env: { ...defaults.env, ...own.env },
    effort: own.effort ?? defaults.effort,
    account: own.account ?? defaults.account,
    driveMode: own.driveMode ?? defaults.driveMode ?? BUILT_IN.driveMode,
    maxTurns: own.maxTurns ?? defaults.maxTurns ?? BUILT_IN.maxTurns,
    docker: own.docker ?? defaults.docker ?? BUILT_IN.docker,
    dockerImage: own.dockerImage ?? defaults.dockerImage,
    maxSpawnDepth: own.maxSpawnDepth ?? defaults.maxSpawnDepth ?? BUILT_IN.maxSpawnDepth,
    hooksMcpEnabled: own.hooksMcpEnabled ?? defaults.hooksMcpEnabled ?? BUILT_IN.hooksMcpEnabled,
    recovery: { ...BUILT_IN.recovery, ...defaults.recovery, ...own.recovery },
    attachments: { ...BUILT_IN.attachments, ...defaults.attachments, ...own.attachments },
    curation: { ...BUILT_IN.curation, ...defaults.curation, ...own.curation },
    backup: { ...BUILT_IN.backup, ...defaults.backup, ...own.backup },
    worktree: { ...BUILT_IN.worktree, ...defaults.worktree, ...own.worktree },
    tasks: { ...BUILT_IN.tasks, ...defaults.tasks, ...own.tasks },
    sandbox: { ...BUILT_IN.sandbox, ...defaults.sandbox, ...own.sandbox },
  };
}

/** Where each inheritable value comes from, by dotted key such as `model` or `recovery.maxRetries`. */
export function originsOf(own: Inheritable, defaults: Inheritable): Record<string, Origin> {
  const at = (layer: unknown, path: string[]): unknown =>
    path.reduce((value, key) => (isMap(value) ? value[key] : undefined), layer);
  const paths = Object.keys(inheritableShape).flatMap((key) => {
    const parts = key === 'env' ? { ...defaults.env, ...own.env } : at(BUILT_IN, [key]);
    const names = isMap(parts) ? Object.keys(parts) : [];
    return names.length > 0 ? names.map((name) => [key, name]) : [[key]];
  });
  const originOf = (path: string[]): Origin => {
    if (at(own, path) !== undefined) return 'project';
    if (at(defaults, path) !== undefined) return 'defaults';
    // With no model named, it is the first of `models`.
    return path[0] === 'model' && (own.models?.length || defaults.models?.length)
      ? own.models?.length
        ? 'project'
        : 'defaults'
      : 'built-in';
  };
  return Object.fromEntries(paths.map((path) => [path.join('.'), originOf(path)]));
}
