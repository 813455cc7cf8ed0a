import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { line, withBackup, workspace } from '../support/backup.ts';
import { httpRemote } from '../support/http-remote.ts';
import { sandbox, type Sandbox, until } from '../support/sandbox.ts';
import { sshRemote } from '../support/ssh-remote.ts';

const CHAT = 'garden/.chats/a.jsonl';

async function withBareRemote() {
  const box = await workspace();
  await box.git('init', '--bare', '-b', 'main', join(box.dir, 'remotes/data.git'));
  await box.repo('hive');
  return box;
}

it.each([
  ['ssh', sshRemote],
  ['http', httpRemote],
])('clones, backs up, restores and syncs over %s', async (_name, serve) => {
  const here = await withBareRemote();
  const remote = await serve(here);
  await remote.admit(here);
  await here.croft('new', 'bees', '--repo', remote.url('hive'));
  await here.git('remote', 'add', 'origin', remote.url('data.git'));
  here.say(CHAT, 'by backup');
  expect(await here.croft('backup')).toContain('Pushed to origin/main');
  here.say(CHAT, 'by push');
  await here.pass(() => Date.now() + 3_600_000);
  await here.git('push');

  const there = withBackup(await sandbox({ init: false, env: { CROFT_MACHINE: 'there' } }));
  await remote.admit(there);
  await there.cloneFrom(remote.url('data.git'));
  await there.croft('reconcile');
  expect(there.read(CHAT)).toBe(line('by backup') + line('by push'));
  expect(there.read('bees/hive/README.md')).toBe('# hive\n');

  there.write('garden/notes.md', 'Peas.\n');
  await there.commit();
  there.say(CHAT, 'by sync');
  await there.croft('sync');
  await here.croft('sync');
  expect(here.read('garden/notes.md')).toBe('Peas.\n');
  expect(here.read(CHAT)).toBe(there.read(CHAT));
});

describe('without working credentials', () => {
  type Setup = (box: Sandbox) => Promise<{ url: (name: string) => string }>;
  type Access = Parameters<Awaited<ReturnType<typeof sshRemote>>['admit']>[1];

  const overSsh =
    (access: Access, isDown = false): Setup =>
    async (box) => {
      const remote = await sshRemote(box);
      await remote.admit(box, access);
      if (isDown) remote.close();
      return remote;
    };
  const wrongPassword: Setup = async (box) => {
    const remote = await httpRemote(box);
    // Git's own helper forgets a password that was refused.
    await box.git('config', '--global', 'credential.helper', '!f() { echo username=me; echo password=wrong; }; f');
    return remote;
  };

  it.each<[string, Setup, RegExp, RegExp]>([
    ['a key that the host does not know', overSsh({ authorized: false }), /accepted no ssh key/, /ssh agent/],
    ['a key with a passphrase', overSsh({ passphrase: 'made-up' }), /accepted no ssh key/, /passphrase/],
    ['a host that is not known', overSsh({ hostKey: 'unknown' }), /host's key is not known/, /accept/],
    ['a host whose key has changed', overSsh({ hostKey: 'changed' }), /host's key has changed/, /known_hosts/],
    ['a host that is down', overSsh({}, true), /Connection refused/, /network/],
    ['no password', httpRemote, /wants a password/, /credential helper/],
    ['a wrong password', wrongPassword, /refused the password/, /expired/],
  ])('names the cause and asks nothing: %s', async (_name, setUp, cause, fix) => {
    const box = await withBareRemote();
    const remote = await setUp(box);
    await box.git('remote', 'add', 'origin', remote.url('data.git'));
    box.write('restored/project.yaml', `repo: ${remote.url('hive')}\n`);
    const askpass = join(box.dir, 'askpass');
    const asked = join(box.dir, 'asked');
    box.script(askpass, `touch ${asked}`);
    // With a day's patience, only a git that fails by itself lets the test end.
    const { api } = await box.up([], {
      CROFT_GIT_TIMEOUT: '86400',
      GIT_ASKPASS: askpass,
      SSH_ASKPASS: askpass,
      DISPLAY: ':scratch',
    });

    const error = expect.stringMatching(cause);
    const hint = expect.stringMatching(fix);
    const created = await api('POST', '/api/projects', { name: 'bees', repo: remote.url('hive') });
    expect(created).toMatchObject({ status: 400, body: { error, hint } });
    expect((await api('POST', '/api/sync')).body).toMatchObject({ error, hint });
    const backup = await box.run(['backup']);
    expect([backup.exitCode, backup.all]).toEqual([1, error]);
    await until(async () => cause.test(JSON.stringify((await api('GET', '/api/projects/restored')).body)));
    expect([box.exists(asked), box.exists('bees')]).toEqual([false, false]);
  });

  it('tells a login that may not push from a remote that cannot be reached or never answers', async () => {
    const box = await withBareRemote();
    const remote = await httpRemote(box);
    await remote.admit(box);
    await box.git('remote', 'add', 'origin', remote.url('data.git'));
    remote.rules.readOnly = true;
    expect((await box.run(['backup'])).all).toContain('does not allow this login');
    remote.rules.silent = true;
    expect((await box.run(['sync'], { env: { CROFT_GIT_TIMEOUT: '4' } })).all).toContain('gave no answer for 4 s');
    remote.close();
    expect((await box.run(['sync'])).all).toContain('Check the address, the network');
  });
});
