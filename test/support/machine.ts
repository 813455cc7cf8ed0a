import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { execa } from 'execa';
import { findOwner } from '../../reconciler/adapters/state/owner.ts';
import { isAlive } from '../../reconciler/adapters/state/process.ts';
import { stateDirOf } from '../../reconciler/adapters/tree/root.ts';
import { openCroft } from '../../reconciler/croft.ts';
import { withIndex } from '../../reconciler/features/commits/written.ts';
import { initWorkspace } from '../../reconciler/features/projects/init.ts';
import { packageDir } from '../../reconciler/package.ts';
import type { Timings } from '../../schema/timings.ts';
import { claudeFixture } from './claude.ts';
import { runCommand, type Running } from './command.ts';
import { bearer, rememberToken } from './login.ts';

export interface MachineOptions {
  /** Give it the scripted model and a logged-in scratch Claude config, as `box.claude`. */
  claude?: boolean;
  /** False leaves the root unmade. */
  init?: boolean;
  /** Replaces the croft.yaml that `croft init` wrote. */
  settings?: string;
  env?: Record<string, string>;
  /** For its commands, `croft up` among them. A Croft in the test's process has those that `open` is given. */
  timings?: Partial<Timings>;
  /** Its commands run in warm processes, and its Claude Code is set for a short life. */
  isWarm?: boolean;
  /** Takes the place of `croft init`. */
  makeRoot?: (box: { root: string; env: Record<string, string> }) => Promise<unknown>;
}

/** How long Croft gets to stop at the end of a test, so that its process can be used again. */
const STOP_MS = 1500;

const WRITES_INDEX = /^(add|checkout|cherry-pick|commit|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch)$/;

export type Machine = Awaited<ReturnType<typeof scratchMachine>>;

/** One scratch machine: its own home, root, tmux sockets, and an environment built from nothing. */
export async function scratchMachine(options: MachineOptions = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'croft-')));
  const home = join(dir, 'home');
  const tmp = join(dir, 'tmp');
  for (const each of [home, tmp]) mkdirSync(each, { mode: 0o700 });
  const claude = options.claude ? await claudeFixture(home) : undefined;
  const env: Record<string, string> = {
    PATH: process.env.PATH ?? '',
    HOME: home,
    LANG: 'C.UTF-8',
    TMPDIR: tmp,
    TMUX_TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: '1',
    CROFT_MACHINE: 'here',
    CROFT_PORT: '0',
    CROFT_CLAUDE: join(packageDir, 'node_modules/.bin/claude'),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
    // Claude Code runs on Bun. In a life of a few seconds, its compiler costs more than it saves.
    ...(options.isWarm && { BUN_JSC_useJIT: '0' }),
    ...claude?.env,
    ...options.env,
  };
  const timings = Object.entries(options.timings ?? {}).map((pair) => pair.join('='));
  const commands: Running[] = [];
  const servers: Running[] = [];

  const box = {
    dir,
    home,
    env,
    claude: claude!,
    /** Set it after moving the root. */
    root: join(dir, 'root'),
    path: (file: string) => resolve(box.root, file),
    exists: (file: string) => existsSync(box.path(file)),
    read: (file: string) => readFileSync(box.path(file), 'utf8'),
    write(file: string, content: string | Buffer) {
      mkdirSync(dirname(box.path(file)), { recursive: true });
      writeFileSync(box.path(file), content);
    },
    /** A Croft in the test's own process. */
    open: (now?: () => number, own?: Partial<Timings>) => openCroft({ root: box.root, env, now, timings: own }),

    /** Runs the built command, whatever its exit code. */
    run(args: string[], more: { cwd?: string; env?: Record<string, string>; input?: string; user?: number } = {}) {
      const all = { CROFT_TIMINGS: timings.join(), ...env, CROFT_ROOT: box.root, ...more.env };
      const command = runCommand(args, { cwd: dir, ...more, env: all, isWarm: options.isWarm ?? false });
      commands.push(command);
      return command;
    },
    /** Runs the built command, which must succeed, and gives its stdout. */
    async croft(...args: string[]) {
      const { failed, all, stdout } = await box.run(args);
      if (failed) throw new Error(`croft ${args.join(' ')} failed:\n${all}`);
      return stdout;
    },
    async json(...args: string[]) {
      const { stdout, stderr } = await box.run([...args, '--json']);
      if (stdout === '') throw new Error(`croft ${args.join(' ')} printed no JSON:\n${stderr}`);
      return JSON.parse(stdout);
    },

    /** Runs git as a person with an identity, which Croft itself does not have here. */
    async gitIn(cwd: string, ...args: string[]) {
      const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
      // The tests run git thousands of times, and execa would double the cost of each.
      const options = { cwd: box.path(cwd), env, maxBuffer: Infinity };
      const { stdout } = await promisify(execFile)('git', [...identity, ...args], options).catch((error) => {
        throw Object.assign(error, { message: error.message + error.stdout });
      });
      return stdout.replace(/\r?\n$/, '');
    },
    /** In the root. Git refuses to share the index, so this waits for a commit of a running Croft to end. `gitIn` does not. */
    git(...args: string[]): Promise<string> {
      const run = () => box.gitIn('.', ...args);
      const mayCollide = args.some((arg) => WRITES_INDEX.test(arg)) && findOwner(stateDirOf(box.root), box.root);
      return mayCollide ? withIndex(box.open(), run) : run();
    },
    /** Makes a repository with one commit, outside the root, and gives its path. */
    async repo(name: string, files: Record<string, string> = { 'README.md': `# ${name}\n` }) {
      const repo = join(dir, 'remotes', name);
      for (const [file, content] of Object.entries(files)) box.write(join(repo, file), content);
      await box.gitIn(repo, 'init', '-b', 'main');
      await box.gitIn(repo, 'add', '-A');
      await box.gitIn(repo, 'commit', '-m', 'Begin');
      return repo;
    },

    /** Runs `croft up` until the machine is closed. */
    async up(args: string[] = [], more: Record<string, string> = {}) {
      const child = box.run(['up', ...args], { env: more });
      servers.push(child);
      let output = '';
      const url = await new Promise<string>((found, fail) => {
        child.onOutput((all) => {
          output = all;
          const [address] = /http:\/\/\S+(?=\n)/.exec(output) ?? [];
          if (address) found(address);
        });
        void child.then(() => fail(new Error(`croft up ended:\n${output}`)));
      });
      // Otherwise a crash would show only as a wait that never ends.
      void child.then(
        ({ exitCode, stderr }) => exitCode && console.error(`croft up exited with ${exitCode}:\n${stderr}`),
      );
      rememberToken(url, box.read('.git/croft/secrets/key').trim());
      const caller = (credentials: object) => async (method: string, path: string, body?: unknown) => {
        const headers = { 'content-type': 'application/json', ...credentials };
        const response = await fetch(url + path, {
          method,
          headers,
          body: body === undefined ? body : JSON.stringify(body),
        });
        const text = await response.text();
        return { status: response.status, body: text === '' ? undefined : JSON.parse(text) };
      };
      return {
        url,
        pid: child.pid,
        output: () => output,
        ended: child.then(({ exitCode }) => exitCode),
        api: caller(bearer(url)),
        asStranger: caller({}),
        async stop(signal: NodeJS.Signals = 'SIGTERM') {
          child.kill(signal);
          await child;
        },
      };
    },
  };

  async function close() {
    for (const server of servers) server.kill();
    await Promise.race([Promise.all(servers), sleep(STOP_MS)]);
    const owner = findOwner(box.path('.git/croft'), box.root);
    for (const command of commands) command.kill('SIGKILL');
    if (owner && owner.pid !== process.pid && isAlive(owner.pid)) process.kill(owner.pid, 'SIGKILL');
    // Every tmux socket under this TMUX_TMPDIR is this machine's own.
    for (const dir of readdirSync(tmp).filter((name) => /^tmux-\d+$/.test(name)))
      for (const socket of readdirSync(join(tmp, dir)))
        await execa('tmux', ['-S', join(tmp, dir, socket), 'kill-server'], { env, extendEnv: false, reject: false });
    await claude?.close();
    // Claude writes a last few files as it exits.
    await rm(dir, { recursive: true, force: true, maxRetries: 15, retryDelay: 200 });
  }

  if (options.init !== false) await (options.makeRoot?.(box) ?? initWorkspace(box.root, env));
  if (options.settings !== undefined) box.write('croft.yaml', options.settings);
  return Object.assign(box, { close });
}
