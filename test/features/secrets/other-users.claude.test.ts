import { chmodSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { sandbox, until } from '../../support/sandbox.ts';
import { taskBox } from '../../support/tasks.ts';

const NOBODY = { uid: 65_534, gid: 65_534 };

it('closes an existing workspace at the next command, and again whenever it is opened', async () => {
  const box = await sandbox();
  const folders = ['.', '.git', '.git/croft'].map(box.path);
  const modes = () => folders.map((folder) => statSync(folder).mode & 0o777);
  const reopen = () => folders.forEach((folder) => chmodSync(folder, 0o755));
  expect(modes()).toEqual([0o700, 0o700, 0o700]);
  reopen();
  await box.up([], { CROFT_TIMINGS: 'rescanMs=300' });
  expect(modes()).toEqual([0o700, 0o700, 0o700]);
  reopen();
  await expect.poll(modes).toEqual([0o700, 0o700, 0o700]);
});

// Only root can become another user.
it.runIf(process.getuid?.() === 0)('lets another user of the machine read nothing and do nothing', async () => {
  const box = await taskBox();
  chmodSync(box.dir, 0o755);
  box.write('app/CLAUDE.md', 'A priv4te note');
  box.queue('fix', 'A priv4te wish @@hold');
  const { url, output } = await box.up();
  await until(() => box.starts('fix') === 1);
  const stranger = async (script: string) => {
    const options = { ...NOBODY, cwd: '/', env: { PATH: box.env.PATH }, extendEnv: false, reject: false };
    return (await execa('sh', ['-c', script], options)).stdout;
  };

  box.write('../control', 'priv4te');
  expect(await stranger(`grep -rl priv4te ${box.dir}`)).toBe(box.path('../control'));
  const { pid } = await box.session('app-task_fix');
  const seen = await stranger(`cat /proc/${pid}/cmdline /proc/${pid}/environ`);
  expect([seen.includes('--settings'), seen.includes('priv4te')]).toEqual([true, false]);

  const status = (flags: string) => stranger(`curl -s -o /dev/null -w '%{http_code} ' ${flags}`);
  const reads = ['projects', 'projects/app/tasks/fix', 'projects/app/chats', 'sessions', 'status'];
  const writes = ['projects', 'projects/app/trust', 'messages/send', 'projects/app/webhooks/a', 'backup'];
  for (const path of reads) expect(await status(`${url}/api/${path}`), path).toBe('401 ');
  for (const path of writes) expect(await status(`-d {} ${url}/api/${path}`), path).toBe('401 ');
  expect(await status(`-X DELETE ${url}/api/projects/app?confirm=app`)).toBe('401 ');
  expect(await status(`-d name=x ${url}/new/`)).toBe('401 ');
  for (const page of ['/', '/p/app/tasks/fix/', '/p/app/raw/CLAUDE.md', '/search/?q=wish', '/projects.json'])
    expect(await stranger(`curl -sL '${url}${page}'`), page).toContain('<h1>Log in to Croft</h1>');

  // The link may be seen in a log, or as the browser's argument. It does not work for them, and they cannot spend it.
  const [link] = /http\S+code=\S+/.exec(output())!;
  expect(await status(`'${link}'`)).toBe('401 ');
  expect((await fetch(link, { redirect: 'manual' })).status).toBe(303);
});
