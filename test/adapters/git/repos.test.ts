import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { cloneRepo } from '../../../reconciler/adapters/git/repos.ts';
import { chatsBranch } from '../../../reconciler/adapters/git/snapshots.ts';
import { unsavedWork } from '../../../reconciler/adapters/git/unsaved.ts';
import { sandbox } from '../../support/sandbox.ts';

it('fails at once where a clone needs a password, and shows no credential', async () => {
  const box = await sandbox({ init: false });
  const server = createServer((_request, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  const url = `http://s3cret@127.0.0.1:${(server.address() as AddressInfo).port}/widget.git`;
  const error = await cloneRepo(url, join(box.dir, 'clone'), { env: box.env }).catch((failure) => failure);
  expect(error).toMatchObject({ fault: 'auth', hint: expect.stringContaining('credential helper') });
  expect(error.message).not.toContain('s3cret');
});

it('counts what exists only in a checkout, even when started from a hook of another repository', async () => {
  const box = await sandbox({ init: false });
  const source = await box.repo('widget');
  const clone = join(box.dir, 'clone');
  const env = { ...box.env, GIT_DIR: join(source, '.git') };
  await cloneRepo(source, clone, { env });
  expect(await box.gitIn(clone, 'remote', 'get-url', 'origin')).toBe(source);
  expect(await unsavedWork(clone, env)).toEqual([]);

  await box.gitIn(clone, 'commit', '--allow-empty', '-m', 'Local');
  box.write(join(clone, 'README.md'), 'Stashed.\n');
  await box.gitIn(clone, 'stash');
  box.write(join(clone, 'new.md'), 'New.\n');
  expect(await unsavedWork(clone, env)).toEqual(['1 uncommitted file', '1 unpushed commit', '1 stash']);
});

it.each([
  ['pi.example.org', 'pi.example.org'],
  ["Ada's Mac", 'Ada-s-Mac'],
  ['../a.lock', '-.-a-lock'],
])('names the branch of machine %s validly', (name, branch) => {
  expect(chatsBranch(name)).toBe(`croft-chats/${branch}`);
});
