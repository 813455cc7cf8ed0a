import { chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { cliScript } from '../../reconciler/package.ts';
import { pair, sync, workspace } from '../support/backup.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { taskBox } from '../support/tasks.ts';

/** Root reads everything, unless it gives that right up. */
const BOUND = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];

async function croft(box: Sandbox, ...words: string[]) {
  const [command, ...args] = [...BOUND, process.execPath, cliScript, ...words];
  const env = { ...box.env, CROFT_ROOT: box.root };
  return (await execa(command, args, { env, extendEnv: false, reject: false, all: true })).all;
}

function lock(box: Sandbox, modes: Record<string, number>) {
  const unlock = () => Object.keys(modes).forEach((path) => chmodSync(box.path(path), 0o700));
  for (const [path, mode] of Object.entries(modes)) chmodSync(box.path(path), mode);
  onTestFinished(unlock);
  return unlock;
}

const pushed = (box: Sandbox) => box.git('ls-tree', '-r', '--name-only', 'origin/main');

it('does not call a workspace backed up while one of its folders cannot be read', async () => {
  const box = await workspace();
  await box.publish();
  box.write('garden/data/rows.csv', '1');
  const unlock = lock(box, { 'garden/data': 0 });
  const report = await croft(box, 'backup');
  expect(report).toContain('garden/data/: it cannot be read');
  expect(report).not.toContain('Everything is backed up');

  unlock();
  expect(await croft(box, 'backup')).toContain('Everything is backed up');
  expect(await pushed(box)).toContain('garden/data/rows.csv');
});

it('saves all that it can read, and names each file and folder that it cannot', async () => {
  const box = await workspace();
  await box.publish();
  const repo = await box.repo('api');
  box.write('api/project.yaml', `path: ${repo}\n`);
  box.write('garden/edited.md', 'one');
  await croft(box, 'backup');
  for (const file of ['garden/edited.md', 'garden/new.md', 'garden/listed/a.md', 'locked/a.md', `${repo}/data/a`])
    box.write(file, 'two');
  box.write('garden/notes.md', 'readable');
  lock(box, { 'garden/edited.md': 0, 'garden/new.md': 0, 'garden/listed': 0o400, locked: 0, [`${repo}/data`]: 0 });

  const report = await croft(box, 'backup');
  for (const path of ['garden/edited.md', 'garden/new.md', 'garden/listed/a.md', 'locked/'])
    expect(report).toContain(`${path}: it cannot be read`);
  expect(report).toContain(`${repo}: 1 unreadable folder`);
  expect(await pushed(box)).toContain('garden/notes.md');
});

it('answers for the other projects, whichever part of one cannot be read', async () => {
  const box = await workspace();
  box.write('bees/project.yaml', 'name: Bees\n');
  for (const key of ['bees', 'garden']) box.write(`${key}/tasks/dig.md`, 'Dig.\n');
  await croft(box, 'check');
  box.write('wasps/project.yaml', 'name: Wasps\n');
  box.write('ants/project.yaml', 'name: Ants\n');
  lock(box, { 'bees/tasks': 0, 'wasps/project.yaml': 0, ants: 0 });

  expect(await croft(box, 'tasks')).toContain('garden/dig');
  for (const report of [await croft(box, 'check'), await croft(box, 'status')]) {
    expect(report).toMatch(/bees\/tasks.*it cannot be read.*so no task is looked at/);
    expect(report).toMatch(/wasps\/project.yaml.*the file cannot be read/);
    expect(report).toMatch(/ants\/.*the folder cannot be read/);
  }
  expect(await croft(box, 'task', 'bees', 'Sow')).toContain('bees/tasks: it cannot be read');
});

it('changes no file in a sync that a read-only folder would cut short', async () => {
  const { here, there } = await pair();
  here.write('garden/beds/a.md', 'one');
  await here.commit();
  await sync(here, there);
  for (const file of ['garden/a.md', 'garden/beds/a.md', 'garden/beds/new/b.md', 'garden/z.md'])
    there.write(file, 'two');
  await there.commit();
  await sync(there);
  const unlock = lock(here, { 'garden/beds': 0o500 });
  expect(await croft(here, 'sync')).toContain('garden/beds cannot be written');
  expect(await here.status()).toBe('');

  unlock();
  await croft(here, 'sync');
  expect(here.read('garden/beds/new/b.md')).toBe('two');
});

it('offers no work for review that its commit lacks, and lands nothing by halves', async () => {
  const box = await taskBox({ files: { 'src/a': 'one' } });
  await croft(box, 'up', '--background');
  box.queue('shut', '@@run mkdir lib; touch lib/k; chmod 300 lib\n@@mend chmod 700 lib');
  box.queue(
    'nested',
    '@@run git init -q sub; touch sub/m top; echo two > src/a\n@@mend rm -rf sub; mkdir sub; touch sub/m',
  );
  const shut = await box.arrives('shut', 'review');
  const nested = await box.arrives('nested', 'review');
  expect(box.source('shut')).toContain('lib/ cannot be read');
  expect(await box.inRepo('ls-tree', '-r', '--name-only', shut.head!)).toBe('lib/k\nsrc/a');
  expect(await box.inRepo('ls-tree', '-r', '--name-only', nested.head!)).toBe('src/a\nsub/m\ntop');

  const unlock = lock(box, { [join(box.app, 'src')]: 0o500 });
  box.mark('nested', 'approved');
  await box.waits('nested', /src cannot be written/);
  expect(await box.inRepo('status', '--short')).toBe('');
  unlock();
  await box.arrives('nested', 'done');
  expect(box.read(join(box.app, 'src/a'))).toBe('two\n');

  lock(box, { 'app/CHANGELOG.md': 0 });
  expect(await croft(box, 'land', 'app/shut')).toMatch(/It has landed.*CHANGELOG[^]*app\/shut is done/);
});

it('warns of a chats folder that cannot be written', async () => {
  const box = await workspace();
  box.say('garden/.chats/a.jsonl', 'one');
  const unlock = lock(box, { 'garden/.chats': 0o500 });
  expect(await croft(box, 'status')).toMatch(/garden\/\.chats.*no turn is recorded/);
  unlock();
  expect(await croft(box, 'status')).not.toContain('no turn is recorded');
});

it('says that a linked folder is not backed up, and does not take its tasks for deleted while it is away', async () => {
  const box = await workspace();
  await box.publish();
  const away = join(box.dir, 'away');
  box.write(join(away, 'dig.md'), 'Dig.\n');
  symlinkSync(away, box.path('garden/tasks'));
  symlinkSync('notes.md', box.path('garden/README.md'));
  const report = await croft(box, 'backup');
  expect(report).toContain(`garden/tasks: a link to ${away}, outside the workspace`);
  expect(report).not.toMatch(/README|Everything is backed up/);

  rmSync(away, { recursive: true });
  expect(await croft(box, 'land', 'garden/dig')).toContain('it is a link to nothing, so no task is looked at');
});

it('commits no link that stands for chats, worktrees or a checkout', async () => {
  const box = await workspace();
  await box.publish();
  const repo = await box.repo('hive');
  box.write('garden/project.yaml', `repo: ${repo}\n`);
  for (const name of ['.chats', '.work', 'hive']) {
    mkdirSync(join(box.dir, name));
    symlinkSync(name === 'hive' ? repo : join(box.dir, name), box.path(`garden/${name}`));
  }
  await croft(box, 'backup');
  expect(await box.git('show', 'origin/main:garden/project.yaml')).toContain('repo:');
  expect(await pushed(box)).not.toMatch(/garden\/(\.chats|\.work|hive)/);
});
