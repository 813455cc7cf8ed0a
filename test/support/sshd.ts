import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Machine } from './machine.ts';

/** Makes a scratch key, and gives the path of its private half. */
export async function makeKey(box: Machine, passphrase = '') {
  const file = join(mkdtempSync(join(box.dir, 'key-')), 'key');
  const args = ['-q', '-t', 'ed25519', '-C', 'scratch', '-N', passphrase, '-f', file];
  await execa('ssh-keygen', args, { env: box.env, extendEnv: false });
  return file;
}

function findSshd() {
  const dirs = [...(process.env.PATH ?? '').split(':'), '/usr/sbin'];
  const sshd = dirs.map((dir) => join(dir, 'sshd')).find((file) => existsSync(file));
  if (sshd === undefined) throw new Error('There is no sshd. "npm test" installs it, or says how.');
  return sshd;
}

const identityOf = (key: string) => `IdentityFile ${key}
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile ${key}.hosts
GlobalKnownHostsFile /dev/null\n`;

interface Access {
  /** False gives the machine a key that the server does not know. */
  authorized?: boolean;
  passphrase?: string;
  hostKey?: 'known' | 'unknown' | 'changed';
}

/** A real sshd on loopback, as the user who runs the tests, for the repositories in `host`'s remotes folder. */
export async function startSshd(host: Machine) {
  const sshd = findSshd();
  const { username, uid } = userInfo();
  // As root, sshd wants the empty folder that its system service would have made.
  if (uid === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  const hostKey = await makeKey(host);
  const config = `${hostKey}.conf`;
  const authorizedKeys = `${hostKey}.authorized`;
  host.write(authorizedKeys, '');
  host.write(
    config,
    `HostKey ${hostKey}
    AuthorizedKeysFile ${authorizedKeys}
    AuthenticationMethods publickey
    StrictModes no
    PermitUserRC no
    DisableForwarding yes
    SetEnv HOME=${host.home} "PATH=${host.env.PATH}" GIT_CONFIG_NOSYSTEM=1\n`,
  );

  // One sshd for each connection, as under inetd, lets the kernel choose the port.
  const children: ChildProcess[] = [];
  const sockets = new Set<Socket>();
  let link: 'up' | 'refusing' | 'silent' = 'up';
  let connections = 0;
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    if (link === 'refusing') socket.destroy();
    if (link !== 'up') return;
    connections++;
    const child = spawn(sshd, ['-i', '-f', config, '-E', `${hostKey}.log`], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {},
    });
    children.push(child);
    socket.setNoDelay().pipe(child.stdin.on('error', () => {}));
    child.stdout.on('data', (chunk) => link === 'up' && socket.write(chunk)).on('end', () => socket.end());
    socket.on('close', () => child.stdin.end());
  });
  const hangUp = () => sockets.forEach((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => {
    server.close();
    hangUp();
    for (const child of children) child.kill();
  };

  return {
    close,
    connections: () => connections,
    /** `refusing` ends every connection. `silent` leaves them open and carries nothing, as when a machine sleeps. */
    setLink(state: typeof link) {
      link = state;
      if (state === 'silent') for (const socket of sockets) socket.unpipe();
      else hangUp();
    },
    /** Lets a machine in. Gives the lines of an ssh config by which it is reached as `alias`. */
    async invite(box: Machine, alias: string) {
      const key = await makeKey(box);
      appendFileSync(authorizedKeys, box.read(`${key}.pub`));
      box.write(`${key}.hosts`, `[127.0.0.1]:${port} ${box.read(`${hostKey}.pub`)}`);
      return `Host ${alias}\nHostName 127.0.0.1\nPort ${port}\nUser ${username}\n${identityOf(key)}`;
    },
    url: (name: string) => `ssh://${username}@127.0.0.1:${port}${join(host.dir, 'remotes', name)}`,
    /** Gives a machine's git a key and an ssh config. ssh finds ~/.ssh without HOME, so every file must be named. */
    async admit(box: Machine, { authorized = true, passphrase, hostKey: seen = 'known' }: Access = {}) {
      const key = await makeKey(box, passphrase);
      if (authorized) appendFileSync(authorizedKeys, box.read(`${key}.pub`));
      const known = box.read(`${seen === 'changed' ? key : hostKey}.pub`);
      box.write(`${key}.hosts`, seen === 'unknown' ? '' : `[127.0.0.1]:${port} ${known}`);
      box.write(`${key}.conf`, identityOf(key));
      await box.gitIn(box.dir, 'config', '--global', 'core.sshCommand', `ssh -F ${key}.conf`);
    },
  };
}
