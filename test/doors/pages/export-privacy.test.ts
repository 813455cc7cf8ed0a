import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { filesWith } from '../../support/files.ts';
import { sandbox } from '../../support/sandbox.ts';

async function withPublicPath(folder: string) {
  const box = await sandbox();
  const mono = await box.repo('mono', { '.gitignore': 'hush.json\nbuilt/\n/docs/inner/anchored.md\nCHANGELOG.md\n' });
  const dir = join(mono, folder);
  const out = join(box.dir, 'out');
  box.write(join(dir, 'guide.md'), 'Welcome. [A](own.md) [B](built/page.md) [C](alias.md)');
  box.write('docs/project.yaml', `path: ${dir}\nmanaged: true\nvisibility: public\n`);
  return { box, mono, dir, out };
}

it.each([
  ['a subfolder of a repository', 'docs', false],
  ['a repository inside another', 'docs/inner', true],
])('leaves out what any repository ignores, where the path is %s', async (_name, folder, isNested) => {
  const { box, dir, out } = await withPublicPath(folder);
  if (isNested) await box.gitIn(dir, 'init');
  box.write(join(dir, '.gitignore'), 'own.md\n');
  const hidden = ['hush.json', ':odd/hush.json', 'built/page.md', 'own.md', 'CHANGELOG.md', 'CLAUDE.local.md', '.env'];
  for (const file of [...hidden, 'a/CLAUDE.local.md', ...(isNested ? ['anchored.md'] : [])])
    box.write(join(dir, file), '## 2026-01-01\n\n- hush\n');
  symlinkSync('hush.json', join(dir, 'alias.md'));
  symlinkSync('.env', join(dir, 'OVERVIEW.md'));
  for (const flags of [['--public'], []]) {
    await box.croft('build', '--out', out, ...flags);
    expect(filesWith(out, /Welcome/)).toContain('assets/search-index.js');
    expect(filesWith(out, /hush/)).toEqual([]);
  }
});

it('shows a diff only for a file that it holds', async () => {
  const box = await sandbox();
  const out = join(box.dir, 'out');
  await box.croft('new', 'bees', '--repo', await box.repo('hive', { 'main.c': 'hush\n' }));
  box.write('bees/.npmrc', 'hush\n');
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add settings');
  rmSync(box.path('bees/.npmrc'));
  for (const file of [
    '.env',
    'bees/.env',
    'bees/CLAUDE.local.md',
    'bees/hive/.env',
    'bees/hive/new.c',
    'bees/hive/main.c',
  ])
    box.write(file, 'hush, changed\n');
  box.write('bees/plan.md', 'Requeen\n');
  await box.croft('build', '--out', out);
  expect(filesWith(out, /hush/)).toEqual([]);
  expect(filesWith(out, /Requeen/)).toEqual(
    expect.arrayContaining(['p/bees/changes/index.html', 'root/changes/index.html']),
  );
});

it('leaves out a project whose folder is ignored, and says so', async () => {
  const box = await sandbox();
  const out = join(box.dir, 'out');
  box.write('.gitignore', '/hush/\n');
  box.write('hush/project.yaml', 'name: hush\n');
  expect((await box.run(['build', '--out', out])).stderr).toContain(`Left out: ${box.path('hush')}, which`);
  expect(filesWith(out, /hush/)).toEqual([]);

  await box.gitIn(box.dir, 'init');
  box.write(join(box.dir, '.gitignore'), '*\n');
  expect((await box.run(['build', '--out', out])).stderr).toContain('ignores the whole workspace');
});

it('exports nothing where git cannot say what is ignored', async () => {
  const { box, mono, dir, out } = await withPublicPath('docs');
  const refusal = { exitCode: 1, stderr: expect.stringContaining(`Git cannot say what ${mono} ignores`) };
  // Git does not read a .gitignore that is a link.
  symlinkSync('../.gitignore', join(dir, '.gitignore'));
  expect(await box.run(['build', '--out', out])).toMatchObject(refusal);
  rmSync(join(dir, '.gitignore'));
  box.write(join(mono, '.git/config'), '[broken');
  expect(await box.run(['build', '--out', out])).toMatchObject(refusal);
  expect(box.exists(out)).toBe(false);
});
