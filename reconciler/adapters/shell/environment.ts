/** What Croft hands to a program that it starts. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SECRET_VARIABLE } from '../../../schema/names.ts';

/** A process to start. */
export interface Command {
  file: string;
  args: string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
}

type Variables = Readonly<Record<string, string | undefined>>;

/** Set in whatever Croft launches, so that a command can tell that no person is running it. */
export const RUN_MARKER = 'CROFT_RUN';

// An agent that sees these takes itself for a child session and writes no transcript, or talks to the wrong terminal.
const ENCLOSING_MARKERS =
  /^(CROFT_(RUN|SIGNALS|GAUGES)|TMUX|TMUX_PANE|CLAUDECODE|CLAUDE_PID|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE|CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|EXECPATH|SESSION_\w+|MESSAGING_\w+|SSE_PORT|PROJECT_DIR_NAME))$/;

/** The caller's variables, without Croft's own secrets and the marks of the session that Croft was started from. */
export function cleanEnv(callerEnv: NodeJS.ProcessEnv): Command['env'] {
  const env: Command['env'] = {};
  for (const [name, value] of Object.entries(callerEnv)) {
    if (value !== undefined && !ENCLOSING_MARKERS.test(name) && !SECRET_VARIABLE.test(name)) env[name] = value;
  }
  // The token opens the whole API, and whatever an agent prints ends up in a transcript.
  if (env.CROFT_TOKEN?.trim()) env.CROFT_TOKEN_WITHHELD = '1';
  delete env.CROFT_TOKEN;
  return env;
}

/** For a program that starts, unconfined, in a folder that confined code has written. PATH must not lead into that. */
export function withAbsolutePath<Env extends Variables>(env: Env): Env {
  return { ...env, PATH: pathFolders(env).join(':') };
}

export function pathFolders({ PATH = '/usr/bin:/bin' }: Variables): string[] {
  return PATH.split(':').filter((dir) => dir.startsWith('/'));
}

export function findOnPath(env: Variables, program: string): string | undefined {
  return pathFolders(env)
    .map((dir) => join(dir, program))
    .find((file) => existsSync(file));
}
