import { execa } from 'execa';
import type { Hold } from '../../../schema/hold.ts';
import { type Place, underPlan } from '../sandbox/confinement.ts';
import { describeMissing } from '../sandbox/requirements.ts';
import type { Confinement } from '../shell/confinement.ts';
import type { Command } from '../shell/environment.ts';
import { makeDir } from '../state/disk.ts';
import type { Container } from './arguments.ts';

type Env = Command['env'];

const USE_SANDBOX = 'Set "docker: false", and the sandbox confines it instead.';

const refuse = (cause: string, hint: string): Hold => ({
  code: 'confinement',
  reason: `docker is on, but ${cause}`,
  hint,
});

async function docker(env: Env, args: string[]): Promise<{ fault?: string; stdout: string }> {
  const run = await execa('docker', args, { env, extendEnv: false, reject: false, timeout: 20_000, stdin: 'ignore' });
  if (run.code === 'ENOENT') return { fault: 'the docker command was not found', stdout: '' };
  return { fault: run.failed ? run.stderr.trim().split('\n')[0] || run.shortMessage : undefined, stdout: run.stdout };
}

async function checkEngine(env: Env): Promise<Hold | undefined> {
  const { fault, stdout } = await docker(env, ['info', '--format', '{{.OperatingSystem}} {{.SecurityOptions}}']);
  if (fault) return refuse(`no Docker engine answers (${fault})`, 'Start Docker, or set "docker: false".');
  if (stdout.includes('name=rootless'))
    return refuse('the engine is rootless, and its containers cannot write your files', USE_SANDBOX);
  if (process.platform !== 'linux' || stdout.includes('Docker Desktop'))
    return refuse("the engine runs in a virtual machine, which an agent's requests cannot cross", USE_SANDBOX);
  return undefined;
}

/** Ends a container if there is one. It can outlive its `docker run`, and would then block its own name. */
export async function removeContainer(env: Env, name: string): Promise<void> {
  await docker(env, ['stop', name]);
  await docker(env, ['rm', '--force', name]);
}

/**
 * `env` is the environment of the docker command itself, which says where the engine is. `hasProxy`: its network is
 * limited, by the sandbox runtime's proxy, which does not start without the sandbox's programs.
 */
export function dockerConfinement(
  env: Env,
  container: Container,
  { dir, refusedFile }: Place,
  hasProxy: boolean,
): Confinement {
  const end = (): Promise<void> => removeContainer(env, container.name);
  return {
    ownHome: container.home,
    async check() {
      if (container.image === undefined)
        return refuse('there is no dockerImage', 'Name an image that has "claude" and "socat" on its PATH.');
      return (await checkEngine(env)) ?? (hasProxy ? describeMissing(env) : undefined);
    },
    async wrap(command, policy) {
      await end();
      makeDir(container.home);
      return { ...(await underPlan(command, dir, { policy, refusedFile, container })), container: container.name, end };
    },
  };
}
