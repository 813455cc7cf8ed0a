import { hideCredentials } from '../../../schema/credentials.ts';
import { SECRET_VARIABLE } from '../../../schema/names.ts';
import { GitError } from './errors.ts';

export type Env = Readonly<Record<string, string | undefined>>;

/** A working tree, and the environment that git gets there. A `Croft` is one. */
export interface Repo {
  root: string;
  env: Env;
  /** Settings for every call there. */
  config?: () => Promise<Record<string, string>>;
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** Settings for this call alone, as with `git -c`. */
  config?: Record<string, string>;
  /** Exit codes besides 0 that are an answer and not a failure. */
  accept?: number[];
  /** Multiplies the time that git may stay silent. */
  patience?: number;
  /** Output past this many bytes is cut off, and git is stopped. */
  maxBytes?: number;
  /** Sends the output to a file, for objects of any size. */
  toFile?: string;
  /** A person is at the terminal and can answer a prompt. */
  interactive?: boolean;
  signal?: AbortSignal;
  onProgress?: (text: string) => void;
  onStart?: (pid: number) => void;
}

export interface GitResult {
  stdout: string;
  stderr: string;
  bytes: Buffer;
  exitCode: number;
  truncated: boolean;
}

const DEFAULT_SILENCE_SECONDS = 60;
const KILL_GRACE_MS = 2000;

// Set when Croft is started from a git hook or alias, where they name another repository.
const REPO_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  // gpg's agent would ask for a passphrase on the terminal that Croft was started from.
  GPG_TTY: undefined,
};

const FIXED_VARIABLES = {
  // Failures are told apart by git's English messages.
  LC_ALL: 'C',
  // Without a terminal Git LFS transfers files in silence, and a long transfer would be stopped as hung.
  GIT_LFS_FORCE_PROGRESS: '1',
};

export const NO_HOOKS = { 'core.hooksPath': '/dev/null' };

/** Runs git and returns what it printed, less the final newline. */
export async function git(repo: Repo, args: string[], options: GitOptions = {}): Promise<string> {
  return (await runGit(repo, args, options)).stdout.replace(/\n$/, '');
}

/** Runs a git command that was given `-z`, and returns its records. */
export async function gitRecords(repo: Repo, args: string[], options: GitOptions = {}): Promise<string[]> {
  return (await runGit(repo, args, options)).stdout.split('\0').filter((record) => record !== '');
}

export async function runGit(repo: Repo, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { execa } = await import('execa');
  options.signal?.throwIfAborted();
  const settings = Object.entries(options.config ?? {}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  const child = execa('git', ['-C', repo.root, '--no-optional-locks', ...settings, ...args], {
    env: gitEnv(withConfig(repo.env, (await repo.config?.()) ?? {}), options),
    extendEnv: false,
    // Most commands read nothing, and need no pipe and no stream to feed it.
    ...(options.input ? { input: options.input } : { stdin: 'ignore' }),
    stdout: options.toFile === undefined ? 'pipe' : { file: options.toFile },
    buffer: { stdout: options.toFile === undefined },
    maxBuffer: { stdout: options.maxBytes ?? 256e6 },
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
    // Without a terminal ssh and gpg cannot prompt, and a git that outlives Croft finishes and frees its locks.
    detached: options.interactive !== true,
  });

  const stop = (): void => stopGit(child.pid, options.interactive === true);
  const seconds = silenceLimit(repo.env) * (options.patience ?? 1);
  let hung = false;
  const watchdog = setTimeout(() => {
    if (options.interactive === true) return;
    hung = true;
    stop();
  }, seconds * 1000);
  // A pre-push hook shares git's stdout, so output on either stream shows that the command is alive.
  child.stdout?.on('data', () => watchdog.refresh());
  child.stderr?.on('data', (chunk: Buffer) => {
    watchdog.refresh();
    const latest = chunk
      .toString()
      .trim()
      .split(/[\r\n]/)
      .at(-1)
      ?.trim();
    if (latest) options.onProgress?.(hideCredentials(latest));
  });
  options.signal?.addEventListener('abort', stop);
  const finished = child.finally(() => {
    clearTimeout(watchdog);
    options.signal?.removeEventListener('abort', stop);
  });
  if (child.pid !== undefined) options.onStart?.(child.pid);
  const result = await finished;

  options.signal?.throwIfAborted();
  const bytes = asBuffer(result.stdout);
  const stdout = bytes.toString();
  const stderr = asBuffer(result.stderr).toString();
  const command = args.find((arg) => !arg.startsWith('-')) ?? '';
  if (hung) throw GitError.hung(command, seconds);
  if (result.isMaxBuffer && options.maxBytes !== undefined)
    return { stdout, stderr, bytes, exitCode: 0, truncated: true };
  if (result.code === 'ENOENT' && child.pid === undefined) throw GitError.missing();
  const exitCode = result.exitCode ?? -1;
  if (exitCode === 0 || options.accept?.includes(exitCode))
    return { stdout, stderr, bytes, exitCode, truncated: false };
  throw GitError.failed(command, stderr || stdout || result.shortMessage || '');
}

/** Shares the memory, since the output can be hundreds of megabytes. */
function asBuffer(output: Uint8Array = new Uint8Array()): Buffer {
  return Buffer.from(output.buffer, output.byteOffset, output.byteLength);
}

/** Through the environment, because `-c` cannot set a key that has "=" in it. */
function withConfig(env: Env, config: Record<string, string>): Env {
  const all = { ...env };
  for (const [key, value] of Object.entries(config)) {
    const count = Number(all.GIT_CONFIG_COUNT ?? 0);
    all[`GIT_CONFIG_KEY_${count}`] = key;
    all[`GIT_CONFIG_VALUE_${count}`] = value;
    all.GIT_CONFIG_COUNT = String(count + 1);
  }
  return all;
}

function gitEnv(base: Env, options: GitOptions): Env {
  // An agent can write the hooks of its checkout, which would hand it the token.
  const inherited = Object.entries(base).filter(
    ([name]) => !REPO_VARIABLES.test(name) && name !== 'CROFT_TOKEN' && !SECRET_VARIABLE.test(name),
  );
  const prompts = options.interactive ? {} : NO_PROMPTS;
  return { ...Object.fromEntries(inherited), ...FIXED_VARIABLES, ...prompts, ...options.env };
}

function silenceLimit(env: Env): number {
  const seconds = Number(env.CROFT_GIT_TIMEOUT);
  return seconds > 0 ? Math.min(seconds, 86_400) : DEFAULT_SILENCE_SECONDS;
}

/** SIGTERM lets git remove its lock files; the group takes in ssh, hooks and credential helpers. */
function stopGit(pid: number | undefined, sharesGroup: boolean): void {
  if (pid === undefined) return;
  const send = (signal: NodeJS.Signals): void => {
    try {
      process.kill(sharesGroup ? pid : -pid, signal);
    } catch {
      // It has already exited.
    }
  };
  send('SIGTERM');
  setTimeout(send, KILL_GRACE_MS, 'SIGKILL').unref();
}

/** The release that added `worktree repair` for worktrees and repositories that have both moved. */
export const MIN_GIT_VERSION = '2.30';
/** The release that added `merge-tree --write-tree`. */
export const MERGE_GIT_VERSION = '2.38';

/** Undefined if there is no git to ask. */
export async function readGitVersion(env: Env): Promise<string | undefined> {
  const { execa } = await import('execa');
  const run = await execa('git', ['--version'], { env, extendEnv: false, reject: false, timeout: 10_000 });
  return /\d+(\.\d+)+/.exec(run.stdout ?? '')?.[0];
}
