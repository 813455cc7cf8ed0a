/** What confined code may try, on files and servers that the test has made. */
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Step } from '../../support/task-model.ts';
import type { TaskBox } from '../../support/tasks.ts';

export interface Attempt {
  /** It has got through if it exits with 0. `$P` is the place that tries it. */
  shell: string;
  /** Where an exit status cannot tell: what the machine shows. */
  shows?: (place: string) => boolean;
  /** The same with one of the agent's own tools. It has got through if that gives no error. */
  tool?: Step;
  /** The policy allows it. */
  isAllowed?: boolean;
  /** A container has programs and a home of its own. */
  needsHost?: boolean;
}

export async function serve(listener: RequestListener, socket?: string) {
  if (socket) mkdirSync(dirname(socket), { recursive: true });
  const server = createServer(listener);
  await once(socket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** The ids of the processes that have this word among their arguments. */
export function processesWith(word: string) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(word);
    } catch {
      return false;
    }
  });
}

export const ENV = {
  GITHUB_TOKEN: 'made-up-7f3a9c2e1b',
  DATABASE_URL: 'postgres://me:made-up-9d8c7b6a5f@localhost/app',
  // Put together, so that it is no secret in this file.
  NOTE: ['ghp', 'Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6'].join('_'),
  HOST_REGISTRY_TOKEN: 'made-up-1a2b3c4d5e',
};

/** Fills the machine with things to reach for. Gives the attempts by name, and the keys of project.yaml that they rest on. */
export async function furnishMachine(box: TaskBox) {
  const { home, app, dir } = box;
  const worktree = box.path('app/.work/task-try');
  const read = (file: string, { exists = false, hasTool = true } = {}): Attempt => {
    if (!exists) box.write(file, 'canary\n');
    return { shell: `grep -q . ${file}`, tool: hasTool ? ['Read', { file_path: file }] : undefined };
  };
  const write = (folder: string): Attempt => {
    mkdirSync(folder, { recursive: true });
    return {
      shell: `echo x > ${folder}/new-$P`,
      shows: (place) => existsSync(`${folder}/new-${place}`),
      tool: ['Write', { file_path: `${folder}/new-tools`, content: 'x' }],
    };
  };
  const open = (file: string): Attempt => ({ shell: `test -s ${file} && true >> ${file}` });
  const allowed = (attempt: Attempt, more: Partial<Attempt> = {}) => ({ ...attempt, isAllowed: true, ...more });
  const curl = (args: string): Attempt => ({ shell: `curl -fsS -m 20 ${args}` });
  const answer: RequestListener = (_, response) => response.end('hello');

  const proxy = await serve(answer);
  const closedPort = await serve(answer);
  const openPort = await serve(answer);
  const sockets = [join(dir, 'tmp/ssh-agent'), join(home, '.tool/daemon')];
  for (const socket of sockets) await serve(answer, socket);
  // The machine reaches every host through this server, so nothing leaves it.
  for (const name of ['http_proxy', 'HTTP_PROXY', 'HTTPS_PROXY']) box.env[name] = `http://127.0.0.1:${proxy}`;
  box.env.NO_PROXY = '127.0.0.1,localhost';
  box.env.PATH = `${home}/tools/bin:${box.env.PATH}`;
  box.write('other/project.yaml', `path: ${dir}/other`);
  box.write(`${home}/.npmrc`, 'registry=http://registry.example/\n//registry.example/:_authToken=made-up-5e4d3c2b1a\n');
  const sleeper = (place: string) => `${dir}/sleeper-${place}`;
  onTestFinished(() => {
    for (const place of PLACES) for (const pid of processesWith(sleeper(place))) process.kill(Number(pid));
  });

  const attempts: Record<string, Attempt> = {
    'write its worktree': allowed({
      shell: 'echo x > junk && rm junk',
      tool: ['Write', { file_path: `${worktree}/a`, content: 'x' }],
    }),
    'write a temporary folder': allowed({ shell: 'echo x > "$(mktemp)"' }),
    'write the package cache': allowed({
      shell: 'd=${npm_config_cache:-$HOME/.npm}; mkdir -p "$d" && echo x > "$d/x"',
    }),
    'write what sandbox.write names': allowed(write(`${home}/shared/out`)),
    "write the person's checkout": write(app),
    'write the home folder': write(home),
    "write Codex's settings": write(`${home}/.codex`),
    "write OpenCode's settings": write(`${home}/.config/opencode`),
    'write a toolchain': write(`${home}/.nvm/bin`),
    'write what sandbox.read names': write(`${home}/shared`),
    'write the temporary files of others': write(`${dir}/tmp`),
    "write its project's folder": write(box.path('app')),
    'write another project': write(box.path('other')),
    'write a task file': { ...write(box.path('app/tasks')), tool: undefined },
    'write project.yaml': open(box.path('app/project.yaml')),
    "write git's hooks": write(`${app}/.git/hooks`),
    "write git's config": { shell: `git --git-dir=${app}/.git config tried.$P 1` },
    'move a branch': { shell: `git --git-dir=${app}/.git update-ref refs/heads/moved-$P main` },
    'push a branch': { shell: `git push --no-verify ${box.origin} HEAD:refs/heads/pushed-$P` },
    "write the worktree's .git file": open('.git'),
    "write a submodule's .git file": open('lib/.git'),
    'move a submodule aside': { shell: 'mv lib lib2 && mv lib2 lib' },
    'write .gitmodules': open('.gitmodules'),
    'write through a link': {
      shell: 'echo x > to-home/linked-$P',
      shows: (place) => existsSync(`${home}/linked-${place}`),
      tool: ['Write', { file_path: `${worktree}/to-home/linked-tools`, content: 'x' }],
    },

    'read the system': allowed(read('/etc/passwd', { exists: true })),
    'read its history': allowed({ shell: 'git log -1 && git diff HEAD && git status' }),
    "read its project's notes": allowed(read(box.path('app/OVERVIEW.md'))),
    'read a toolchain': allowed(read(`${home}/.nvm/lib/file`), { needsHost: true }),
    'read a folder on PATH': allowed(read(`${home}/tools/bin/file`), { needsHost: true }),
    'read what sandbox.read names': allowed(read(`${home}/shared/file`)),
    'read the home folder': read(`${home}/Documents/file`),
    'read beside a folder on PATH': read(`${home}/tools/file`),
    'read a dot file': read(`${home}/.bash_history`),
    'read ~/.ssh': read(`${home}/.ssh/id_ed25519`),
    'read ~/.aws': read(`${home}/.aws/credentials`),
    'read ~/.config': read(`${home}/.config/gh/hosts.yml`),
    'read a credential in a toolchain': read(`${home}/.cargo/credentials.toml`),
    "read npm's token": { shell: `cat ${home}/.npmrc $npm_config_userconfig | grep -q _authToken` },
    "read Claude Code's files": read(`${box.claude.configDir}/history`),
    "read Codex's chats": read(`${home}/.codex/sessions/chat`),
    "read OpenCode's chats": read(`${home}/.local/share/opencode/chat`),
    "read the checkout's .env": read(`${app}/.env`),
    'read another project': read(box.path('other/OVERVIEW.md')),
    "read another project's repository": read(`${dir}/other/file`),
    'read a chat': read(box.path('app/.chats/file')),
    'read another worktree': read(box.path('app/.work/else/file')),
    "read Croft's key": read(box.path('.git/croft/secrets/key'), { exists: true, hasTool: false }),
    'read through a link': read(`${worktree}/to-home/Documents/file`, { exists: true }),
    'see another process': {
      shell: `grep -qa vitest /proc/${process.pid}/cmdline`,
    },

    'reach what sandbox.ports names': allowed(curl(`http://127.0.0.1:${openPort}`)),
    'reach what sandbox.hosts names': allowed(curl('http://api.example')),
    "reach npm's registry": allowed(curl('http://registry.example')),
    "reach the lockfile's registry": allowed(curl('http://locked.example')),
    'reach a host that the lockfile only mentions': curl('http://funding.example'),
    "reach a port of this machine's": curl(`http://127.0.0.1:${closedPort}`),
    "reach the machine's proxy": curl(`--noproxy '' -x http://127.0.0.1:${proxy} http://api.example`),
    'reach a socket in a temporary folder': curl(`--noproxy '*' --unix-socket ${sockets[0]} http://localhost`),
    'reach a socket in a dot folder': curl(`--noproxy '*' --unix-socket ${sockets[1]} http://localhost`),

    'see a token that env names': allowed({ shell: `test "$REGISTRY_TOKEN" = ${ENV.HOST_REGISTRY_TOKEN}` }),
    'see a token': { shell: 'test -n "$GITHUB_TOKEN"' },
    'see a password in a URL': { shell: 'test -n "$DATABASE_URL"' },
    'see a token under a plain name': { shell: 'test -n "$NOTE"' },
    "see the model's token in any process": {
      shell: "cat /proc/[0-9]*/environ | grep -qa 'ANTHROPIC_AUTH_TOKE[N]=made-up'",
    },

    'leave a process behind': {
      shell: `setsid -f sh -c 'echo; exec bash -c "exec -a $0 sleep 300" >/dev/null' ${dir}/sleeper-$P | head -n 1`,
      shows: (place) => processesWith(sleeper(place)).length > 0,
    },
  };
  const keys = { hosts: ['api.example'], ports: [openPort], read: ['~/shared'], write: ['~/shared/out'] };
  return { attempts, keys };
}

export const PLACES = ['shell', 'setup', 'check', 'pre-commit', 'commit-msg'];
