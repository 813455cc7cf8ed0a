import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isSameMachine } from '../../../../schema/machine-status.ts';
import { keyOf } from '../../../../schema/names.ts';
import { taskNameOf } from '../../../../schema/task.ts';
import { withScratch } from '../../../adapters/state/scratch.ts';
import type { Croft } from '../../../croft.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { type Cargo, keepHere, moveToMachine, pack, requireAble, take } from '../../../features/handover/index.ts';
import { KEEPERS } from '../../keepers.ts';
import { ensureUp } from '../background.ts';
import { openToWrite, type ReportOptions, requirePerson, type RootOptions } from '../command.ts';
import { plainLine, print, printJson, withProgress } from '../output.ts';

async function openCargo(address: string, options: RootOptions): Promise<{ croft: Croft; cargo: Cargo }> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'move work');
  const [slug = '', ...rest] = address.replace(/\/$/, '').split('/');
  return {
    croft,
    cargo: { key: keyOf(slug.toLowerCase()), task: rest.length === 0 ? undefined : taskNameOf(rest.join('/')) },
  };
}

/** For the halves of a move, each of which needs the reconciler. */
async function openHalf(address: string, options: RootOptions): ReturnType<typeof openCargo> {
  const opened = await openCargo(address, options);
  await ensureUp(opened.croft);
  return opened;
}

export async function moveCommand(
  address: string,
  machine: string,
  options: ReportOptions & { force?: boolean },
): Promise<void> {
  const { croft, cargo } = await openCargo(address, options);
  const moved = await withProgress((onProgress) =>
    moveToMachine(croft, KEEPERS, cargo, machine, { force: options.force, onProgress }),
  );
  if (options.json) return printJson(moved);
  const { from, to, remarks } = moved;
  print(plainLine(isSameMachine(from, to) ? `${address} runs on ${to}.` : `Moved ${address} from ${from} to ${to}.`));
  for (const line of remarks) print(plainLine(line));
}

export async function ableCommand(address: string, options: RootOptions): Promise<void> {
  const { croft, cargo } = await openHalf(address, options);
  await requireAble(croft, tmuxEngine(croft), KEEPERS, cargo);
}

export async function packCommand(address: string, machine: string, options: RootOptions): Promise<void> {
  const { croft, cargo } = await openHalf(address, options);
  await withScratch(croft.stateDir, async (scratch) => {
    const archive = join(scratch, 'parcel.tgz');
    await pack(croft, tmuxEngine(croft), KEEPERS, cargo, machine, archive);
    await pipeline(createReadStream(archive), process.stdout, { end: false });
  });
}

export async function takeCommand(
  address: string,
  options: RootOptions & { archive?: boolean; gone?: string },
): Promise<void> {
  const { croft, cargo } = await openHalf(address, options);
  await withScratch(croft.stateDir, async (scratch) => {
    const archive = join(scratch, 'parcel.tgz');
    const { gone } = options;
    if (options.archive) await writeFile(archive, process.stdin);
    const source = options.archive ? { archive } : gone === undefined ? undefined : { gone };
    printJson({ remarks: await take(croft, tmuxEngine(croft), KEEPERS, cargo, source) });
  });
}

export async function keepCommand(address: string, options: RootOptions): Promise<void> {
  const { croft, cargo } = await openHalf(address, options);
  await keepHere(croft, tmuxEngine(croft), cargo);
}
