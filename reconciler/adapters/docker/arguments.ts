/** A policy as the arguments of `docker run`. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Command } from '../shell/environment.ts';
import { type Access, accessTo, type Policy } from '../shell/policy.ts';
import { isInside } from '../state/disk.ts';

export interface Container {
  name: string;
  image?: string;
  /** A folder of this machine, which is the container's HOME. */
  home: string;
  /** The other variables that name that folder. */
  homeVariables: string[];
  hasTerminal: boolean;
}

/** Each appears at the same path inside, so that transcripts and worktrees mean the same on both sides. */
export interface Mount {
  path: string;
  access: Access;
}

// Any program may need these. Apart from them and the policy's, the host's environment stays outside.
const ALWAYS_PASSED = /^((HTTPS?|NO)_PROXY|LANG)$/i;

/** A folder that holds a mount can still be renamed, unless it is a mount too. */
function foldersAround(policy: Policy, path: string): string[] {
  const dir = dirname(path);
  return accessTo(policy, dir) === 'write' && dir !== path ? [dir, ...foldersAround(policy, dir)] : [];
}

/** Outer ones first. */
export function mountsOf(policy: Policy): Mount[] {
  const { write, read, hide, protect } = policy;
  const pinned = protect.flatMap((path) => foldersAround(policy, path));
  const paths = [...new Set([...write, ...read, ...hide, ...protect, ...pinned])].filter((path) => existsSync(path));
  const mounts = paths.sort().map((path) => ({ path, access: accessTo(policy, path) }));
  const around = (path: string): Access =>
    mounts.findLast((other) => other.path !== path && isInside(other.path, path))?.access ?? 'none';
  return mounts.filter(({ path, access }) => access !== around(path) || pinned.includes(path));
}

/** The value of --mount is a CSV record. */
function csvField(field: string): string {
  return /[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

export function mountFlag({ path, access }: Mount): string[] {
  const isEmptyFolder = access === 'none' && statSync(path).isDirectory();
  const source = isEmptyFolder ? ['type=tmpfs'] : ['type=bind', `src=${access === 'none' ? '/dev/null' : path}`];
  const fields = [...source, `dst=${path}`, ...(access === 'read' ? ['readonly'] : [])];
  return ['--mount', fields.map(csvField).join(',')];
}

/** `prelude` is the shell commands that run inside first. */
export function dockerArguments(command: Command, policy: Policy, container: Container, prelude: string[]): string[] {
  const { name, image = '', home, homeVariables, hasTerminal } = container;
  const named = [...policy.variables, ...Object.keys(policy.env)];
  const passed = Object.keys(command.env).filter((each) => ALWAYS_PASSED.test(each) || named.includes(each));
  // The image has programs of its own, which are found on its PATH.
  const program = basename(command.file);
  const script = [...prelude, 'exec "$@"'].join('\n');
  return [
    ['run', '--rm', '--init', '--interactive'],
    hasTerminal ? ['--tty'] : [],
    ['--name', name, '--user', `${process.getuid?.()}:${process.getgid?.()}`],
    ['--cap-drop', 'ALL', '--security-opt', 'no-new-privileges'],
    policy.network ? ['--network', 'none'] : [],
    mountsOf({ ...policy, write: [home, ...policy.write] }).flatMap(mountFlag),
    ['--workdir', command.cwd],
    ['HOME', ...homeVariables].flatMap((each) => ['--env', `${each}=${home}`]),
    // By name only: Docker takes the value from its own environment, and no secret shows in `ps`.
    passed.sort().flatMap((each) => ['--env', each]),
    prelude.length === 0
      ? ['--entrypoint', program, image]
      : ['--entrypoint', 'sh', image, '-c', script, 'sh', program],
    command.args,
  ].flat();
}
