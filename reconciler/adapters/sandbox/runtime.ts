/** A plan, in the terms of Anthropic's sandbox runtime. It has one configuration for a whole process. */
import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { accessTo, type Policy } from '../shell/policy.ts';
import { shellLine } from '../shell/quote.ts';
import { isInside } from '../state/disk.ts';
import { listSockets } from './machine.ts';
import type { Plan } from './plan.ts';
import { PROXY_PORT } from './ports.ts';

const isLinux = process.platform === 'linux';

/** The runtime lets every sandbox on the machine write there. */
const COMMON_TEMP = '/tmp/claude';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The runtime is bundled, and would look for its files beside the bundle and then ask npm. */
function vendored(file: string): string {
  const manifest = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  return join(dirname(manifest), 'vendor', file);
}

function filesystemOf(policy: Policy): SandboxRuntimeConfig['filesystem'] {
  const sockets = listSockets().filter((path) => accessTo(policy, path) !== 'none');
  // The runtime mounts what may be read over what may be written. Hiding the latter makes it mount that once more.
  const buried = policy.write.filter((path) => isFolder(path) && policy.read.some((dir) => isInside(dir, path)));
  return {
    denyRead: [...policy.hide, ...sockets, ...(isLinux ? buried : [])].map((path) => path.replace(/[*[\]]/g, '?')),
    allowRead: [...policy.read, ...(isLinux ? [] : policy.write)],
    allowWrite: policy.write,
    // For a path that is missing, the runtime would leave an empty file outside.
    denyWrite: [...policy.protect, COMMON_TEMP].filter((path) => !isLinux || existsSync(path)),
  };
}

/** Starts the proxy. `onRefused` is told of each host that is not allowed. */
export async function startRuntime(policy: Policy, onRefused: (host: string) => void): Promise<void> {
  const config: SandboxRuntimeConfig = {
    network: {
      allowedDomains: policy.network?.hosts ?? [],
      deniedDomains: [],
      // On Linux it is all or none, so the sockets of this machine are hidden instead.
      ...(isLinux ? { allowAllUnixSockets: true } : { allowUnixSockets: policy.write, allowLocalBinding: true }),
    },
    filesystem: filesystemOf(policy),
    allowPty: true,
    javaAgentJarPath: vendored('java-proxy-agent/srt-proxy-agent.jar'),
    seccomp: { applyPath: vendored(`seccomp/${process.arch}/apply-seccomp`) },
  };
  await SandboxManager.initialize(config, async ({ host }) => {
    onRefused(host);
    return false;
  });
}

export const stopRuntime = (): Promise<void> => SandboxManager.reset();

/** For a container, which gets the socket as a mount. */
export function describeProxy(): { socket: string; url: string } {
  const url = `http://srt:${SandboxManager.getProxyAuthToken()}@localhost:${PROXY_PORT}`;
  return { socket: SandboxManager.getLinuxHttpSocketPath() ?? '', url };
}

/** On Linux a hidden folder is an empty one in memory. A write there would seem to work, and be lost. */
export function closeHidden({ policy, links = {} }: Plan, home: string): string[] {
  if (!isLinux) return [];
  // A browser does not start without this one.
  const settings = join(home, '.config');
  const closed = policy.hide.filter((path) => isFolder(path) && !['/tmp', '/var/tmp', settings].includes(path));
  const lines = [
    ...Object.entries(links).map(([path, target]) => ['ln', '-sn', target, path]),
    ['mkdir', settings],
    ['chmod', 'a-w', ...closed],
  ];
  return lines.map((words) => `${shellLine(words)} 2>/dev/null`);
}

/** The shell command that runs `script` in the sandbox. */
export const inSandbox = (script: string): Promise<string> => SandboxManager.wrapWithSandbox(script);
