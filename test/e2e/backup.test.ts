import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { workspace } from '../support/backup.ts';
import { until } from '../support/sandbox.ts';

describe('croft backup', () => {
  it('commits everything, pushes it with the chats, and lists what is still unprotected', async () => {
    const box = await workspace();
    await box.croft('new', 'api', '--repo', await box.repo('widget'));
    box.write('diary/project.yaml', 'name: Diary\nbackup: { chats: false }\n');
    for (const slug of ['garden', 'diary']) box.say(`${slug}/.chats/a.jsonl`, 'one');
    await box.gitIn('api/widget', 'commit', '--allow-empty', '-m', 'Local');
    await box.git('init', 'garden/vendor');
    box.write('garden/film.mov', '');
    truncateSync(box.path('garden/film.mov'), 101 * 2 ** 20);

    const dry = await box.json('backup', '--dry-run');
    expect(dry.unprotected.map(({ kind }) => kind)).toEqual(
      expect.arrayContaining(['no-remote', 'uncommitted', 'chats-pending']),
    );
    expect((await box.subjects())[0]).toBe('Create api');
    expect(await box.run(['backup', '-m', 'Begin a diary'])).toMatchObject({ exitCode: 1 });

    const remote = await box.publish();
    const output = await box.croft('backup');
    expect(output.split('\n').filter((line) => !line.startsWith('    '))).toEqual([
      'Pushed to origin/main.',
      'A push would not save:',
      '  garden/film.mov: over 95 MiB',
      '  garden/vendor/: a repository of its own',
      '  the chats of diary: backup.chats is off',
      '  api/widget: 1 unpushed commit',
    ]);
    expect(await box.gitIn(remote, 'show', '--name-only', '--format=%s', 'main')).toBe(
      'Begin a diary\n\ndiary/project.yaml',
    );
    expect(await box.gitIn(remote, 'ls-tree', '-r', '--name-only', 'croft-chats/here')).toBe('garden/.chats/a.jsonl');
    expect(await box.croft('status')).toContain('api/widget: 1 unpushed commit');

    await box.git('checkout', '--detach');
    expect(await box.run(['backup'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('detached') });
  });

  it('gives an empty remote the branch before the chats, since a host makes the first its default', async () => {
    const box = await workspace();
    const remote = join(box.dir, 'empty.git');
    const received = join(box.dir, 'received');
    await box.git('init', '--bare', remote);
    box.script(join(remote, 'hooks/update'), `echo "$1" >> ${received}`);
    await box.git('remote', 'add', 'origin', remote);
    box.say('garden/.chats/a.jsonl', 'one');
    await box.croft('backup');
    expect(box.read(received)).toBe('refs/heads/main\nrefs/heads/croft-chats/here\n');
  });
});

it('a running Croft reports a chat that appears after its last report', async () => {
  const box = await workspace();
  box.write('garden/project.yaml', 'name: Garden\nbackup: { chats: false }\n');
  const { api } = await box.up();
  const kinds = async () => (await api('GET', '/api/backup')).body.unprotected.map(({ kind }) => kind);
  expect(await kinds()).not.toContain('chats-off');
  box.say('garden/.chats/a.jsonl', 'one');
  await until(async () => (await kinds()).includes('chats-off'));
});

it('git add -A stages no transcript, checkout or worktree, even on a branch from before Croft', async () => {
  const box = await workspace();
  await box.croft('new', 'api', '--repo', await box.repo('widget'));
  box.write('.git/info/exclude', '*.swp');
  await box.croft('reconcile');
  for (const chat of ['api/.chats/a.jsonl', '.chats/r.jsonl']) box.say(chat, 'one');
  await box.gitIn('api/widget', 'worktree', 'add', box.path('api/.work/echo'));
  await box.git('add', '-A');
  expect(await box.git('ls-files')).not.toMatch(/\.chats|\.work|widget/);

  await box.git('commit', '--allow-empty', '-m', 'All');
  await box.git('switch', '--orphan', 'old');
  await box.croft('reconcile');
  await box.git('add', '-A');
  expect(await box.git('ls-files')).not.toMatch(/\.chats|\.work|widget/);
  expect(box.read('.git/info/exclude')).toMatch(/^\*\.swp\n# croft/);
});

it("serves a project's changes and history, from its folder and its checkout, within limits", async () => {
  const box = await workspace();
  await box.croft('new', 'api', '--repo', await box.repo('widget'));
  box.write('api/CHANGELOG.md', 'Rewritten.\n');
  box.write('api/widget/long.txt', 'A line.\n'.repeat(50_000));
  box.write('api/widget/logo.png', Buffer.from([0, 1, 2]));
  box.write('api/widget/.private/token', 'hidden');
  const { api } = await box.up();

  const [metadata, checkout] = (await api('GET', '/api/projects/api/changes')).body.changes;
  expect(metadata.files).toMatchObject([{ path: 'CHANGELOG.md', kind: 'modified' }]);
  expect(metadata.files[0].diff.patch).toMatch(/^@@[^]*\+Rewritten\.\n$/);
  expect(checkout.files.map(({ path, diff }) => [path, diff?.binary, diff?.truncated])).toEqual([
    ['.private/token', undefined, undefined],
    ['logo.png', true, false],
    ['long.txt', false, true],
  ]);
  expect(checkout.files[2].diff.patch.length).toBeLessThanOrEqual(64 * 1024);
  expect((await api('GET', '/api/projects/api/history')).body.history).toMatchObject([
    { scope: 'metadata', commits: [{ subject: 'Create api', byCroft: true }] },
    { scope: 'checkout', commits: [{ subject: 'Begin', byCroft: false }] },
  ]);
  expect((await api('GET', '/api/root/history?skip=soon')).status).toBe(400);
  expect((await api('POST', '/api/sync')).body.error).toContain('no remote');
  await box.publish();
  expect((await api('POST', '/api/backup')).body).toMatchObject({ committed: true, pushedTo: 'origin/main' });
  expect((await api('GET', '/api/backup')).body.unpushed).toEqual({ commits: 0, chats: false });
});
