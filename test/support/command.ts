/**
 * Runs the built command. Most of a short command's time goes to starting Node and compiling Croft, and the tests run
 * thousands. So a command can be given a warm process, which has run others before. It has that process to itself, with
 * its own arguments, environment and directory, and a signal reaches it as usual.
 */
import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cliScript, packageDir } from '../../reconciler/package.ts';

export interface CommandOptions {
  cwd: string;
  env: Record<string, string>;
  input?: string;
  isWarm: boolean;
  /** Another user and group to run it as. */
  user?: number;
}

export interface Result {
  /** Each is without its final newline. `all` has both streams. */
  stdout: string;
  stderr: string;
  all: string;
  exitCode: number | undefined;
  signal: NodeJS.Signals | undefined;
  failed: boolean;
}

export interface Running extends Promise<Result> {
  pid: number;
  /** The signal that has ended it, if one has. */
  signalCode: NodeJS.Signals | null;
  /** Does nothing once the command has ended. */
  kill: (signal?: NodeJS.Signals) => void;
  /** Calls `listener` with all that has been printed, each time there is more. */
  onOutput: (listener: (all: string) => void) => void;
}

/** A warm process ends each of its streams' share of a command with this and the exit code. */
const END_MARK = randomUUID();
const END = new RegExp(`${END_MARK}(\\d+)\\n`, 'g');

const idle = new Set<ChildProcess>();

function startWarmProcess() {
  const dist = dirname(cliScript);
  const program = join(
    dist,
    readdirSync(dist).find((name) => name.startsWith('main-'))!,
  );
  const script = join(packageDir, 'test/support/warm-process.js');
  // Optimised code would be thrown away with each command's modules.
  const flags = ['--no-opt', '--disable-warning=ExperimentalWarning'];
  const child = spawn(process.execPath, [...flags, script, cliScript, program, END_MARK], {
    cwd: '/',
    env: { LANG: 'C.UTF-8' },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  return child.on('exit', () => idle.delete(child));
}

function start(args: string[], { cwd, env, input, isWarm, user }: CommandOptions) {
  // Node reads its own variables only as it starts, and a process has only one input.
  if (
    !isWarm ||
    user !== undefined ||
    input !== undefined ||
    Object.keys(env).some((name) => name.startsWith('NODE_'))
  ) {
    const child = spawn(process.execPath, [cliScript, ...args], { cwd, env, uid: user, gid: user });
    child.stdin.on('error', () => {}).end(input);
    return child;
  }
  const [child = startWarmProcess()] = idle;
  idle.delete(child);
  child.send({ args, env, cwd });
  return child;
}

const withoutMarks = (text: string) => text.replace(END, '');
const finished = (text: string) => withoutMarks(text).replace(/\r?\n$/, '');

export function runCommand(args: string[], options: CommandOptions): Running {
  const child = start(args, options);
  const printed = { stdout: '', stderr: '', all: '' };
  const listeners: ((all: string) => void)[] = [];
  let hasEnded = false;
  let isReusable = true;

  const result = new Promise<Result>((resolve, reject) => {
    const end = (exitCode: number | null, signal: NodeJS.Signals | null) => {
      hasEnded = true;
      running.signalCode = signal;
      child.off('close', end).off('error', reject);
      for (const stream of [child.stdout!, child.stderr!]) stream.removeAllListeners('data');
      resolve({
        stdout: finished(printed.stdout),
        stderr: finished(printed.stderr),
        all: finished(printed.all),
        exitCode: exitCode ?? undefined,
        signal: signal ?? undefined,
        failed: exitCode !== 0,
      });
    };
    const take = (name: 'stdout' | 'stderr', chunk: string) => {
      printed[name] += chunk;
      printed.all += chunk;
      for (const listener of listeners) listener(withoutMarks(printed.all));
      const marks = [...printed.stdout.matchAll(END), ...printed.stderr.matchAll(END)];
      if (marks.length < 2) return;
      end(Number(marks[0][1]), null);
      if (isReusable) idle.add(child);
      else child.kill('SIGKILL');
    };
    child.on('close', end).on('error', reject);
    for (const name of ['stdout', 'stderr'] as const)
      child[name]!.setEncoding('utf8').on('data', (chunk) => take(name, chunk));
  });
  const running: Running = Object.assign(result, {
    pid: child.pid!,
    signalCode: null,
    kill(signal: NodeJS.Signals = 'SIGTERM') {
      if (hasEnded) return;
      // Any other signal may end the process just after its command has ended.
      if (signal !== 'SIGTERM') isReusable = false;
      child.kill(signal);
    },
    onOutput: (listener: (all: string) => void) => void listeners.push(listener),
  });
  return running;
}
