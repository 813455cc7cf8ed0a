/** `croft move`, `croft on`, and the hidden `croft peer`, which is what another machine runs here over ssh. */
import type { Command } from 'commander';
import { addCommand, addReport, openAnywhere, type RootOptions } from './command.ts';

export function addMachineCommands(program: Command): void {
  const relay = () => import('./machines/relay.ts');
  const moves = () => import('./machines/move.ts');

  addReport(
    program,
    'move <subject> <machine>',
    'hand a project or a task to another machine, with its chats and unfinished work',
    ['move api server', 'move api/fix-login laptop --force'],
  )
    .option('--force', 'the machine that has it is gone: go on from what that had pushed')
    .action(async (subject, machine, options) => (await moves()).moveCommand(subject, machine, options));

  addCommand(program, 'on <machine> <command...>', 'run a command of Croft on another machine', [
    'on server trust api',
    'on server pause',
  ])
    .passThroughOptions()
    .action(async (machine, words, options) =>
      (await import('./machines/forward.ts')).onCommand(machine, words, options),
    );

  const peer = program.command('peer', { hidden: true });
  const add = (usage: string): Command => addCommand(peer, usage, 'for another machine');
  add('look')
    .option('--follow')
    .action(async (options) => (await relay()).lookCommand(options));
  add('call <method> <path>')
    .option('--type <type>')
    .option('--person')
    .action(async (method, path, options) => (await relay()).callCommand(method, path, options));
  add('receive <name>').action(async (name, options) => (await relay()).receiveCommand(name, options));
  add('sync').action(async (options) => (await relay()).syncCommand(options));
  add('refresh').action(async (options) => (await relay()).refreshCommand(options));
  add('able <subject>').action(async (subject, options) => (await moves()).ableCommand(subject, options));
  add('pack <subject> <machine>').action(async (subject, machine, options) =>
    (await moves()).packCommand(subject, machine, options),
  );
  add('take <subject>')
    .option('--archive')
    .option('--gone <machine>')
    .action(async (subject, options) => (await moves()).takeCommand(subject, options));
  add('keep <subject>').action(async (subject, options) => (await moves()).keepCommand(subject, options));
}

/** The commands that are about one agent or task, and so run on the machine that has it. */
const FOLLOWING = ['wake', 'attach', 'send', 'inbox', 'suspend', 'show', 'diff', 'land', 'drop', 'revert'];

export function followSubjects(program: Command): void {
  for (const command of program.commands.filter((each) => FOLLOWING.includes(each.name())))
    command.option('--here', 'on this machine, whichever has the agent').hook('preAction', async () => {
      const options = command.opts<RootOptions & { here?: boolean }>();
      const croft = options.here ? undefined : await openAnywhere(options);
      if (!croft || Object.keys(croft.tree.settings.machines).length === 0) return;
      const exitCode = await (await import('./machines/forward.ts')).forwardCommand(croft, command);
      if (exitCode !== undefined) process.exit(exitCode);
    });
}
