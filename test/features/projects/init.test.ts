import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { findRoot } from '../../../reconciler/adapters/tree/root.ts';
import { sandbox } from '../../support/sandbox.ts';

it('makes a committed root, placed on this machine, and says that chats can hold secrets', async () => {
  const box = await sandbox({ init: false });
  expect(await box.croft('init')).toContain('private remote');
  expect(parse(box.read('croft.yaml'))).toEqual({ defaults: { host: 'here', backup: { chats: true } } });
  expect(JSON.parse(box.read('.schema/project.json')).properties).toHaveProperty('agents');
  expect(await box.git('status', '--porcelain')).toBe('');
  expect(await box.croft('init')).toContain('already a workspace');
});

it('adopts a Paddock data directory by adding only what is missing, and lists what will start', async () => {
  const box = await sandbox({ init: false });
  const file = [
    '# Paddock project metadata.',
    'schemaVersion: 1',
    'name: Hives',
    'slug: hives',
    'status: active',
    'domain: []',
    'visibility: public',
    'started: 2026-01-05',
    'updated: 2026-01-05',
    'summary: ""',
    'links: []',
    'pinned: []',
    'permissionMode: default',
    'managed: true',
    'triggers:',
    '  weekly:',
    '    trigger:',
    '      type: schedule',
    '      cron: 0 9 * * 1',
    '    run:',
    '      prompt: Look.',
    '    enabled: true',
    '',
  ].join('\n');
  box.write('hives/project.yaml', file);
  box.write('project.yaml', 'schemaVersion: 1\nname: Mine\nslug: ""\n');
  box.write('.gitignore', '/.chats/\r\nsecret');

  expect(await box.croft('init')).toContain('trigger hives/weekly');
  await box.croft('reconcile');
  expect(box.read('hives/project.yaml')).toBe(file);
  expect(box.read('.gitignore')).toBe('/.chats/\r\nsecret\r\n.chats/\r\n.work/\r\n');
  expect(parse(box.read('croft.yaml')).defaults.backup.chats).toBe(false);
  expect(await box.json('check')).toEqual({ problems: [] });
});

it('finds the root by flag, then variable, then ancestor, then home', async () => {
  const box = await sandbox();
  const { home, dir, root } = box;
  expect(findRoot('~/a', { HOME: home, CROFT_ROOT: '/b' }, root)).toBe(`${home}/a`);
  expect(findRoot(undefined, { HOME: home, CROFT_ROOT: '/b' }, root)).toBe('/b');
  expect(findRoot(undefined, { HOME: home }, box.path('bees/deep'))).toBe(root);
  expect(findRoot(undefined, { HOME: home }, dir)).toBe(`${home}/croft`);
  box.write(`${home}/croft/data-template/root/croft.yaml`, '');
  expect(findRoot(undefined, { HOME: home }, dir)).toBe(`${home}/croft-workspace`);
});

it("makes no new workspace of a clone that is empty because its remote's HEAD is another branch", async () => {
  const box = await sandbox({ init: false });
  const remote = `${box.dir}/remote.git`;
  await box.gitIn(box.dir, 'init', '--bare', '-b', 'master', remote);
  await box.gitIn(await box.repo('old'), 'push', remote, 'main');
  await box.gitIn(box.dir, 'clone', remote, box.root);
  expect(await box.run(['init'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('git checkout main') });
  expect(box.exists('croft.yaml')).toBe(false);
});
