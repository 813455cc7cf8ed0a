/** Whether a sandbox can start on this machine, and the one command that mends it if not. */
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import type { Hold } from '../../../schema/hold.ts';
import { type Command, findOnPath } from '../shell/environment.ts';
import { readText } from '../state/disk.ts';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' };
const INSTALLERS = {
  '/etc/debian_version': 'apt-get install',
  '/etc/arch-release': 'pacman -S',
  '/etc/alpine-release': 'apk add',
  '/etc/SUSE-brand': 'zypper install',
};
const UBUNTU_RESTRICTION = 'kernel.apparmor_restrict_unprivileged_userns';
const PROBE = '--unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc /bin/sh -c :'.split(' ');

const list = new Intl.ListFormat('en-GB');

function cannotStart(cause: string, hint: string): Hold {
  return { code: 'confinement', reason: `the sandbox cannot start: ${cause}`, hint };
}

export function describeMissing(env: Command['env'], programs: Partial<typeof PACKAGES> = PACKAGES): Hold | undefined {
  const missing = Object.entries(programs).flatMap(([program, name]) => (findOnPath(env, program) ? [] : name));
  if (missing.length === 0) return undefined;
  const installer = Object.entries(INSTALLERS).find(([file]) => existsSync(file))?.[1] ?? 'dnf install';
  const cause = `${list.format(missing)} ${missing.length === 1 ? 'is' : 'are'} not installed`;
  return cannotStart(cause, `Run "sudo ${installer} ${missing.join(' ')}".`);
}

/** `said` is what bubblewrap has printed. */
export function describeRefusal(said: string, isRestricted: boolean): Hold {
  if (!isRestricted) {
    const hint = 'Allow user namespaces on this machine, or in the container that Croft runs in.';
    return cannotStart(said, `${hint} "sandbox: { covers: none }" in project.yaml runs tasks unconfined.`);
  }
  const cure = `echo ${UBUNTU_RESTRICTION}=0 | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system`;
  return cannotStart('AppArmor keeps bubblewrap from making a user namespace', `Run "${cure}".`);
}

/** Quick enough to ask before every command. macOS has all that it needs. */
export async function checkSandbox(env: Command['env']): Promise<Hold | undefined> {
  if (process.platform === 'darwin') return undefined;
  const missing = describeMissing(env);
  if (missing) return missing;
  const probe = await execa('bwrap', PROBE, { env, extendEnv: false, cwd: '/', stdin: 'ignore', reject: false });
  if (!probe.failed) return undefined;
  const isRestricted = readText(`/proc/sys/${UBUNTU_RESTRICTION.replace('.', '/')}`)?.trim() === '1';
  return describeRefusal(probe.stderr.trim() || `${probe.shortMessage}`, isRestricted);
}
