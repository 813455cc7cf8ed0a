import { expect, it } from 'vitest';
import { grantTrust } from '../../../reconciler/adapters/claude/trust.ts';
import { setPaused } from '../../../reconciler/features/machines/pause.ts';
import { initWorkspace } from '../../../reconciler/features/projects/init.ts';
import { admit, type Cause } from '../../../reconciler/features/runs/admit.ts';
import type { Hold } from '../../../schema/hold.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const CAUSES = {
  wake: { work: 'session' },
  always: { work: 'session', unattended: true },
  batch: { work: 'batch' },
  agentMessage: { work: 'turn', unattended: true, counts: true },
  run: { work: 'trigger' },
  schedule: { work: 'trigger', unattended: true, counts: true },
  sweep: { work: 'sweep' },
  dueSweep: { work: 'sweep', unattended: true, counts: true },
} satisfies Record<string, Cause>;

const STARTS = 'wake always batch run schedule sweep dueSweep';
const bees = (yaml: string) => (box: Sandbox) => box.write('bees/project.yaml', yaml);

it.each<[Hold['code'], (box: Sandbox) => unknown, string]>([
  ['broken', bees('permissionMode: acept'), STARTS],
  ['archived', bees('status: archived'), STARTS],
  ['paused', (box) => setPaused(box.open(), true), 'always agentMessage schedule dueSweep'],
  ['repository_busy', (box) => box.git('checkout', '--detach'), 'always schedule sweep dueSweep'],
  ['not_cloned', bees('repo: /nowhere/code.git'), 'wake always batch run schedule'],
  ['path_missing', bees('path: ~/nowhere'), 'wake always batch run schedule'],
  ['untrusted', (box) => box.write(box.open().claude().configFile, '{}'), 'batch run schedule'],
  ['untrusted', (box) => box.write(box.open().claude().configFile, '{'), 'batch run schedule'],
  ['ceiling', (box) => box.write('croft.yaml', 'maxUnattendedRuns: 0'), 'agentMessage schedule dueSweep'],
])('holds as %s exactly the causes that it should', async (code, spoil, held) => {
  const box = await sandbox({ init: false });
  const { croft: fresh } = await initWorkspace(box.root, box.env);
  box.write('bees/project.yaml', 'name: bees');
  await grantTrust(fresh.claude(), [box.root]);
  await spoil(box);

  const croft = box.open();
  const holds = [];
  for (const [name, cause] of Object.entries(CAUSES)) {
    const hold = await admit(croft, croft.tree.require('bees'), cause);
    if (hold) holds.push(`${name}: ${hold.code}`);
  }
  expect(holds).toEqual(held.split(' ').map((name) => `${name}: ${code}`));
});
