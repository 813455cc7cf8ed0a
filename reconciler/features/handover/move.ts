/** A move, from whichever machine the person is at. Each half is a `croft peer` command, here or over ssh. */
import { join } from 'node:path';
import { execa } from 'execa';
import { CroftError, hintOf, messageOf } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { cliScript } from '../../package.ts';
import { Sessions } from '../agents/index.ts';
import { syncWorkspace } from '../backup/index.ts';
import { tmuxEngine } from '../engines/index.ts';
import { findPeer, requireMachine } from '../machines/index.ts';
import type { Keeper } from '../moves/index.ts';
import { failureOf, lastAnswer, machineOfTask, refreshLooks, runOn, withOtherSessions } from '../peers/index.ts';
import { describeTask, requireTask } from '../tasks/index.ts';
import { addressOf, type Cargo } from './parcel.ts';

export interface Moved {
  from: string;
  to: string;
  /** What a person should know of the outcome. */
  remarks: string[];
}

export interface MoveOptions {
  /** The machine that has it is gone: take it from there unasked. */
  force?: boolean;
  onProgress?: (text: string) => void;
}

/** With `from` or `into`, a file is its input or takes its output. */
async function runHalf(
  croft: Croft,
  machine: string,
  words: string[],
  { from, into }: { from?: string; into?: string } = {},
): Promise<unknown> {
  const peer = requireMachine(croft, machine);
  const streams = {
    stdin: from === undefined ? 'ignore' : { file: from },
    stdout: into === undefined ? 'pipe' : { file: into },
    buffer: { stdout: into === undefined },
  } as const;
  const ended = peer
    ? await runOn(croft, peer, ['peer', ...words], streams)
    : await execa(process.execPath, [cliScript, '--root', croft.root, 'peer', ...words], {
        ...streams,
        env: croft.env,
        extendEnv: false,
        reject: false,
      });
  if (ended.failed) throw failureOf(peer ?? { name: machine, ssh: '', root: croft.root, command: 'croft' }, ended);
  return lastAnswer(ended.stdout);
}

/** The machine whose work is to be handed over. A task that nobody has begun has none. */
async function findSource(croft: Croft, { key, task }: Cargo, to: string): Promise<string | undefined> {
  const project = croft.tree.require(key);
  if (task !== undefined) {
    const { status, address } = describeTask(await requireTask(croft, tmuxEngine(croft), key, task));
    if (status === 'done' || status === 'reverted') throw new CroftError('conflict', `${address} is ${status}`);
    return ['todo', 'dropped'].includes(status) ? undefined : machineOfTask(croft, project, task);
  }
  if (project.host !== undefined && !isSameMachine(project.host, 'any')) return project.host;
  const sessions = withOtherSessions(croft, await new Sessions(croft).list(key), key);
  const machines = sessions.flatMap(({ status, machine, task }) =>
    status === 'stopped' || task !== undefined ? [] : (machine ?? []),
  );
  return machines.find((machine) => !isSameMachine(machine, to)) ?? croft.machine;
}

async function handOver(
  croft: Croft,
  address: string,
  from: string,
  to: string,
  onProgress?: (text: string) => void,
): Promise<unknown> {
  const stay = (): Promise<unknown> => runHalf(croft, from, ['keep', address]);
  onProgress?.(`Asking ${to}…`);
  await runHalf(croft, to, ['able', address]);
  return withScratch(croft.stateDir, async (scratch) => {
    const archive = join(scratch, 'parcel.tgz');
    try {
      onProgress?.(`Stopping its work on ${from}…`);
      await runHalf(croft, from, ['pack', address, to], { into: archive });
      onProgress?.(`Handing it to ${to}…`);
      return await runHalf(croft, to, ['take', address, '--archive'], { from: archive });
    } catch (error) {
      const advice = await stay().then(
        () => `Nothing is lost. "croft status" says where it is, and you can run this again.`,
        () => `Nothing is lost. Run this again, or, if ${from} is gone for good, add --force.`,
      );
      throw new CroftError('unavailable', messageOf(error), [hintOf(error), advice].filter(Boolean).join(' '));
    }
  });
}

export async function moveToMachine(
  croft: Croft,
  keepers: Keeper[],
  cargo: Cargo,
  machine: string,
  { force, onProgress }: MoveOptions = {},
): Promise<Moved> {
  const to = requireMachine(croft, machine)?.name ?? croft.machine;
  const address = addressOf(cargo);
  const sync = (): Promise<unknown> => syncWorkspace(croft, keepers, { signal: croft.stopping });
  onProgress?.('Syncing…');
  await sync();
  await refreshLooks(croft);
  const from = (await findSource(croft, cargo, to)) ?? to;
  const isThere = isSameMachine(from, to);
  if (!isThere && !force && !findPeer(croft, from) && !isSameMachine(from, croft.machine))
    throw new CroftError(
      'not_found',
      `${address} is on ${from}, which croft.yaml does not list`,
      'Run this there. If it is gone for good, add --force.',
    );

  // That ends an earlier move, if one was cut short.
  if (isThere) await runHalf(croft, to, ['keep', address]);
  const taken =
    isThere || force
      ? await runHalf(croft, to, ['take', address, ...(isThere ? [] : [`--gone=${from}`])])
      : await handOver(croft, address, from, to, onProgress);
  // It has moved, whether or not these two hear of it now.
  await Promise.allSettled([sync(), !isThere && !force && runHalf(croft, from, ['sync'])]);
  return { from, to, remarks: (taken as Partial<Moved> | undefined)?.remarks ?? [] };
}
