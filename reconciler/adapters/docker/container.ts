import { basename } from 'node:path';
import { execa } from 'execa';
import type { Hold } from '../../../schema/hold.ts';
import type { Confinement } from '../shell/confinement.ts';
import type { Command } from '../shell/environment.ts';
import type { Policy } from '../shell/policy.ts';
import { makeDir } from '../state/disk.ts';
import { mountFlag, mountsOf } from './mounts.ts';

export interface Container {
  name: string;
  image?: string;
  /** A folder of this machine, which is the container's HOME. */
  home: string;
  /** The other variables that name that folder. */
  homeVariables: string[];
  hasTerminal: boolean;
}

type Env = Command['env'];

// Any program may need these. Apart from them and the policy's, the host's environment stays outside.
const ALWAYS_PASSED = /^((HTTPS?|NO)_PROXY|LANG)$/i;

const NO_IMAGE: Hold = {
  code: 'confinement',
  reason: 'docker is on, but there is no dockerImage',
  hint: 'Name an image that has "claude" on its PATH.',
};

function inContainer(command: Command, policy: Policy, container: Container): Command {
  const { name, image = '', home, homeVariables, hasTerminal } = container;
  const passed = Object.keys(command.env).filter((each) => ALWAYS_PASSED.test(each) || policy.variables.includes(each));
  const args = [
    ['run', '--rm', '--init', '--interactive'],
    hasTerminal ? ['--tty'] : [],
    ['--name', name, '--user', `${process.getuid?.()}:${process.getgid?.()}`],
    ['--cap-drop', 'ALL', '--security-opt', 'no-new-privileges'],
    mountFlag({ path: home, access: 'write' }),
    mountsOf(policy).flatMap(mountFlag),
    ['--workdir', command.cwd],
    ['HOME', ...homeVariables].flatMap((each) => ['--env', `${each}=${home}`]),
    // By name only: Docker takes the value from its own environment, and no secret shows in `ps`.
    passed.sort().flatMap((each) => ['--env', each]),
    // The image has programs of its own, which are found on its PATH.
    ['--entrypoint', basename(command.file), image],
    command.args,
  ].flat();
  return { ...command, file: 'docker', args };
}

async function docker(env: Env, args: string[]): Promise<string | undefined> {
  const run = await execa('docker', args, { env, extendEnv: false, reject: false, timeout: 20_000, stdin: 'ignore' });
  if (run.code === 'ENOENT') return 'the docker command was not found';
  return run.failed ? run.stderr.trim().split('\n')[0] || run.shortMessage : undefined;
}

async function checkEngine(env: Env): Promise<Hold | undefined> {
  const fault = await docker(env, ['version', '--format', '{{.Server.Version}}']);
  if (!fault) return undefined;
  return {
    code: 'confinement',
    reason: `docker is on, but no Docker engine answers (${fault})`,
    hint: 'Start Docker, or set "docker: false".',
  };
}

/** Ends a container if there is one. It can outlive its `docker run`, and would then block its own name. */
export async function removeContainer(env: Env, name: string): Promise<void> {
  await docker(env, ['stop', name]);
  await docker(env, ['rm', '--force', name]);
}

/** `env` is the environment of the docker command itself, which says where the engine is. */
export function dockerConfinement(env: Env, container: Container): Confinement {
  const end = (): Promise<void> => removeContainer(env, container.name);
  return {
    ownHome: container.home,
    check: async () => (container.image === undefined ? NO_IMAGE : checkEngine(env)),
    async wrap(command, policy) {
      await end();
      makeDir(container.home);
      return { command: inContainer(command, policy, container), container: container.name, end };
    },
  };
}
