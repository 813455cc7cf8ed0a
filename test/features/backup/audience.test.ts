import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it, onTestFinished } from 'vitest';
import { askAsStranger } from '../../../reconciler/adapters/git/anonymous.ts';
import { workspace } from '../../support/backup.ts';
import { filesWith } from '../../support/files.ts';
import { httpRemote, PASSWORD, USER } from '../../support/http-remote.ts';

const CHAT = 'garden/.chats/one.jsonl';

async function withRemote() {
  const box = await workspace();
  const remote = await httpRemote(box);
  const bare = join(box.dir, 'remotes/notes.git');
  await box.git('init', '--bare', '-b', 'main', bare);
  await remote.admit(box);
  box.write(join(box.home, '.netrc'), `machine 127.0.0.1 login ${USER} password ${PASSWORD}\n`);
  box.say(CHAT, 'first');
  const branches = async () => (await box.gitIn(bare, 'branch', '--format=%(refname:short)')).split('\n');
  return { box, remote, bare, branches };
}

it('pushes no chats to a public remote, by git push, sync or backup, until the person insists', async () => {
  const { box, remote, branches } = await withRemote();
  remote.rules.isPublic = true;
  await box.git('remote', 'add', 'origin', remote.url('notes.git'));
  await box.git('push', '-u', 'origin', 'main');
  expect(await box.pass()).toEqual(['anyone can read origin, so chats are not pushed there']);
  await box.git('push');
  expect((await box.run(['sync'])).stderr).toContain('anyone can read origin');
  const said = await box.croft('backup');
  expect(said).toMatch(/anyone can read origin[^]*--public-chats/);
  expect(said).not.toMatch(/Everything is backed up|Not yet pushed/);
  expect(await branches()).toEqual(['main']);

  await box.croft('backup', '--public-chats');
  expect(await branches()).toEqual(['croft-chats/here', 'main']);
  expect(await box.git('config', '--list')).not.toContain('refs/croft/chats');
});

it('stops when a private remote turns public, stays so while it is silent, and goes on when it is private', async () => {
  const { box, remote, bare } = await withRemote();
  const pushed = () => box.gitIn(bare, 'show', `croft-chats/here:${CHAT}`);
  await box.git('remote', 'add', 'origin', remote.url('notes.git', `${USER}:${PASSWORD}`));
  expect(await box.croft('backup')).toContain('Everything is backed up');

  remote.rules.isPublic = true;
  box.say(CHAT, 'second');
  expect(await box.croft('backup')).toContain('which has your chats so far');
  await box.git('push');
  remote.rules.silent = true;
  await box.run(['backup'], { env: { CROFT_GIT_TIMEOUT: '1' } });
  remote.rules.silent = false;
  await box.git('push');
  expect(await pushed()).not.toContain('second');

  remote.rules.isPublic = false;
  expect(await box.croft('backup')).toContain('Everything is backed up');
  expect(await pushed()).toContain('second');
});

it('refuses a plain push just after the remote is given a public URL, and then takes the chats out of it', async () => {
  const { box, remote, branches } = await withRemote();
  await box.publish();
  await box.pass();
  expect(await box.git('config', '--list')).toContain('refs/croft/chats');
  remote.rules.isPublic = true;
  await box.git('remote', 'set-url', '--push', 'origin', remote.url('notes.git'));
  await expect(box.git('push')).rejects.toThrow('anyone can read the remote');
  await box.pass();
  await box.git('push');
  expect(await branches()).toEqual(['main']);
});

it("lets a plain push carry chats and LFS files to a private remote, and leaves the person's own hook alone", async () => {
  const { box, remote, branches } = await withRemote();
  const first = await box.publish();
  await box.pass();
  await box.git('lfs', 'install', '--skip-repo');
  await box.git('lfs', 'track', '*.bin');
  box.write('garden/map.bin', 'large');
  await box.commit();
  await box.git('push');
  expect(filesWith(join(first, 'lfs'), /large/)).toHaveLength(1);

  await box.git('config', 'lfs.url', `file://${first}`);
  await box.git('remote', 'set-url', 'origin', remote.url('notes.git'));
  await box.git('push');
  expect(await branches()).toEqual(['croft-chats/here', 'main']);

  box.script('.git/hooks/pre-push', 'echo mine');
  await box.pass();
  expect(box.read('.git/hooks/pre-push')).toBe('#!/bin/sh\necho mine\n');
});

it('asks the host and path of an ssh URL over https', async () => {
  const { box, remote } = await withRemote();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(box.dir, name));
  const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
  await execa('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-keyout', key, '-out', cert, ...subject]);
  const secure = createSecureServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    (...call) => void remote.serve(...call),
  );
  // Only root may listen on port 443, so a proxy hands the connection over.
  const asked: string[] = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.push(url!);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  await box.git('config', 'http.proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  await box.git('config', 'http.sslCAInfo', cert);
  await box.git('remote', 'add', 'origin', '.');

  for (const url of ['git@localhost:notes.git', 'ssh://git@localhost:2222/notes.git']) {
    await box.git('remote', 'set-url', 'origin', url);
    for (const isPublic of [true, false]) {
      remote.rules.isPublic = isPublic;
      expect(await askAsStranger(box.open(), 'origin'), url).toBe(isPublic ? 'open' : 'closed');
    }
  }
  expect(new Set(asked)).toEqual(new Set(['localhost:443']));
});
