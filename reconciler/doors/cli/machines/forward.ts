/** Runs a command on another machine, with this terminal. */
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Command } from 'commander';
import { CroftError } from '../../../../schema/error.ts';
import { ROOT_KEY, slugOf } from '../../../../schema/names.ts';
import { SSH_FAILED } from '../../../adapters/ssh/ssh.ts';
import type { Croft } from '../../../croft.ts';
import { findPeer, type Peer, requireMachine } from '../../../features/machines/index.ts';
import {
  ask,
  failureOf,
  listMachines,
  placeAddress,
  refreshLooks,
  runOn,
  withOtherMessages,
} from '../../../features/peers/index.ts';
import { impliedKey, openRepository, type RootOptions } from '../command.ts';
import { paint, remark } from '../output.ts';

/** Gives its exit code. `isQuiet` leaves out its standard output. */
async function runThere(croft: Croft, peer: Peer, words: string[], isQuiet = false): Promise<number> {
  const isInteractive = process.stdin.isTTY && process.stdout.isTTY && !isQuiet;
  // Otherwise ssh would take the input of a script that it is part of.
  const stdin = isInteractive || words.includes('-') ? 'inherit' : 'ignore';
  const ended = await runOn(croft, peer, words, {
    isInteractive,
    stdin,
    stdout: isQuiet ? 'ignore' : 'inherit',
    stderr: 'inherit',
  });
  if (ended.code === 'ENOENT') throw failureOf(peer, ended);
  return ended.exitCode ?? 1;
}

export async function onCommand(machine: string, words: string[], options: RootOptions): Promise<void> {
  const croft = await openRepository(options);
  const peer = requireMachine(croft, machine);
  if (!peer) throw new CroftError('invalid', `${machine} is this machine`, `Leave out "on ${machine}".`);
  process.exitCode = await runThere(croft, peer, words);
}

/** As the person gave them. A file that one names is sent ahead. */
async function flagsOf(croft: Croft, peer: Peer, command: Command): Promise<string[]> {
  const upload = async (file: string): Promise<string> => {
    const stdin = await readFile(file);
    return (
      (await ask(croft, peer, ['peer', 'receive', '--', basename(file)], { stdin, timeout: 0 })) as { path: string }
    ).path;
  };
  const flags: string[] = [];
  for (const option of command.options) {
    const name = option.attributeName();
    if (name === 'root' || command.getOptionValueSource(name) !== 'cli') continue;
    for (const value of [command.getOptionValue(name) as string | true].flat())
      flags.push(value === true ? `${option.long}` : `${option.long}=${name === 'file' ? await upload(value) : value}`);
  }
  return flags;
}

const WITHOUT_IT: Record<string, string> = {
  diff: '--here shows its branch as it was pushed.',
  show: '--here shows what its file says.',
  land: "--here approves it in the task's file, and it lands when that machine is back.",
  drop: "--here drops it in the task's file, and it stops when that machine is back.",
  revert: "--here asks for it in the task's file, and it is reverted when that machine is back.",
};

export async function forwardTo(
  croft: Croft,
  peer: Peer,
  name: string,
  flags: string[],
  args: string[],
  { isQuiet = false } = {},
): Promise<number> {
  const wasAway = listMachines(croft).some((each) => each.name === peer.name && each.state === 'unreachable');
  const exitCode = await runThere(croft, peer, [name, '--here', ...flags, '--', ...args], isQuiet);
  if (exitCode !== SSH_FAILED) return exitCode;
  if (!wasAway)
    throw new CroftError(
      'unavailable',
      `The connection to ${peer.name} failed, perhaps after the command had reached it`,
      'Before you repeat it, see with "croft status" what has happened there.',
    );
  const hint = WITHOUT_IT[name] ?? '--here acts on this machine, which for an agent of the roster is a second copy.';
  throw new CroftError(
    'unavailable',
    `${args[0] ?? 'That'} is on ${peer.name}, and ssh has no connection to that`,
    `${hint} "croft move" hands it over.`,
  );
}

/** Gives the exit code, or undefined where the command is for this machine. */
export async function forwardCommand(croft: Croft, command: Command): Promise<number | undefined> {
  const { cancel, resend } = command.opts<{ cancel?: string; resend?: string }>();
  const [given, ...rest] = command.args;
  // Several tasks may be on several machines, so `land` finds each by itself.
  if (command.name() === 'land' && (command.args.length !== 1 || command.getOptionValue('ready'))) return undefined;
  await refreshLooks(croft);
  const go = async (peer: Peer, args: string[]): Promise<number> => {
    remark(paint('dim', `On ${peer.name}:`));
    return forwardTo(croft, peer, command.name(), await flagsOf(croft, peer, command), args);
  };
  if (command.name() === 'inbox' && given === undefined) {
    const peer = findPeer(croft, withOtherMessages(croft, []).find(({ id }) => id === (cancel ?? resend))?.machine);
    return peer && go(peer, []);
  }
  const near = given?.includes('/') ? undefined : await impliedKey(croft, undefined);
  const placed = await placeAddress(croft, given ?? `${slugOf(near ?? ROOT_KEY)}/`, near);
  return placed && go(placed.peer, [placed.address, ...rest]);
}
