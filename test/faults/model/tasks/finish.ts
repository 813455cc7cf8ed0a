/** The end of each history. The agents behave from here on, and the person clears every obstacle. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { keepHere } from '../../../../reconciler/features/handover/pack.ts';
import { asksForRevert } from '../../../../schema/task.ts';
import { breakersIn } from './agent.ts';
import { auditWork } from './invariants.ts';
import { catchUp, mark, MAX_TASKS, MOVES, publish, read, reconnect } from './moves.ts';
import { appOf, type Box, fileOf, type TaskWorld } from './world.ts';

async function clearTheWay(world: TaskWorld, box: Box, reason: string) {
  await catchUp(world, box);
  const breakers = breakersIn(appOf(box));
  if (!reason.includes('main') || !reason.includes('the check') || breakers.length === 0) return;
  await world.inApp(box, 'rm', ...breakers);
  await world.inApp(box, 'commit', '-m', 'Mend the base');
  await publish(world, box);
}

async function attend(world: TaskWorld, box: Box, task: string) {
  const file = world.file(box, task);
  const { wait } = world.record(box, task) ?? {};
  if (wait) await clearTheWay(world, box, wait.reason);
  if (!file || (file.machine ?? box.name) !== box.name || file.status === 'done' || file.status === 'dropped') return;
  if (file.after.some((parent) => world.file(box, parent)?.status === 'dropped') && file.status !== 'reverted') {
    world.excused.add(task);
    return mark(world, box, task, 'dropped');
  }
  if (file.status === 'review' && (await read(world, box, task))) await mark(world, box, task, 'approved');
  if (file.status === 'failed' || (file.status === 'reverted' && !asksForRevert(file)))
    await mark(world, box, task, 'queued');
}

export async function finish(world: TaskWorld) {
  const { boxes } = world;
  world.habits.length = 0;
  for (const box of boxes) {
    await reconnect(world, box);
    rmSync(join(box.home, 'meanwhile'), { force: true });
    if (world.settings.push) await world.inApp(box, 'fetch');
    for (const task of world.tasks)
      if (world.record(box, task)?.moving) await keepHere(world.open(box), box.engine, { key: 'app', task });
  }
  const tasks = [...world.tasks, ...(boxes.some((box) => box.exists(fileOf('plan'))) ? ['plan'] : [])];
  const isOver = (box: Box, task: string) => ['done', 'dropped'].includes(world.file(box, task)?.status ?? '');
  const areOver = () => boxes.every((box) => tasks.every((task) => isOver(box, task)));
  for (let round = 0; round < 6 * MAX_TASKS && (round === 0 || !areOver()); round++)
    for (const box of boxes) {
      await world.sync(box);
      await world.run(box, round);
      if (world.file(box, 'plan')?.machine === box.name) await MOVES.plan(world, box);
      for (const task of world.tasks) await attend(world, box, task);
      await world.run(box, round);
      await world.sync(box);
    }
  for (const box of boxes) await world.run(box, 0);
  const files = () => boxes.flatMap((box) => tasks.map(fileOf).filter(box.exists).map(box.read)).join('\n');
  expect(areOver(), files()).toBe(true);

  const twice = world.starts.filter((name, at) => world.starts.indexOf(name) !== at && !world.excused.has(name));
  expect(twice, 'a task has started twice').toEqual([]);
  for (const box of boxes.filter((each) => each.exists(join(each.home, 'edits'))))
    for (const word of box.read(join(box.home, 'edits')).trim().split('\n'))
      world.work.set(word, { task: '', isByPerson: true });
  await auditWork(world);
}
