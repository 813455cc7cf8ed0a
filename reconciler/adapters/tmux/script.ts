import { rm, writeFile } from 'node:fs/promises';
import { shellQuote } from '../shell/quote.ts';

export interface Program {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  stdin?: string;
  stdout?: string;
}

/**
 * Writes the script that a pane runs. Passing the program to tmux directly has four traps: panes get the server's
 * environment, `-e` shows secrets in `ps`, commands end at 16 KB, and a missing directory is silently replaced.
 * The script deletes itself first, and `exec` makes the pane's pid the program's.
 */
export async function writeScript(file: string, program: Program): Promise<void> {
  // tmux takes true colour, and makes of it what each attached terminal can show.
  const env = Object.entries({ ...program.env, TERM: 'screen-256color', COLORTERM: 'truecolor', PWD: program.cwd });
  const command = [program.file, ...program.args].map(shellQuote);
  if (program.stdin) command.push('<', shellQuote(program.stdin));
  if (program.stdout) command.push('>', shellQuote(program.stdout));
  const lines = [
    '/bin/rm -f -- "$0"',
    `cd ${shellQuote(program.cwd)} || exit 1`,
    // "command" keeps a variable that this shell treats as read-only from ending the script.
    ...env
      .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
      .map(([name, value]) => `command export ${name}=${shellQuote(value)} 2>/dev/null`),
    `exec ${command.join(' ')}`,
  ];
  await rm(file, { force: true });
  await writeFile(file, `${lines.join('\n')}\n`, { mode: 0o600 });
}
