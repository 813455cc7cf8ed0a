import { type Command, Option } from 'commander';
import { addCommand, addReport } from './command.ts';

export function addRequestCommands(program: Command): void {
  const only = (flags: string, description: string): Option =>
    new Option(flags, description).conflicts(
      ['allow', 'allowSession', 'deny', 'text'].filter((name) => name !== new Option(flags).attributeName()),
    );

  addReport(program, 'answer [agent]', "show an agent's permission prompt, question or plan, and answer it", [
    'answer',
    'answer bees --deny "Use the staging database"',
    'answer bees/alloy --text Red --text "S, M"',
  ])
    .addOption(only('--allow', 'allow it, or approve the plan'))
    .addOption(only('--allow-session', 'the same, with what it offers for the rest of the session'))
    .addOption(only('--deny [reason]', 'refuse; the agent reads the reason and goes on'))
    .addOption(
      only('--text <answer>', 'answer a question; once for each').argParser((text, all?: string[]) => [
        ...(all ?? []),
        text,
      ]),
    )
    .option('--here', "only this machine's")
    .action(async (agent, options) => (await import('./requests/answer.ts')).answerCommand(agent, options));

  addCommand(program, 'open [agent]', 'open the site in a browser that is logged in', [
    'open',
    'open bees/alloy',
    'open --qr',
  ])
    .option('--qr', 'print the login link as a QR code, for a phone')
    .option('--print', 'only print the login link')
    .action(async (agent, options) => (await import('./requests/open.ts')).openCommand(agent, options));

  addCommand(program, 'token', 'print the secret that a script sends to the API, as a bearer token').action(
    async (options) => (await import('./requests/open.ts')).tokenCommand(options),
  );
}
