import { once } from 'node:events';
import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { openCroft } from '../../reconciler/croft.ts';
import { Loop } from '../../reconciler/loop/loop.ts';
import { watchDir, watchTree } from '../../reconciler/loop/watcher.ts';
import { sandbox, until } from '../support/sandbox.ts';

it('reports the arrival of a directory that it waits for, and nothing that is written beside it', async () => {
  const box = await sandbox({ init: false });
  box.write('state/first', '');
  const names: string[] = [];
  const beside: string[] = [];
  const watcher = watchDir(box.path('state/limits'), (name) => names.push(name));
  onTestFinished(() => watcher.close());
  watcher.on('raw', (_event, name) => beside.push(name));
  await once(watcher, 'ready');

  await until(() => {
    box.write('state/other', '');
    return beside.includes('other');
  });
  mkdirSync(box.path('state/limits'));
  await until(() => names.includes('limits'));
  expect(names).not.toContain('other');
});

it('follows a directory whose parent is missing too', async () => {
  const box = await sandbox();
  const file = box.path('../deep/down/wish');
  const seen = [];
  let rescans = 0;
  const loop = new Loop(box.open(), {
    project: [{ name: 'rescans', survey: async () => (rescans++, { steps: [] }) }],
    root: [
      {
        name: 'wishes',
        watch: () => [dirname(file)],
        survey: async () => (box.exists(file) && seen.push([box.read(file), rescans]), { steps: [] }),
      },
    ],
  });
  onTestFinished(() => loop.stop());
  loop.start();
  await until(() => rescans);
  for (const wish of ['one', 'two']) {
    box.write(file, wish);
    await until(() => seen.at(-1)?.[0] === wish);
  }
  expect(seen.at(-1)).toEqual(['two', 1]);
});

async function watchedTree(...files: string[]) {
  const box = await sandbox({ init: false });
  for (const file of ['last/project.yaml', ...files]) box.write(file, '');
  const keys: string[] = [];
  const watcher = watchTree(box.root, { onKey: (key) => keys.push(key), onStale: () => {} });
  onTestFinished(() => watcher.close());
  await once(watcher, 'ready');
  /** The keys that a save is reported under. Events come in order, so one in `last` shows that all are in. */
  const saving = async (file: string) => {
    keys.length = 0;
    box.write(file, 'text');
    appendFileSync(box.path('last/project.yaml'), '#');
    await until(() => keys.includes('last'));
    return [...new Set(keys)].filter((key) => key !== 'last').sort();
  };
  return { box, watcher, saving };
}

it.each(['wasps/project.yaml', 'wasps/tasks/a.md', 'wasps/.chats/a.jsonl'])(
  'reports %s in a folder that is new, that was made again, and that was moved',
  async (file) => {
    const { box, saving } = await watchedTree();
    expect(await saving(file)).toEqual(['', 'wasps']);
    await expect.poll(() => saving(file)).toEqual(['wasps']);
    rmSync(box.path('wasps'), { recursive: true });
    box.write(file, '');
    await expect.poll(() => saving(file)).toEqual(['wasps']);
    renameSync(box.path('wasps'), box.path('ants'));
    await expect.poll(() => saving(file.replace('wasps', 'ants'))).toEqual(['ants']);
  },
);

it("reports the root's own tasks and chats, and never enters a checkout, a worktree, .git or a link", async () => {
  const files = [
    'tasks/a.md',
    '.chats/a.jsonl',
    'bees/app/a.ts',
    'bees/.work/sky/a.ts',
    '.git/index',
    '../outside/a.md',
  ];
  const { box, watcher, saving } = await watchedTree(...files);
  symlinkSync(box.path('../outside'), box.path('linked'));
  box.write('wasps/app/tasks/a.md', '');
  await until(() => watcher.getWatched()[box.path('wasps')]);

  const reported = [];
  for (const file of [...files, 'wasps/app/tasks/a.md']) reported.push(await saving(file));
  expect(reported).toEqual([['', 'tasks'], [''], [], [], [], [], []]);
  const entered = Object.keys(watcher.getWatched()).filter((dir) => dir.startsWith(`${box.root}/`));
  expect(entered.sort()).toEqual(['.chats', 'bees', 'last', 'tasks', 'wasps'].map(box.path));
});

it('sees every save in a folder that is removed and made again at any pace, with no periodic rescan', async () => {
  const box = await sandbox({ init: false });
  box.write('.git/croft/machine', 'here');
  box.write('bees/project.yaml', '');
  const file = 'bees/tasks/a.md';
  let seen: string | undefined;
  const survey = async (_croft: unknown, { key }: { key: string }) => {
    if (key === 'bees') seen = box.exists(file) ? box.read(file) : 'nothing';
    return { steps: [] };
  };
  const croft = openCroft({ root: box.root, env: box.env, timings: { gatherMs: 10, rescanMs: 3_600_000 } });
  const loop = new Loop(croft, { project: [{ name: 'saves', survey }], root: [] });
  onTestFinished(() => loop.stop());
  loop.start();
  await until(() => seen);
  for (let turns = 0; turns < 8; turns++) {
    rmSync(box.path('bees'), { recursive: true });
    // Each turn of the event loop lets chokidar get one step further with the removal.
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    box.write('bees/project.yaml', '');
    for (const text of [`made after ${turns}`, `saved after ${turns}`]) {
      box.write(file, text);
      await until(() => seen === text);
    }
  }
});
