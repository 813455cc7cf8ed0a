import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sandbox, until } from '../../support/sandbox.ts';

it('says what it would do, does it once, and then has nothing to do', async () => {
  const box = await sandbox();
  const repo = await box.repo('hive');
  box.write('bees/project.yaml', `repo: ${repo}\n`);
  box.write('bees/.gitignore', '*.log');
  expect(await box.croft('plan')).toContain(`Clone ${repo} into bees/hive/`);
  expect(box.exists('bees/hive')).toBe(false);

  await box.croft('reconcile');
  expect(box.read('bees/hive/README.md')).toBe('# hive\n');
  expect(box.read('bees/.gitignore')).toBe('*.log\n/hive/\n/.chats/\n/.work/\n');
  expect((await box.json('reconcile')).steps).toEqual([]);
  expect((await box.json('plan')).steps).toEqual([]);
});

it('alters nothing when `repo` is changed or removed after the clone', async () => {
  const box = await sandbox();
  const hive = await box.repo('hive');
  const other = await box.repo('other');
  await box.croft('new', 'bees', '--repo', hive);
  for (const [text, word] of [
    [`repo: ${other}`, 'changed'],
    ['name: Bees', 'removed'],
  ]) {
    box.write('bees/project.yaml', text);
    const { problems } = await box.json('reconcile');
    expect(problems).toMatchObject([
      { message: `repo was ${word} after hive/ was cloned`, hint: expect.stringContaining(hive) },
    ]);
    expect([box.exists('bees/hive/README.md'), box.exists('bees/other')]).toEqual([true, false]);
  }
});

it('adopts a checkout that is there, and never replaces a folder in its way', async () => {
  const box = await sandbox();
  const hive = await box.repo('hive');
  for (const key of ['a', 'b']) box.write(`${key}/project.yaml`, `repo: ${hive}`);
  box.write('c/project.yaml', 'path: ~/away');
  await box.gitIn('a', 'clone', hive);
  box.write('b/hive/mine.txt', 'mine');
  const { steps, problems } = await box.json('reconcile');
  expect(steps).toContainEqual(expect.stringContaining('Adopt a/hive/'));
  expect(problems.map(({ message }) => message).sort()).toEqual([
    expect.stringContaining('b/hive is in the way'),
    '~/away is not on this machine',
  ]);
  expect(box.read('b/hive/mine.txt')).toBe('mine');
});

it('keeps an unreachable repo to its own project, and clones it once it can be reached', async () => {
  const box = await sandbox();
  box.write('late/project.yaml', `repo: ${join(box.dir, 'remotes/late')}`);
  box.write('fine/project.yaml', `repo: ${await box.repo('fine')}`);
  const { api } = await box.up();
  const errors = async () =>
    (await api('GET', '/api/projects/late')).body.project.problems.filter(({ severity }) => severity === 'error');
  await expect.poll(errors).toMatchObject([{ message: expect.stringMatching(/could not clone .* does not exist/) }]);
  await until(() => box.exists('fine/fine/README.md'));

  renameSync(await box.repo('ready'), join(box.dir, 'remotes/late'));
  await until(() => box.exists('late/late/README.md'));
  await expect.poll(errors).toEqual([]);
});

it('follows mv, git mv and a copy, and brings back a checkout that was removed', async () => {
  const box = await sandbox({ settings: 'autoCommit: false' });
  await box.croft('new', 'a', '--repo', await box.repo('hive'));
  box.write('a/hive/draft.txt', 'unsaved');
  await box.git('add', '-A');
  const { api } = await box.up();
  const listed = async () => (await api('GET', '/api/projects')).body.projects.map(({ slug, held }) => held ?? slug);

  await box.git('mv', 'a', 'b');
  await expect.poll(listed).toEqual(['b']);
  renameSync(box.path('b'), box.path('c'));
  cpSync(box.path('c'), box.path('d'), { recursive: true });
  await expect.poll(listed).toEqual(['c', 'd']);
  expect([box.read('c/hive/draft.txt'), box.read('d/hive/draft.txt')]).toEqual(['unsaved', 'unsaved']);

  rmSync(box.path('d/hive'), { recursive: true });
  await until(() => box.exists('d/hive/README.md'));
});
