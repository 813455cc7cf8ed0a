/** What all commands share. Like the command files, it loads little until a command runs. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { CroftError } from '../../../schema/error.ts';
import { keyOf, ROOT_KEY } from '../../../schema/names.ts';
import type { NetworkOptions } from '../../adapters/git/remote.ts';
import { isInside, realPath } from '../../adapters/state/disk.ts';
import { closeFolders } from '../../adapters/state/private.ts';
import { findRoot, gitDirOf } from '../../adapters/tree/root.ts';
import type { Croft } from '../../croft.ts';
import { withProgress } from './output.ts';

export interface RootOptions {
  root?: string;
}

export interface ReportOptions extends RootOptions {
  json?: boolean;
}

/** Adds a command that takes `--root`. Each example is the words after "croft". */
export function addCommand(parent: Command, usage: string, description: string, examples: string[] = []): Command {
  const command = parent.command(usage).description(description).option('--root <dir>', 'the workspace');
  const lines = examples.map((example) => `  croft ${example}`);
  return lines.length === 0 ? command : command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

/** Adds a command that also takes `--json`. */
export function addReport(parent: Command, usage: string, description: string, examples?: string[]): Command {
  return addCommand(parent, usage, description, examples).option('--json', 'print JSON');
}

export function rootOf({ root }: RootOptions): string {
  return findRoot(root, process.env, process.cwd());
}

function noWorkspace(root: string): CroftError {
  return new CroftError(
    'not_found',
    `There is no workspace at ${root}`,
    'Make one with "croft init", or name yours with --root.',
  );
}

/** For the few commands that need no workspace. */
export async function openAnywhere(options: RootOptions): Promise<Croft> {
  const { openCroft } = await import('../../croft.ts');
  return openCroft({ root: rootOf(options), env: process.env });
}

/** For reports, which work on any folder of projects. */
export async function openToRead(options: RootOptions): Promise<Croft> {
  const root = rootOf(options);
  if (!existsSync(root)) throw noWorkspace(root);
  return openAnywhere(options);
}

export function requireRoot(options: RootOptions): string {
  const root = rootOf(options);
  if (!existsSync(join(gitDirOf(root), 'HEAD'))) throw noWorkspace(root);
  return root;
}

/** For commands that need the root to be a git repository. */
export async function openRepository(options: RootOptions): Promise<Croft> {
  closeFolders(requireRoot(options));
  return openToRead(options);
}

/** A project may have been moved or made anew while Croft was down, and its state must not be taken for another's. */
async function withStateFollowed(croft: Croft): Promise<Croft> {
  const { followMoves } = await import('../../features/moves/index.ts');
  await followMoves(croft, async () => (await import('../keepers.ts')).KEEPERS);
  return croft;
}

/** For reports on what this machine remembers of a project. */
export async function openWithState(options: RootOptions): Promise<Croft> {
  const croft = await openToRead(options);
  return existsSync(croft.stateDir) ? withStateFollowed(croft) : croft;
}

/** For commands that write. */
export async function openToWrite(options: RootOptions): Promise<Croft> {
  return withStateFollowed(await openRepository(options));
}

/** The project whose folder or working directory holds the current directory. */
export function keyOfCwd({ root, tree }: Croft): string | undefined {
  const cwd = realPath(process.cwd());
  if (isInside(root, cwd)) {
    const [folder = ROOT_KEY] = cwd.slice(root.length + 1).split('/');
    return folder !== ROOT_KEY && tree.get(folder) ? folder : undefined;
  }
  const around = tree.all().filter(({ workingDir }) => isInside(workingDir, cwd));
  return around.sort((a, b) => b.workingDir.length - a.workingDir.length)[0]?.key;
}

/** The project that was named; else the one around the current directory; else the active one. */
export async function impliedKey(croft: Croft, slug: string | undefined): Promise<string> {
  if (slug !== undefined) return croft.tree.require(keyOf(slug.replace(/\/$/, '').toLowerCase())).key;
  const { activeKey } = await import('../../features/projects/index.ts');
  return keyOfCwd(croft) ?? activeKey(croft);
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Turns Ctrl-C into `croft.stopping`, so that a model run is ended and recorded rather than abandoned. */
export async function untilInterrupted<Result>(croft: Croft, work: (croft: Croft) => Promise<Result>): Promise<Result> {
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort();
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    return await work({ ...croft, stopping: interruption.signal });
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

/** For `[slug] <value>`, where the slug may be left out. */
export function splitSlug(first: string, second: string | undefined): [slug: string | undefined, value: string] {
  return second === undefined ? [undefined, first] : [first, second];
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** `--port` and `--host`, for `up` and for the service that runs it. */
export function addAddressOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--port <port>', 'the port; 0 picks a free one')
        .default(3460)
        .env('CROFT_PORT')
        .argParser(wholeNumber(0, 65_535)),
    )
    .option('--host <address>', 'the address; any but loopback needs CROFT_TOKEN', '127.0.0.1');
}

/** At a terminal git may ask for a password or a passphrase, as it would if the person ran it. */
export function online<Result>(work: (options: NetworkOptions) => Promise<Result>): Promise<Result> {
  return withProgress((onProgress) => work({ onProgress, interactive: process.stdin.isTTY && process.stderr.isTTY }));
}

export const DEFAULT_TIMEOUT_SECONDS = 600;

export function parseSeconds(text: string): number {
  const seconds = Number(text);
  if (text.trim() === '' || !(seconds >= 0)) throw new InvalidArgumentError('Give a number of seconds.');
  return seconds;
}

/** A guard, not a sandbox: an agent can take the mark out of its environment. */
export function requirePerson({ env }: Croft, what: string): void {
  if (env.CROFT_RUN)
    throw new CroftError('forbidden', `Only a person can ${what}`, 'Do it from a terminal of your own.');
}
