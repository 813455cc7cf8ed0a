/** The one statement of what a confined run may touch. */
import { join } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { isLoopback } from '../../../schema/sandbox.ts';
import { modelVariables } from '../../adapters/claude/index.ts';
import { askPackageManagers, readLockfileHosts } from '../../adapters/packages/registries.ts';
import { cacheVariables, lendSettings } from '../../adapters/packages/settings.ts';
import type { Policy } from '../../adapters/shell/policy.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { makeDir } from '../../adapters/state/disk.ts';
import { stampOf } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import {
  type Assignment,
  baseOf,
  isolatedAssignment,
  readWorktree,
  repoDirOf,
  requireRepo,
} from '../worktrees/index.ts';
import { foldersOf } from './folders.ts';
import { cacheDir } from './places.ts';

/** What a run or a command is told about its worktree. */
export function worktreeEnv(croft: Croft, { project, worktree }: Assignment): Record<string, string> {
  const port = worktree && readWorktree(croft, project.key, worktree.name)?.port;
  return port === undefined ? {} : { CROFT_WORK_PORT: String(port) };
}

/** `setup`, the check and the hooks run code that an agent wrote. They get the model's variables only where `env` names them. */
export function withheldFromCommands(croft: Croft, project: Project): string[] {
  return modelVariables(croft.claude(project).env).filter((name) => !Object.hasOwn(project.env, name));
}

const answers = cachedReads<string[]>();
const MANAGERS_SETTINGS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.config/pip/pip.conf',
  '.cargo/registry/index',
  '.gemrc',
];

function machineRegistries(croft: Croft, project: Project): Promise<string[]> {
  const stamp = stampOf(MANAGERS_SETTINGS.map((name) => join(croft.home, name)));
  return answers(`${croft.root} ${JSON.stringify(project.env)}`, stamp, () =>
    askPackageManagers(croft.claude(project).env, croft.home),
  );
}

/** From the base, since a lockfile that the agent has changed could name any host. */
async function baseRegistries(croft: Croft, { project, role, worktree }: Assignment): Promise<string[]> {
  if (repoDirOf(project) === undefined) return [];
  // A repository with no commit has no base, and no lockfile.
  const base = await baseOf(croft, isolatedAssignment(project, role, worktree ?? { name: role })).catch(
    () => undefined,
  );
  const repo = requireRepo(croft, project);
  return base ? answers(repo.root, base.tip, () => readLockfileHosts(repo, base.tip)) : [];
}

async function networkOf(croft: Croft, assignment: Assignment, more: string[]): Promise<Policy['network']> {
  const { hosts, ports } = assignment.project.sandbox;
  const registries = await Promise.all([
    machineRegistries(croft, assignment.project),
    baseRegistries(croft, assignment),
  ]);
  const all = [...new Set([...hosts, ...registries.flat(), ...more])];
  const local = all.filter(isLoopback).flatMap((host) => Number(host.split(':')[1]) || []);
  return { hosts: all.filter((host) => !isLoopback(host)), ports: [...new Set([...ports, ...local])] };
}

export interface PolicyOptions {
  /** Where the settings that it is lent are written. */
  dir: string;
  /** False leaves its network open, for a container that `sandbox.covers` does not take in. */
  isCovered: boolean;
  /** It may only read what the project's policy would let it write. */
  isReadOnly?: boolean;
  /** What this one run needs beyond the project's policy. */
  write?: string[];
  read?: string[];
  hosts?: string[];
  variables?: string[];
  serves?: Policy['serves'];
}

export async function policyOf(croft: Croft, assignment: Assignment, options: PolicyOptions): Promise<Policy> {
  const { project } = assignment;
  const { dir, isCovered, isReadOnly, write = [], read = [], hosts = [] } = options;
  const { env } = croft.claude(project);
  const cache = cacheDir(croft, project);
  for (const folder of [cache, ...write]) makeDir(folder);
  const variables = [
    ...Object.keys({ ...project.env, ...worktreeEnv(croft, assignment) }),
    ...(options.variables ?? []),
  ];
  const [folders, network, lent] = await Promise.all([
    foldersOf(croft, assignment),
    isCovered ? networkOf(croft, assignment, hosts) : undefined,
    lendSettings(join(dir, 'settings'), cache, env, croft.home, variables),
  ]);
  const set = Object.entries({ ...cacheVariables(cache, env, croft.home), ...lent.env });
  return {
    ...folders,
    write: [...(isReadOnly ? [] : folders.write), cache, ...write],
    read: [...(isReadOnly ? folders.write : []), ...folders.read, ...lent.read, ...read],
    network,
    serves: options.serves,
    variables,
    env: Object.fromEntries(set.filter(([name]) => !Object.hasOwn(project.env, name))),
  };
}

/**
 * The terms under which `setup` and the check run, as a JSON value: a result holds only while they stay the same. They
 * are equal in every process, so `env` counts as it is written.
 */
export function commandTerms({ path, sandbox, docker, dockerImage, env }: Project): unknown {
  return {
    path,
    sandbox: { ...sandbox, covers: sandbox.covers !== 'none' },
    docker: docker && { image: dockerImage ?? null },
    env: Object.entries(env).sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}
