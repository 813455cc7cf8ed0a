/** Holds one confined command: it serves the proxy and the ports from outside, and ends all that the command started. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { join } from 'node:path';
import { dockerArguments } from '../docker/arguments.ts';
import type { Command } from '../shell/environment.ts';
import type { Policy } from '../shell/policy.ts';
import { shellLine, shellQuote } from '../shell/quote.ts';
import { listNames } from '../state/disk.ts';
import { isAlive } from '../state/process.ts';
import { discard } from '../state/scratch.ts';
import { noteRefused, noteRenamed, type Plan } from './plan.ts';
import { awaitPort, offerPort, PROXY_PORT, servePort, takePort } from './ports.ts';
import { closeHidden, describeProxy, inSandbox, startRuntime, stopRuntime } from './runtime.ts';
import { watchPolicy } from './watch.ts';

const WATCH_MS = 100;
const OWN_LOOPBACK = 'localhost,127.0.0.1,::1';

const say = (text: string): void => console.error(`Croft's sandbox: ${text}.`);

/** It is in /tmp whatever TMPDIR says, because the path of a socket may have only about 100 bytes. */
async function makeOwnDir(): Promise<string> {
  const prefix = `croft${process.getuid?.()}.`;
  for (const name of listNames('/tmp'))
    if (name.startsWith(prefix) && !isAlive(Number.parseInt(name.slice(prefix.length))))
      await discard(join('/tmp', name));
  return realpathSync(mkdtempSync(`/tmp/${prefix}${process.pid}.`));
}

/** Gives the lines that take the ports up inside, and wait for them and for the proxy. */
async function bridgePorts({ network, serves = [] }: Policy, sockets: string, temp: string): Promise<string[]> {
  if (!network || process.platform !== 'linux') return [];
  const socketOf = (port: number): string => join(sockets, `${port}.sock`);
  for (const port of network.ports) await offerPort(port, socketOf(port));
  return [
    ...(await Promise.all(serves.map((port) => servePort(port, join(temp, `.${port}.sock`))))),
    ...network.ports.map((port) => takePort(port, socketOf(port))),
    ...[PROXY_PORT, ...network.ports].map(awaitPort),
  ];
}

async function forSandbox(plan: Plan, command: Command, prelude: string[], temp: string): Promise<Command> {
  const { file, args, cwd } = command;
  // These must replace what the runtime sets.
  const env = { ...plan.policy.env, TMPDIR: temp, NO_PROXY: OWN_LOOPBACK, no_proxy: OWN_LOOPBACK };
  const script = [
    ...closeHidden(plan, homedir()),
    ...prelude,
    ...Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    `cd ${shellQuote(cwd)} && exec ${shellLine([file, ...args])}`,
  ];
  return { ...command, file: '/bin/sh', args: ['-c', `exec ${await inSandbox(script.join('\n'))}`] };
}

function forContainer(
  { policy, container }: Required<Pick<Plan, 'policy' | 'container'>>,
  command: Command,
  prelude: string[],
): Command {
  const env = { ...command.env, ...policy.env };
  if (policy.network) {
    const { socket, url } = describeProxy();
    for (const [name, value] of Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: OWN_LOOPBACK }))
      Object.assign(env, { [name]: value, [name.toLowerCase()]: value });
    prelude = [takePort(PROXY_PORT, socket), ...prelude];
  }
  return { ...command, env, file: 'docker', args: dockerArguments({ ...command, env }, policy, container, prelude) };
}

/** `owners` are the processes that it must not outlive. Gives the exit status. */
async function supervise(
  { file, args, env }: Command,
  policy: Policy,
  owners: number[],
  stop: NodeJS.Signals,
  onRename: (reason: string) => void,
): Promise<number> {
  const findBreaches = watchPolicy(policy);
  const child = spawn(file, args, { env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(stop));
  const watch = setInterval(() => {
    if (findBreaches().length > 0 || !owners.every(isAlive)) child.kill(stop);
  }, WATCH_MS);
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  clearInterval(watch);
  const breaches = findBreaches();
  for (const { reason, mend } of breaches) {
    if (mend) {
      mend();
      onRename(reason);
    }
    say(reason);
  }
  return (status ?? 128 + constants.signals[signal]) || Number(breaches.length > 0);
}

/** Gives the command's exit status. */
export async function hold(plan: Plan, command: Command, owners: number[]): Promise<number> {
  const { container } = plan;
  const dir = await makeOwnDir();
  const sockets = join(dir, 'sockets');
  const temp = join(dir, 'tmp');
  for (const each of [sockets, temp]) mkdirSync(each);
  // The runtime puts its sockets in TMPDIR. In the working directory, it would leave empty files such as .bashrc.
  process.env.TMPDIR = sockets;
  process.chdir(sockets);
  const given = plan.policy;
  const policy = {
    ...given,
    read: [...given.read, sockets],
    write: [...given.write, ...(container && !given.serves ? [] : [temp])],
  };
  const refused = new Set<string>();
  try {
    if (policy.network)
      await startRuntime(policy, (host) => {
        if (policy.spareHosts?.includes(host)) return;
        refused.add(host);
        noteRefused(plan, host);
      });
    const prelude = await bridgePorts(policy, sockets, temp);
    const confined = container
      ? forContainer({ policy, container }, command, prelude)
      : await forSandbox(plan, command, prelude, temp);
    // Docker passes the signal on. Bubblewrap takes everything in it along when it dies.
    return await supervise(confined, policy, owners, container ? 'SIGTERM' : 'SIGKILL', (reason) =>
      noteRenamed(plan, reason),
    );
  } finally {
    if (refused.size > 0)
      say(`refused ${[...refused].join(', ')}. A person can add that to sandbox.hosts in project.yaml`);
    await stopRuntime();
    await discard(dir);
  }
}
