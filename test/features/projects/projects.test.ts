import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { changeFile } from '../../../reconciler/adapters/tree/change-file.ts';
import { editProject } from '../../../reconciler/features/commits/edit-project.ts';
import { dayOf } from '../../../schema/dates.ts';
import { sandbox } from '../../support/sandbox.ts';

describe('create', () => {
  it('writes the eight core keys and nothing inherited, and commits', async () => {
    const box = await sandbox();
    await box.croft('new', 'Пасека: 2024');
    const today = dayOf(Date.now());
    expect(parse(box.read('paseka-2024/project.yaml'))).toEqual({
      name: 'Пасека: 2024',
      slug: 'paseka-2024',
      status: 'active',
      domain: [],
      visibility: 'private',
      started: today,
      updated: today,
      summary: '',
    });
    expect(box.read('paseka-2024/CLAUDE.md')).toContain('# Пасека: 2024');
    expect(await box.git('status', '--porcelain')).toBe('');
    expect(await box.json('check')).toEqual({ problems: [] });
  });

  it('gives one project and seven 409s for eight racing creates', async () => {
    const box = await sandbox();
    const { api } = await box.up();
    const answers = await Promise.all(Array.from({ length: 8 }, () => api('POST', '/api/projects', { name: 'Bees' })));
    expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([201, ...Array(7).fill(409)]);
    expect((await api('GET', '/api/projects')).body.projects).toMatchObject([{ slug: 'bees' }]);
  });

  it('refuses bad requests with the cause, and leaves nothing behind', async () => {
    const box = await sandbox();
    const { api } = await box.up();
    const before = readdirSync(box.root);
    for (const [request, error] of [
      [{}, /name is missing/],
      [{ name: '?!' }, /no letter or digit/],
      [{ name: 'Default' }, /reserved/],
      [{ name: 'a', slug: '../a' }, /not a slug/],
      [{ name: 'a\nb' }, /one line/],
      [{ name: 'a', repo: '--upload-pack=touch x' }, /not a git URL/],
      [{ name: 'a', repo: join(box.dir, 'nowhere') }, /does not exist/],
      [{ name: 'a', path: join(box.dir, 'nowhere') }, /not a directory/],
      [{ name: 'a', path: box.root }, /inside the workspace/],
    ] as const) {
      const { status, body } = await api('POST', '/api/projects', request);
      expect([status, body.error]).toEqual([400, expect.stringMatching(error)]);
    }
    expect(readdirSync(box.root)).toEqual(before);
  });
});

describe('edit', () => {
  it('archives a commented, oddly spaced CRLF file, changing status and updated and no other byte', async () => {
    const box = await sandbox();
    const file = (status: string, updated: string) =>
      `\uFEFF# mine\r\nname:    Bees  # buzz\r\n\r\nstatus :  ${status}\r\ncolour: [ a,b ]\r\nupdated: '${updated}'   \r\n# end`;
    box.write('bees/project.yaml', file('Active', '2020-01-01'));
    await box.croft('archive', 'bees');
    expect(box.read('bees/project.yaml')).toBe(file('archived', dayOf(Date.now())));
    await box.run(['unarchive'], { cwd: box.path('bees') });
    await box.croft('rename', 'bees', 'Wasps');
    expect(box.read('bees/project.yaml')).toBe(file('active', dayOf(Date.now())).replace('Bees', 'Wasps'));
  });

  it('keeps all of ten edits at once, beside edits from other processes', async () => {
    const box = await sandbox();
    await box.croft('new', 'bees');
    const names = Array.from({ length: 10 }, (_, n) => `a${n}`);
    await Promise.all([
      box.croft('archive', 'bees'),
      box.croft('rename', 'bees', 'Wasps'),
      ...names.map((name) =>
        editProject(box.open(), 'bees', [{ path: ['agents', name, 'run'], value: 'never' }], `Add ${name}`),
      ),
    ]);
    const saved = parse(box.read('bees/project.yaml'));
    expect([saved.status, saved.name, Object.keys(saved.agents).sort()]).toEqual(['archived', 'Wasps', names]);
  });

  it("applies itself to an editor's save that lands in the middle of it", async () => {
    const box = await sandbox();
    box.write('notes', 'one\n');
    await changeFile(box.open().stateDir, box.path('notes'), (text) => {
      if (text === 'one\n') writeFileSync(box.path('notes'), 'one\ntwo\n');
      return `${text}three\n`;
    });
    expect(box.read('notes')).toBe('one\ntwo\nthree\n');
  });

  it('leaves alone a file whose bytes it could not write back', async () => {
    const box = await sandbox();
    box.write('notes', Buffer.from('caf\xe9', 'latin1'));
    await expect(changeFile(box.open().stateDir, box.path('notes'), (text) => `${text}!`)).rejects.toThrow('not UTF-8');
  });

  it('leaves a broken file as it is, and says where it is broken', async () => {
    const box = await sandbox();
    box.write('bees/project.yaml', 'name: A\n\tstatus: idea\n');
    expect(await box.run(['archive', 'bees'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('bees/project.yaml:2:1'),
    });
    expect(box.read('bees/project.yaml')).toBe('name: A\n\tstatus: idea\n');
  });
});

describe('promote', () => {
  it('adds a checkout in place, keeps the notes, and goes one way only', async () => {
    const box = await sandbox();
    await box.croft('new', 'bees');
    const notes = box.read('bees/CLAUDE.md');
    const file = box.read('bees/project.yaml');
    expect((await box.run(['promote', 'bees', join(box.dir, 'nowhere')])).exitCode).toBe(1);
    expect(box.read('bees/project.yaml')).toBe(file);

    const repo = await box.repo('hive');
    await box.croft('promote', 'bees', repo);
    expect(box.read('bees/project.yaml')).toBe(`${file}repo: ${repo}\n`);
    expect([box.read('bees/CLAUDE.md'), box.read('bees/hive/README.md')]).toEqual([notes, '# hive\n']);
    expect(await box.git('status', '--porcelain')).toBe('');
    expect((await box.run(['promote', 'bees', repo])).stderr).toContain('already has a repo');
  });
});

describe('delete', () => {
  it('never touches a path directory', async () => {
    const box = await sandbox();
    const code = await box.repo('code');
    box.write(join(code, 'draft.txt'), 'unsaved');
    await box.croft('new', 'code', '--path', code);
    expect((await box.run(['delete', 'code'])).exitCode).toBe(2);
    await box.croft('delete', 'code', '--yes');
    expect([box.exists('code'), readdirSync(code).sort()]).toEqual([false, ['.git', 'README.md', 'draft.txt']]);
    expect(await box.git('status', '--porcelain')).toBe('');
  });

  it('refuses over uncommitted or unpushed work, unless forced', async () => {
    const box = await sandbox();
    await box.croft('new', 'bees', '--repo', await box.repo('hive'));
    const { api } = await box.up();
    const remove = (query: string) => api('DELETE', `/api/projects/bees${query}`);
    expect((await remove('')).status).toBe(400);

    box.write('bees/hive/draft.txt', 'unsaved');
    expect(await remove('?confirm=bees')).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('1 uncommitted file') },
    });
    await box.gitIn('bees/hive', 'add', '-A');
    await box.gitIn('bees/hive', 'commit', '-m', 'Draft');
    expect((await remove('?confirm=bees')).body.error).toContain('1 unpushed commit');
    expect(box.read('bees/hive/draft.txt')).toBe('unsaved');

    expect((await remove('?confirm=bees&force=1')).status).toBe(200);
    expect([box.exists('bees'), (await api('GET', '/api/projects/bees')).status]).toEqual([false, 404]);
    expect((await api('DELETE', '/api/root?confirm=')).status).toBe(400);
  });
});
