import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { addProject } from '../../site/fixture.ts';
import { fetchLoggedIn } from '../../support/login.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

let cleanUp: () => Promise<void>;
let server: Awaited<ReturnType<Sandbox['up']>>;
const get = (path: string) => server.api('GET', `/api/projects/garden/files?path=${encodeURIComponent(path)}`);

afterAll(() => cleanUp());
beforeAll(async () => {
  const box = await sandbox({ init: false, onDone: (done) => (cleanUp = done) });
  box.root = join(box.dir, '.hidden', 'root');
  await box.croft('init');
  addProject(box, 'garden');
  for (const file of ['notes/a.md', 'notes/.draft', '.chats/secret.txt', '../outside.txt'])
    box.write(`garden/${file}`, 'text');
  box.write('garden/long.txt', 'x'.repeat(1_000_001));
  box.write('garden/windows.txt', Buffer.from('\uFEFFtext', 'utf16le'));
  box.write('garden/seeds.bin', Buffer.from([1, 0]));
  const links = {
    in: 'notes/a.md',
    out: '../outside.txt',
    up: '..',
    chats: '.chats',
    secret: '.chats/secret.txt',
    loop: 'loop',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, box.path(`garden/${name}`));
  await execa('mkfifo', [box.path('garden/pipe')]);
  server = await box.up();
});

it('lists folders first, without dot entries or links that it would refuse, in a root below a dot folder', async () => {
  const names = (await get('')).body.entries.map((entry) => entry.name);
  expect(names).toEqual(['notes', 'in', 'long.txt', 'project.yaml', 'seeds.bin', 'windows.txt']);
});

it.each(['notes/a.md', './notes//a.md', 'x/../notes/a.md', 'notes/.draft', 'in', 'windows.txt'])(
  'reads %s',
  async (path) => {
    expect(await get(path)).toMatchObject({ status: 200, body: { content: 'text' } });
  },
);

it.each([
  '.chats',
  '.chats/',
  '.chats/secret.txt',
  'notes/../.chats/secret.txt',
  '.nothing/here',
  '..',
  '../outside.txt',
  '/outside.txt',
  'out',
  'up/outside.txt',
  'chats',
  'chats/secret.txt',
  'secret',
])('refuses %s', async (path) => {
  expect(await get(path)).toMatchObject({ status: 403, body: { code: 'forbidden' } });
});

it.each([
  ['gone.md', 404],
  ['loop', 404],
  ['pipe', 400],
  ['a\0b', 400],
])('answers %j with %i', async (path, status) => {
  expect((await get(path)).status).toBe(status);
});

it('keeps the root’s .git out of reach', async () => {
  expect((await server.api('GET', '/api/root/files?path=.git/config')).status).toBe(403);
  expect((await fetchLoggedIn(`${server.url}/root/raw/.git/config`)).status).toBe(403);
});

it('cuts a long file and says so, and gives no content for a binary one', async () => {
  const { body } = await get('long.txt');
  expect([body.content.length, body.truncated]).toEqual([1_000_000, true]);
  expect((await get('seeds.bin')).body).toMatchObject({ kind: 'binary', content: null });
});
