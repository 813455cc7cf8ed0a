/** What Croft keeps for a project's confined runs: its package caches, and a folder for each role. */
import { join } from 'node:path';
import { keyOf, slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { allowsHost, hostsLine } from '../../../schema/sandbox.ts';
import { namesOf } from '../../../schema/words.ts';
import { readRefused, readRenamed } from '../../adapters/sandbox/plan.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { discard } from '../../adapters/state/scratch.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Keeper } from '../moves/index.ts';
import type { Assignment } from '../worktrees/index.ts';

export type Runner = Pick<Assignment, 'project' | 'role'>;

const dirOf = ({ stateDir }: Croft, key: string): string => join(stateDir, 'sandboxes', slugOf(key));

export const cacheDir = (croft: Croft, { key }: Project): string => join(dirOf(croft, key), 'cache');

export const roleDir = (croft: Croft, { project, role }: Runner): string =>
  join(dirOf(croft, project.key), 'runs', role.replace(/[/:]/g, '+'));

/** An agent's temporary files, which last from one command to the next. */
export const scratchDir = (croft: Croft, runner: Runner): string => join(roleDir(croft, runner), 'scratch');

/** Where an engine other than Claude Code keeps its own state, with its copy of the chat. */
export const engineHome = (croft: Croft, runner: Runner): string => join(roleDir(croft, runner), 'home');

export const refusedFile = (croft: Croft, runner: Runner): string => join(roleDir(croft, runner), 'refused');

/** Says which hosts were refused to a role's agent and commands, unless they are allowed by now, and how to allow them. */
export function describeRefusals(croft: Croft, runner: Runner): string | undefined {
  const hosts = readRefused(refusedFile(croft, runner)).filter(
    (host) => !allowsHost(runner.project.sandbox.hosts, host, 443),
  );
  if (hosts.length === 0) return undefined;
  const line = hostsLine([...runner.project.sandbox.hosts, ...hosts]);
  return `The sandbox refused ${namesOf(hosts)}. This line in ${fileIn(runner.project.key)} would allow that: \`${line}\``;
}

export function describeRenamed(croft: Croft, runner: Runner): string[] {
  return readRenamed(refusedFile(croft, runner)).map((reason) => `${reason}. If you made it yourself, rename it back.`);
}

export const removeRunDir = (croft: Croft, runner: Runner): Promise<void> => discard(roleDir(croft, runner));

/** Caches hold their own paths, so a project that has moved begins anew. */
export const sandboxesKeeper: Keeper = {
  keys: ({ stateDir }) => listNames(join(stateDir, 'sandboxes')).map(keyOf),
  move: (croft, from) => discard(dirOf(croft, from)),
  forget: (croft, key) => discard(dirOf(croft, key)),
};
