import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readRecord } from '../../../reconciler/features/agents/records.ts';
import type { Member } from '../../support/machines.ts';
import { until } from '../../support/sandbox.ts';
import { machines, reads, sees, taskOn, waitsOn } from '../peers/support.ts';

const lastRequest = (box: Member) => JSON.stringify(box.claude.requests.findLast(({ kind }) => kind !== 'title')?.body);

it('moves a project there and back, with its private chats and all that is uncommitted', async () => {
  const yaml = 'host: laptop\nbackup: { chats: false }\nagents: { sky: {}, alloy: { isolate: true } }';
  const { laptop, server } = await machines({ yaml });
  await Promise.all([server.up(), laptop.up()]);
  await laptop.croft('send', 'app', 'The word is heron', '--wait');
  await laptop.croft('wake', 'app/alloy');
  laptop.write('app/.work/alloy/draft.txt', 'of alloy');
  laptop.write('app/idea.md', 'a note');
  laptop.write('app/.chats/memory/MEMORY.md', 'Likes tea\n');
  await laptop.gitIn(laptop.app, 'commit', '--allow-empty', '-m', 'Not pushed');
  laptop.write(join(laptop.app, 'new.txt'), 'untracked');
  rmSync(join(laptop.app, 'README.md'));

  expect(await laptop.croft('move', 'app', 'server')).toBe('Moved app from laptop to server.');
  expect(await server.gitIn(server.app, 'status', '--short')).toBe(' D README.md\n?? new.txt');
  expect(await server.gitIn(server.app, 'log', '-1', '--format=%s')).toBe('Not pushed');
  expect([server.read('app/.work/alloy/draft.txt'), server.read('app/idea.md')]).toEqual(['of alloy', 'a note']);
  expect(laptop.read('app/project.yaml')).toContain('host: server');
  await laptop.croft('send', 'app', 'Which word?', '--wait');
  expect(lastRequest(server)).toContain('The word is heron');

  server.write(join(server.app, 'new.txt'), 'edited there');
  laptop.write('app/.work/alloy/draft.txt', 'edited here meanwhile');
  server.write('app/.chats/memory/MEMORY.md', 'Likes tea\nAnd cake\n');
  const back = await laptop.croft('move', 'app', 'laptop');
  expect(back).toContain(
    'has work of its own, and is unchanged. That of server is on the branch croft/from-server/alloy.',
  );
  expect([laptop.read(join(laptop.app, 'new.txt')), laptop.read('app/.work/alloy/draft.txt')]).toEqual([
    'edited there',
    'edited here meanwhile',
  ]);
  expect(await laptop.gitIn(laptop.app, 'show', 'croft/from-server/alloy:draft.txt')).toBe('of alloy');
  expect(laptop.read('app/.chats/memory/MEMORY.md')).toBe('Likes tea\nAnd cake\n');
  await laptop.croft('send', 'app', 'And now?', '--wait');
  expect(lastRequest(laptop)).toContain('Which word?');
}, 300_000);

it('moves a task in the middle of its turn, and keeps it where it was if the move is cut off', async () => {
  const { laptop, server, sshds } = await machines({ yaml: 'host: laptop' });
  await Promise.all([server.up(), laptop.up()]);
  laptop.queue('long', '@@hold');
  await until(() => laptop.starts('long'));
  laptop.write('app/.work/task-long/half.txt', 'half done');

  const cutOff = laptop.run(['move', 'app/long', 'server']);
  await waitsOn(laptop, 'long', /being moved to server/);
  sshds.server.setLink('refusing');
  expect((await cutOff).all).toContain('Nothing is lost');
  await reads(laptop, 'long', 'It stays on laptop.', 'status: review');

  sshds.server.setLink('up');
  await laptop.croft('send', 'app/long', '@@hold again');
  await reads(laptop, 'long', 'status: running');
  laptop.write('app/.work/task-long/more.txt', 'more');
  expect(await laptop.croft('move', 'app/long', 'server')).toBe('Moved app/long from laptop to server.');
  await reads(laptop, 'long', 'Moved from laptop to server.', 'status: review', 'machine: server', 'host: server');
  expect(lastRequest(server)).toMatch(/# Do long.*You have been moved/);
  await until(() => !laptop.exists('app/.work/task-long'));
  await sees(laptop, 'up');
  expect(await laptop.croft('land', 'app/long')).toContain('Landed on main');
  expect(readdirSync(server.app).sort()).toEqual(['.git', 'README.md', 'half.txt', 'more.txt']);
}, 300_000);

it('takes a task from a machine that is gone only by force, and that machine then lands nothing', async () => {
  const { laptop, server, sshds, origin } = await machines({
    yaml: 'host: server\nallowedTools: [Bash]\ntasks: { push: true }',
  });
  const [asleep] = await Promise.all([server.up(), laptop.up()]);
  await laptop.croft('task', 'app', 'Do work\n@@run touch work.txt', '--name', 'work');
  await reads(laptop, 'work', 'status: review');
  await asleep.stop('SIGKILL');
  sshds.server.setLink('refusing');
  server.mark('work', 'approved');
  await server.git('commit', '-am', 'Approve');
  await waitsOn(laptop, 'work', /^it waits for server, which cannot be reached/);

  expect((await laptop.run(['move', 'app/work', 'laptop'])).all).toContain('add --force');
  expect(await laptop.croft('move', 'app/work', 'laptop', '--force')).toContain('goes on from what server had pushed');
  await reads(laptop, 'work', 'Moved from server to laptop.', 'status: review', 'machine: laptop');
  expect(await laptop.croft('land', 'app/work')).toContain('Landed on main');

  await server.up();
  sshds.server.setLink('up');
  await reads(server, 'work', 'status: done', 'machine: laptop');
  await until(() => !server.exists('app/.work/task-work'));
  expect(await laptop.gitIn(origin, 'log', '--format=%s', 'main')).toBe('Do work\nBegin');
  expect((await taskOn(server, 'work'))?.machine).toBe('laptop');
}, 300_000);

it('leaves an agent suspended that a person has suspended, when its project stays', async () => {
  const { laptop } = await machines({ yaml: 'host: laptop\nagents: { sky: { run: always } }' });
  await laptop.croft('suspend', 'app');
  await laptop.up();
  expect(await laptop.croft('move', 'app', 'laptop')).toBe('app runs on laptop.');
  expect(readRecord(laptop.open().stateDir, 'app-sky').suspended).toBe(true);
});
