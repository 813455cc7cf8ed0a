import { expect, onTestFailed, onTestFinished } from 'vitest';
import { tmuxEngine } from '../../../reconciler/features/engines/index.ts';
import { listMachines } from '../../../reconciler/features/peers/seen.ts';
import { listAllTasks } from '../../../reconciler/features/peers/view.ts';
import type { MachineStatus } from '../../../schema/machine-status.ts';
import { type Member, openMachines } from '../../support/machines.ts';
import { quickly, until } from '../../support/sandbox.ts';

const LOGS = ['croft.log', 'backup/last-sync/result.json', 'backup/last-sync/wish'].map((name) => `.git/croft/${name}`);

export async function machines(options?: Parameters<typeof openMachines>[0]) {
  const fleet = await openMachines({ each: quickly(), ...options });
  onTestFinished(fleet.close);
  onTestFailed(() => {
    for (const box of fleet.all.filter((each) => logs.has(each))) console.error(`--- ${box.name}\n${logs.get(box)}`);
  });
  const logs = new Map<Member, string>();
  // Before the machines are removed.
  onTestFinished(() => {
    for (const box of fleet.all) logs.set(box, LOGS.filter(box.exists).map(box.read).join(''));
  });
  return fleet;
}

export async function taskOn(box: Member, name: string) {
  const croft = box.open();
  return (await listAllTasks(croft, tmuxEngine(croft))).find((task) => task.name === name);
}

/** Waits until this machine's copy of the file says so. */
export function reads(box: Member, name: string, ...texts: string[]) {
  return until(async () => {
    if (texts.every((text) => box.source(name).includes(text))) return true;
    throw new Error(
      `${box.name} lacks ${texts.join(', ')}: ${JSON.stringify(await taskOn(box, name))}\n${box.source(name)}`,
    );
  }, 120_000);
}

export function waitsOn(box: Member, name: string, reason: RegExp) {
  return expect.poll(async () => (await taskOn(box, name))?.reason ?? '').toMatch(reason);
}

export function sees(box: Member, state: MachineStatus['state'], name = 'server') {
  return expect.poll(() => listMachines(box.open()).find((each) => each.name === name)).toMatchObject({ state });
}
