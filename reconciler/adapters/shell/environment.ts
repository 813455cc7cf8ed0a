/** What Croft hands to a program that it starts. */
import { SECRET_VARIABLE } from '../../../schema/names.ts';

/** A process to start. */
export interface Command {
  file: string;
  args: string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
}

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
