import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tmuxEngine } from '../../../reconciler/features/engines/index.ts';
import { listTasks } from '../../../reconciler/features/tasks/index.ts';
import { finish } from '../../faults/model/tasks/finish.ts';
import { MOVES } from '../../faults/model/tasks/moves.ts';
import { openTaskWorld, projectYaml, seedApp, type Settings } from '../../faults/model/tasks/world.ts';
import { machine, workspace } from '../../support/backup.ts';

const SETTINGS: Settings = { land: 'squash', push: true, hasSetup: false, rehearse: false, check: 0 };

/** Machines that share a workspace's remote, with none listed. */
async function sharing(count: number) {
  const first = await workspace();
  first.write('app/project.yaml', `host: any\n${projectYaml(SETTINGS)}`);
  await first.commit();
  const remote = await first.publish();
  const machines = count === 1 ? [first] : [first, await machine('there', remote)];
  const world = await openTaskWorld(machines, await seedApp(machines), { ...SETTINGS }, []);
  return { world, remote, a: world.boxes[0], b: world.boxes[1] };
}

it('starts a task while the remote of its only machine is away', async () => {
  const { world, remote, a } = await sharing(1);
  renameSync(remote, `${remote}-away`);
  await MOVES.queue(world, a, 0);
  await world.run(a, 0);
  expect(world.file(a, 't1')?.status).toBe('review');
  renameSync(`${remote}-away`, remote);
  await finish(world);
});

it.each([
  ['task', 'app/tasks/t1.md', 'app/tasks/t2.md', 'app'],
  ['project', 'app', 'web', 'web'],
])(
  'does not run a second time what another machine has claimed, after a rename of the %s',
  async (_what, from, to, key) => {
    const { world, a, b } = await sharing(2);
    await MOVES.queue(world, a, 0);
    await world.run(a, 0);
    await b.git('mv', from, to);
    await b.git('commit', '-m', 'Rename');
    await world.run(b, 0, 80, key);
    expect(await listTasks(b.open(), tmuxEngine(b.open()))).toMatchObject([
      { status: 'queued', reason: expect.stringContaining('it has been claimed by here, as app/t1') },
    ]);

    for (const box of [a, b]) await world.sync(box);
    await world.run(b, 0, 80, key);
    expect(await listTasks(b.open(), tmuxEngine(b.open()))).toMatchObject([{ status: 'review', machine: 'here' }]);
    expect([world.starts, b.engine.prompts]).toEqual([['t1'], []]);
  },
);

it('runs a task with the text of one that another machine has finished and a person has removed', async () => {
  const { world, a, b } = await sharing(2);
  await MOVES.queue(world, a, 0);
  await world.run(a, 0);
  await MOVES.approve(world, a, 0);
  await world.run(a, 0);
  for (const box of [a, b]) await world.sync(box);
  await b.git('rm', 'app/tasks/t1.md');
  await world.save(b, 'app/tasks/again.md', '---\nstatus: queued\n---\n# Do t1\n');
  await world.run(b, 0);
  expect(world.file(b, 'again')).toMatchObject({ status: 'review', machine: 'there' });
  expect(b.exists(join('app/.work/task-again', 't1-work1x'))).toBe(true);
});
