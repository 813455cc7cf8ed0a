import { linkSync, statSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { Loop, shareOf } from '../../reconciler/loop/loop.ts';
import { hasChangedSince } from '../../reconciler/loop/missed.ts';
import { ROOT_KEY } from '../../schema/names.ts';
import { sandbox, until } from '../support/sandbox.ts';

it.each([
  [99, 1],
  [150, 2],
  [1000, 10],
  [10_000, 10],
])('rescans each of %i projects once in %i turns, and the root in each', (count, turns) => {
  const keys = Array.from({ length: count }, (_, n) => `project-${n}`);
  const seen = Array.from({ length: turns }, (_, turn) => shareOf([ROOT_KEY, ...keys], 7 + turn)).flat();
  expect(seen.sort()).toEqual([...Array<string>(turns).fill(ROOT_KEY), ...keys].sort());
});

it('sees an edit that makes no event long before the next rescan', async () => {
  const box = await sandbox();
  box.write('../linked.yaml', 'name: Before\n');
  box.write('bees/OVERVIEW.md', '');
  linkSync(box.path('../linked.yaml'), box.path('bees/project.yaml'));
  const names: string[] = [];
  const croft = box.open(undefined, { rescanMs: 3_600_000, missedMs: 100 });
  const loop = new Loop(croft, {
    project: [{ name: 'names', survey: async (_, { name }) => (names.push(name), { steps: [] }) }],
    root: [],
  });
  onTestFinished(() => loop.stop());
  loop.start();
  await until(() => croft.tree.isWatched);
  // A write through another name of the file tells the watcher of its folder nothing.
  writeFileSync(box.path('../linked.yaml'), 'name: After\n');
  await until(() => names.includes('After'));
});

it('takes only a project with a newer file for changed', async () => {
  const box = await sandbox({ init: false });
  for (const file of ['bees/project.yaml', 'bees/tasks/a.md', 'shed/project.yaml']) box.write(file, '');
  const since = statSync(box.path('shed/project.yaml')).ctimeMs + 20;
  await until(
    () => (writeFileSync(box.path('bees/tasks/a.md'), 'edited'), statSync(box.path('bees/tasks/a.md')).ctimeMs > since),
  );
  expect(['bees', 'shed', 'gone'].map((slug) => hasChangedSince(box.path(slug), since))).toEqual([true, false, true]);
});
