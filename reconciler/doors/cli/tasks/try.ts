import { shellLine, shellQuote } from '../../../adapters/shell/quote.ts';
import { isConfined } from '../../../features/runs/index.ts';
import { tryTask } from '../../../features/tasks/index.ts';
import { openToWrite, requirePerson, type RootOptions, untilInterrupted } from '../command.ts';
import { plainLine, remark } from '../output.ts';
import { namedTask } from './subject.ts';

const SHELL = 'exec "$(command -v "$SHELL" || echo /bin/sh)"';

/** The sandbox keeps a command from controlling this terminal, so a shell gets one of its own, for Ctrl-C and jobs. */
function inOwnTerminal({ rows, columns }: NodeJS.WriteStream): string {
  // socat would take the shell's exit status for a failure of its own.
  const start = `stty rows ${rows} cols ${columns}; (${SHELL}); echo $? >"$TMPDIR/.status"`;
  const terminal = shellQuote('SYSTEM:eval $CROFT_SHELL,pty,setsid,ctty,stderr');
  return `CROFT_SHELL=${shellQuote(start)} socat -t0 -,rawer ${terminal} && exit "$(cat "$TMPDIR/.status")"`;
}

export async function tryCommand(address: string, words: string[], options: RootOptions): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'try a task');
  const taskState = await namedTask(croft, address);
  const confined = isConfined({ project: taskState.task.project, role: 'try' }, 'command');
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const shell = confined && hasTerminal && process.platform === 'linux' ? inOwnTerminal(process.stdout) : SHELL;
  // One word may be a whole line of shell, as in: -- 'npm run build && npm start'
  const script = words.length > 1 ? `exec ${shellLine(words)}` : (words[0] ?? shell);
  process.exitCode = await untilInterrupted(croft, (croft) =>
    tryTask(croft, taskState, {
      script,
      onReady({ dir, head, ports }) {
        remark(plainLine(`${head.slice(0, 7)} is in ${dir}${confined ? ', confined' : ''}. It is removed afterwards.`));
        remark(`Its ports are ${ports[0]} (CROFT_WORK_PORT) to ${ports.at(-1)}.`);
      },
    }),
  );
}
