import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { planEverything } from '../../../reconciler/doors/controllers.ts';
import { machinesAtWork } from '../../../reconciler/features/peers/view.ts';
import { readTaskRecord } from '../../../reconciler/features/tasks/record.ts';
import { until } from '../../support/sandbox.ts';
import { workOnTask } from '../../support/task-model.ts';
import { machines, reads, sees, taskOn, waitsOn } from './support.ts';
import { appendRecords, turn } from '../../support/transcript.ts';

it('starts a pushed task on the server, and has it answered, read and landed from the laptop', async () => {
  const { laptop, server, sshds, origin } = await machines({ yaml: 'host: server\npermissionMode: default' });
  await Promise.all([server.up([], { CROFT_TOKEN: 'only-the-server-knows' }), laptop.up()]);
  await sees(laptop, 'up');
  laptop.queue('greet', '@@run echo hello > greeting.txt');
  await laptop.publish();

  await expect.poll(() => laptop.croft('status')).toMatch(/app\/greet +server +waiting/);
  expect(await laptop.croft('next')).toContain('app/greet on server is waiting');
  expect(await laptop.json('answer')).toMatchObject({ requests: [{ machine: 'server', tool: 'Bash' }] });
  expect((await laptop.run(['answer', '--allow'], { env: { CROFT_RUN: 'session' } })).all).toContain('Only a person');
  expect(await laptop.croft('answer', 'app/greet', '--allow')).toContain('Allowed: ');
  await reads(laptop, 'greet', 'status: review', 'machine: server', 'Its branch is on origin.');
  expect(await laptop.croft('diff', 'app/greet')).toContain('+hello');
  expect(await laptop.croft('diff', 'app/greet', '--here')).toContain('+hello');
  expect((await laptop.run(['land', 'app/greet'], { env: { CROFT_RUN: 'session' } })).all).toContain('Only a person');

  expect(await laptop.croft('land', 'app/greet')).toContain('Landed on main');
  await reads(laptop, 'greet', 'status: done');
  const { chat } = (await taskOn(laptop, 'greet'))!;
  await until(() => laptop.read(`app/.chats/${chat}.jsonl`).includes('I have **done** it.'));
  expect([laptop.starts('greet'), server.starts('greet'), sshds.server.connections()]).toEqual([0, 1, 1]);

  // Nobody has pushed main, and the next task has what landed all the same.
  laptop.queue('next', 'Look.', 'after: greet\nhost: laptop');
  await reads(laptop, 'next', 'status: review');
  expect(laptop.read('app/.work/task-next/greeting.txt')).toBe('hello\n');
  expect(await laptop.gitIn(origin, 'branch', '--list', '--format=%(refname:short)', 'croft/*/greet')).toBe(
    'croft/landed/greet',
  );
  expect(await laptop.gitIn(origin, 'log', '--format=%s', 'main')).toBe('Begin');
});

it('passes a saved task file on to its machine with no git command, and keeps a draft at home', async () => {
  const { laptop, server } = await machines({ yaml: 'host: server' });
  await Promise.all([server.up(), laptop.up()]);
  laptop.write('app/tasks/draft.md', 'Not yet.');
  laptop.queue('astray', 'Look.', 'host: sever');
  laptop.queue('greet', '@@run touch greeting');
  laptop.queue('slow', '@@hold');
  await reads(laptop, 'greet', 'status: review');
  await waitsOn(laptop, 'astray', /not a listed machine. Did you mean "server"/);

  laptop.mark('greet', 'approved');
  await reads(laptop, 'greet', 'status: done', 'in the checkout on server');
  await reads(laptop, 'slow', 'status: running');
  await expect.poll(() => machinesAtWork(laptop.open(), 'app')).toEqual(['server']);
  expect((await laptop.run(['delete', 'app', '--yes'])).stderr).toContain('has agents or open tasks on server');
  rmSync(laptop.path('app/tasks/slow.md'));
  await until(() => !server.exists('app/tasks/slow.md') && !server.exists('app/.work/task-slow'));
  expect(await laptop.git('status', '--short', 'app/tasks')).toBe('?? app/tasks/draft.md');
});

it('finds a push that nobody has told it of', async () => {
  const { laptop, server } = await machines();
  await server.croft('sync');
  const plansSync = async (minutesLater: number) =>
    JSON.stringify(await planEverything(server.open(() => Date.now() + minutesLater * 60_000))).includes(
      'Pull and push',
    );
  expect([await plansSync(0), await plansSync(1)]).toEqual([false, true]);
  await laptop.croft('sync');
  expect(JSON.stringify(await planEverything(laptop.open(() => Date.now() + 60_000)))).not.toContain('Pull and push');
});

it('does not call a command undone whose connection was cut', async () => {
  const { laptop, server, sshds } = await machines({ yaml: 'host: server' });
  await Promise.all([server.up(), laptop.up()]);
  await sees(laptop, 'up');
  const sending = laptop.run(['send', 'app', '@@hold', '--wait']);
  await until(() => server.claude.requests.some(({ prompt }) => prompt.includes('@@hold')));
  sshds.server.setLink('refusing');
  expect((await sending).stderr).toContain('perhaps after the command had reached it');
});

it("words the server's advice as a command that reaches it", async () => {
  const { laptop, server } = await machines({ yaml: 'host: server' });
  await Promise.all([server.up(), laptop.up()]);
  await server.croft('pause');
  await server.croft('task', 'app', 'Look.', '--name', 'later', '--todo');
  server.mark('later', 'queued');
  await server.publish();
  await waitsOn(laptop, 'later', /"croft on server resume"/);
});

it('backs up although another machine has pushed meanwhile', async () => {
  const { laptop, server, remote } = await machines();
  server.write('app/theirs.md', 'Theirs');
  await server.publish();
  laptop.write('app/ours.md', 'Ours');
  await laptop.croft('backup');
  expect(await laptop.gitIn(remote, 'ls-tree', '--name-only', 'main:app')).toMatch(/ours\.md[^]*theirs\.md/);
});

it('sends a command to the machine that has the agent, and starts no second copy while that is away', async () => {
  const { laptop, server, sshds } = await machines();
  const [, { api }] = await Promise.all([server.up(), laptop.up()]);
  await server.croft('wake', 'app');
  const sky = async () => (await api('GET', '/api/sessions?project=app')).body.filter(({ voice }) => voice === 'sky');
  await expect.poll(sky).toMatchObject([{ machine: 'server', status: 'ready' }]);

  const words = `it's $HOME; "quoted" --here`;
  laptop.write(join(laptop.dir, 'a note.txt'), 'from the laptop');
  const reply = await laptop.croft('send', 'app', '--wait', '--file', 'a note.txt', '--', words);
  expect(reply).toContain(`echo: ${words}`);
  const attached = /\/\S+\/attachments\/.*\.txt/.exec(server.claude.requests.map(({ prompt }) => prompt).join('\n'));
  expect(server.read(attached![0])).toBe('from the laptop');
  expect((await laptop.run(['send', 'app', '-', '--wait'], { input: 'piped' })).stdout).toBe('echo: piped');
  const { body: sent } = await api('POST', '/api/messages/send', { to: 'app', message: 'over HTTP' });
  await expect
    .poll(async () => (await api('GET', `/api/messages/${sent.id}?machine=${sent.machine}`)).body.reply)
    .toBe('echo: over HTTP');
  // An agent here is no person there either.
  const call = ['on', 'server', 'peer', 'call', 'POST', '/api/projects/app/tasks'];
  expect(await laptop.croft(...call)).toContain('Only a person');
  expect(await laptop.croft('on', 'server', 'pause')).toContain('Paused');
  expect((await server.json('status')).paused).toBe(true);

  sshds.server.setLink('silent');
  await sees(laptop, 'unreachable');
  expect(await laptop.croft('status')).toMatch(/server cannot be reached.*Last seen \d[^]*app\/sky +server +was idle/);
  expect(await api('DELETE', '/api/sessions/app-sky')).toMatchObject({ status: 503 });
  sshds.server.setLink('refusing');
  expect((await laptop.run(['send', 'app', 'hello?'])).all).toContain(
    'app/sky is on server, and ssh has no connection',
  );
  expect(laptop.claude.requests).toEqual([]);

  sshds.server.setLink('up');
  await sees(laptop, 'up');
  expect(await laptop.croft('suspend', 'app')).toContain('suspended');
  expect(await laptop.croft('send', 'app', 'here', '--here', '--wait')).toBe('echo: here');
  await expect.poll(sky).toMatchObject([{ machine: 'laptop' }]);
});

it('runs and lands each task once over three machines, one of which is killed', async () => {
  const names = ['laptop', 'server', 'spare'];
  const fleet = await machines({ names, yaml: 'allowedTools: [Bash]\ntasks: { maxParallel: 1, push: true }' });
  const { laptop, server, all, origin } = fleet;
  const [, killed] = await Promise.all(all.map((box) => box.up()));
  const tasks = ['a', 'b', 'c', 'd', 'e', 'f'];
  for (const name of tasks) laptop.queue(name, `@@hold ${name}`);
  for (const box of all) box.claude.mock.options.respond = undefined;
  await laptop.publish();
  await until(() => all.every((box) => tasks.some((name) => box.starts(name) > 0)), 120_000);
  await killed.stop('SIGKILL');
  await server.up();
  const working = setInterval(() => all.forEach((box) => box.claude.mock.release()), 200);
  onTestFinished(() => clearInterval(working));
  for (const name of tasks) await reads(laptop, name, 'status: review');
  expect(tasks.map((name) => all.reduce((sum, box) => sum + box.starts(name), 0))).toEqual(tasks.map(() => 1));

  for (const box of all) box.claude.mock.options.respond = workOnTask;
  for (const name of names) laptop.queue(`on-${name}`, `@@run touch ${name}.txt`, `host: ${name}`);
  await laptop.croft('backup').catch(() => laptop.croft('sync'));
  for (const name of names) await reads(laptop, `on-${name}`, 'status: review');
  await Promise.all(names.map((name) => laptop.croft('land', `app/on-${name}`)));
  expect((await laptop.gitIn(origin, 'log', '--first-parent', '--format=%s', 'main')).split('\n')).toHaveLength(4);
  expect(await laptop.gitIn(origin, 'ls-tree', '--name-only', 'main')).toBe(
    'README.md\nlaptop.txt\nserver.txt\nspare.txt',
  );
}, 400_000);

it('claims nothing without a login or the remote, and says why', async () => {
  const { laptop, server, remote } = await machines({ listed: [] });
  laptop.queue('one', 'Look.');
  await laptop.publish();
  // By its chats, the laptop knows that it does not have the workspace to itself.
  appendRecords(server.path('app/.chats/theirs.jsonl'), ...turn('Hello'));
  await server.croft('sync');
  await laptop.git('fetch');
  await server.up([], { ANTHROPIC_AUTH_TOKEN: '' });
  await waitsOn(server, 'one', /^server cannot claim it: Claude Code is not logged in/);

  renameSync(remote, `${remote}-away`);
  await laptop.up();
  await waitsOn(laptop, 'one', /^laptop cannot claim it: git push failed/);
  expect(laptop.source('one')).toContain('status: queued');
  renameSync(`${remote}-away`, remote);
  await reads(laptop, 'one', 'status: review', 'machine: laptop');
  await server.git('fetch');
  await waitsOn(server, 'one', /^it has been claimed by laptop/);
});

it('approves a task for a machine that is away, which lands it once its own checkout lets it', async () => {
  const { laptop, server, sshds } = await machines({
    yaml: 'host: server\nallowedTools: [Bash]\ntasks: { push: true }',
  });
  const [asleep] = await Promise.all([server.up(), laptop.up()]);
  await laptop.croft('task', 'app', '@@run echo more >> README.md', '--name', 'work');
  await reads(laptop, 'work', 'status: review');
  await asleep.stop();
  sshds.server.setLink('refusing');
  expect(await laptop.run(['land', 'app/work', '--here'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(
      /approved in its file, and has not landed yet\s+server acts.*croft move app\/work laptop --force/,
    ),
  });

  server.write(`${server.app}/README.md`, 'In the way\n');
  await server.up();
  sshds.server.setLink('up');
  await expect.poll(() => readTaskRecord(server.open(), 'app', 'work')?.wait?.tries).toBeGreaterThan(1);
  await waitsOn(laptop, 'work', /^uncommitted edits are in the way where main is checked out: README.md/);
  await server.gitIn(server.app, 'checkout', 'README.md');
  await reads(laptop, 'work', 'status: done');
  expect(server.read(`${server.app}/README.md`)).toBe('# seed\nmore\n');
});
