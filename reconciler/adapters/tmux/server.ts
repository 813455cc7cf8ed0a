import { execa } from 'execa';
import { CroftError } from '../../../schema/error.ts';
import type { Tmux } from './socket.ts';

const MISSING_TMUX = 'tmux was not found. Install it ("apt install tmux" or "brew install tmux").';

/** -u keeps non-ASCII output without a UTF-8 locale; a person's tmux.conf could kill detached sessions. */
export function tmuxArgs({ socket }: Tmux, commands: string[][]): string[] {
  const sequence = commands.flatMap((command, index) => (index === 0 ? command : [';', ...command]));
  return ['-u', '-L', socket, '-f', '/dev/null', ...sequence];
}

/** Runs the commands in one call. The server does them back to back, and stops at the first that fails. */
export async function runTmux(tmux: Tmux, commands: string[][], input?: string): Promise<string> {
  const run = await execa('tmux', tmuxArgs(tmux, commands), {
    // The server keeps its first working directory for good, and must not pin a project's.
    cwd: '/',
    // With a user bus, tmux ties each pane to the systemd unit that started it, and a restart of Croft would end them.
    env: tmux.env.INVOCATION_ID ? { ...tmux.env, DBUS_SESSION_BUS_ADDRESS: 'disabled:' } : tmux.env,
    extendEnv: false,
    ...(input === undefined ? { stdin: 'ignore' } : { input }),
    reject: false,
    timeout: 20_000,
  });
  if (run.code === 'ENOENT') throw new CroftError('unavailable', MISSING_TMUX);
  if (run.failed) throw new CroftError('unavailable', `tmux: ${run.stderr || run.stdout || run.shortMessage}`);
  return run.stdout;
}

/** Whether an error of `runTmux` means only that nothing is running. */
export function isNoServer(error: unknown): boolean {
  const { message } = error as Error;
  return (
    message === MISSING_TMUX ||
    /no server running|server exited|no current target|error connecting to .*\((No such file|Connection refused)/.test(
      message,
    )
  );
}

/** The release that added options on panes. */
export const MIN_TMUX_VERSION = '3.0';

/** Such as `3.3a`, or `master` for a build from git. Undefined if there is no tmux to ask. */
export async function readTmuxVersion(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const run = await execa('tmux', ['-V'], { env, extendEnv: false, reject: false, timeout: 10_000 });
  return /^tmux (\S+)/.exec(run.stdout ?? '')?.[1];
}

/** A tmux that was upgraded under its running server may be unable to attach to it. */
export async function findVersionSkew(tmux: Tmux): Promise<{ cause: string; fix: string } | undefined> {
  const [installed, running] = await Promise.all([
    readTmuxVersion(tmux.env),
    runTmux(tmux, [['display-message', '-p', '#{version}']]).catch(() => undefined),
  ]);
  if (!installed || !running || installed === running) return undefined;
  return {
    cause: `the agents run under tmux ${running}, and ${installed} is installed now`,
    fix: `When they are idle, run "tmux -L ${tmux.socket} kill-server". They resume their chats when next wanted.`,
  };
}
