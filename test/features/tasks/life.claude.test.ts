import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { listChats } from '../../../reconciler/features/chats/index.ts';
import { say } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { workOnTask } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

const NOTIFY = { CROFT_NOTIFY: 'echo "$CROFT_EVENT $CROFT_AGENT" >> "$HOME/notices"' };

it("takes a saved file to review and lands it, and leaves the person's checkout alone", async () => {
  const box = await taskBox({ yaml: 'tasks: { check: test -f a.txt, stack: false }', env: NOTIFY });
  await box.inRepo('checkout', '-b', 'my-wip');
  await box.commit('wip.txt', 'unfinished\n');
  box.write(join(box.app, 'README.md'), 'not saved in git\n');
  const { api } = await box.up();

  box.queue('first', '@@run echo one > a.txt', 'owner: me # mine');
  box.queue('second', '@@run cat a.txt > b.txt', 'after: first');
  const first = await box.arrives('first', 'review');
  expect(first).toMatchObject({ project: 'app', title: 'Do first', branch: 'croft/task/first', machine: 'here' });
  expect(await box.inRepo('ls-tree', '--name-only', first.head!)).toBe('README.md\na.txt');
  expect(box.source('first')).toMatch(
    /owner: me # mine[^]*In review: ready\. The check passed\. 1 file, \+1 −0\. [1-9][\d,]* tokens.*\n {2}> I have \*\*done\*\* it\./,
  );
  expect(await box.task('second')).toMatchObject({ status: 'queued', reason: 'it is after first, which is in review' });
  expect(await box.croft('diff', 'app/first')).toContain('+one');
  expect(await box.croft('status')).toMatch(/app\/first +review/);
  expect((await box.json('status')).tasks).toContainEqual(expect.objectContaining({ name: 'first', status: 'review' }));
  expect((await api('GET', '/api/sessions?project=app')).body).toContainEqual(
    expect.objectContaining({ task: 'first' }),
  );
  await until(() => box.read(join(box.home, 'notices')).includes('review app-'));

  box.mark('first', 'approved');
  await box.arrives('first', 'done');
  await box.arrives('second', 'review');
  expect(await box.croft('land', 'app/second')).toMatch(/^Landed on main as \w{7}\.$/);
  expect(await box.inRepo('show', 'main:b.txt')).toBe('one');
  expect(await box.inRepo('status', '--short', '--branch')).toBe('## my-wip\n M README.md');
  expect([await box.branches(), await box.worktrees()]).toEqual([['main', 'my-wip'], 0]);
  expect(box.read('app/CHANGELOG.md')).toContain('- Landed the task first: Do first');
  expect(box.exists(`app/.chats/${first.chat}.jsonl`)).toBe(true);
  expect((await box.json('usage', '--by', 'task')).rows).toHaveLength(2);
  await expect.poll(() => box.git('show', 'HEAD:app/tasks/second.md')).toContain('status: done');
  await expect.poll(() => box.git('show', 'HEAD:app/CHANGELOG.md')).toContain('Landed the task second');
  await expect.poll(async () => (await box.json('plan')).steps).toEqual([]);
});

it('runs maxParallel at a time and in order, under the cap, and counts each once', async () => {
  const settings = 'sweepMinutes: 0\nmaxRunning: 2\nmaxUnattendedRuns: 3';
  const box = await taskBox({ yaml: 'tasks: { maxParallel: 2 }', settings });
  for (const name of ['a', 'b', 'c']) box.queue(name, '@@hold');
  box.queue('z', '@@hold', 'priority: 1');
  expect(await box.croft('plan')).toMatch(/Start the task app\/z.*\n.*Start the task app\/a/);
  await box.up();
  await until(() => box.starts('a') + box.starts('z') === 2);
  await box.waits('b', /2 tasks at a time/);

  box.claude.mock.release();
  await until(() => box.starts('b') === 1);
  box.claude.mock.release();
  for (const name of ['a', 'z', 'b']) await box.arrives(name, 'review');
  await box.waits('c', /maxUnattendedRuns/);
  await box.croft('task', 'app', 'Asked for by a person', '--name', 'asked');
  await box.arrives('asked', 'review');
  expect(box.starts('c')).toBe(0);
});

it('goes back to work on a message or a commit by hand, and lands only the head that was seen', async () => {
  const box = await taskBox();
  const { api } = await box.up();
  box.queue('fix', '@@run echo 1 > a');
  const { head } = await box.arrives('fix', 'review');
  const headOf = (other: string | null) =>
    until(async () => (await box.arrives('fix', 'review')).head?.replace(other!, ''));
  await box.croft('send', 'app/fix', 'More, please. @@run echo 2 > a');
  const second = await headOf(head);
  expect(await box.inRepo('show', `${second}:a`)).toBe('2');
  expect(await api('PUT', '/api/projects/app/tasks/fix', { status: 'approved', head })).toMatchObject({
    status: 409,
  });

  await box.gitIn('app/.work/task-fix', 'commit', '--allow-empty', '-m', 'By hand');
  const third = await headOf(second!);
  expect(await api('PUT', '/api/projects/app/tasks/fix', { status: 'approved', head: third })).toMatchObject({
    status: 200,
  });
  await box.arrives('fix', 'done');
  expect(await box.inRepo('rev-parse', 'main^{tree}')).toBe(await box.inRepo('rev-parse', `${third}^{tree}`));
});

it('keeps the work of a dropped or removed task on its branch', async () => {
  const box = await taskBox({ yaml: 'tasks: { check: "test ! -f slow || sleep 600" }' });
  await box.up();
  for (const name of ['dropped', 'removed']) box.queue(name, '@@hold');
  box.queue('checking', '@@run touch slow');
  await until(() => box.starts('dropped') + box.starts('removed') === 2);
  for (const name of ['dropped', 'removed']) box.write(`app/.work/task-${name}/half.txt`, name);
  await box.waits('checking', /being checked/);

  expect(await box.croft('drop', 'app/dropped')).toContain('The branch croft/task/dropped stays');
  rmSync(box.path('app/tasks/removed.md'));
  box.mark('checking', 'dropped');
  await until(async () => (await box.worktrees()) === 0);
  for (const name of ['dropped', 'removed']) expect(await box.inRepo('show', `croft/task/${name}:half.txt`)).toBe(name);
  await box.arrives('checking', 'dropped');
  expect((await box.tasks()).map(({ name }) => name)).toEqual(['checking', 'dropped']);
  expect(box.exists('app/tasks/removed.md')).toBe(false);
  expect((await box.json('inbox')).messages).toEqual([]);
});

it('takes a limit as a wait and not as an attempt', async () => {
  const box = await taskBox({ yaml: 'tasks: { check: test -f a, maxAttempts: 1 }' });
  const { options } = box.claude.mock;
  options.window = { percent: 100, resetsAt: Date.now() + 3_600_000 };
  await box.up();
  box.queue('late', '@@run touch a');
  await box.waits('late', /limit/);
  options.respond = (turn) => workOnTask(turn.toolResult ? turn : { ...turn, prompt: '@@run touch a' });
  options.window = undefined;
  await box.arrives('late', 'review');
  expect(box.source('late')).not.toContain('Attempt');
});

it('follows a renamed project, from review to done', async () => {
  const box = await taskBox();
  await box.up();
  box.queue('fix', '@@run touch a');
  const { chat } = await box.arrives('fix', 'review');
  renameSync(box.path('app'), box.path('web'));
  await box.croft('send', 'web/fix', 'And @@run touch b');
  await until(() => box.read('web/tasks/fix.md').includes('2 files'));
  await box.croft('land', 'web/fix');
  expect(await box.task('fix')).toMatchObject({ project: 'web', status: 'done', chat });
  expect(await box.inRepo('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb');
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
});

it('works in the folder of a notebook, one task at a time, where no agent can edit a task', async () => {
  const box = await taskBox();
  box.write('app/project.yaml', 'name: App\nallowedTools: [Bash, Edit, Write]\nsandbox: { covers: none }\n');
  await box.up();
  box.queue('a', '@@hold');
  await until(() => box.starts('a') === 1);
  box.queue('b', '@@run echo noted > notes.md');
  await box.waits('b', /one at a time/);
  box.claude.mock.release();
  expect(await box.arrives('b', 'review')).toMatchObject({ branch: null, head: null });
  await box.croft('land', 'app/b');
  expect([box.read('app/notes.md'), (await box.task('b')).status]).toEqual(['noted\n', 'done']);

  const write = { file_path: box.path('app/tasks/own.md'), content: '---\nstatus: queued\n---\nMine' };
  expect(await box.ask('app/a', `@@tool Write ${JSON.stringify(write)}`)).toBe('I have **done** it.');
  expect(box.exists('app/tasks/own.md')).toBe(false);
  await box.ask('app/a', '@@tool mcp__croft__add_task {"text":"Tidy up later"}');
  expect(box.source('tidy-up-later')).toBe('---\nstatus: todo\n---\nTidy up later\n');
});

it("makes a task of each run of a trigger with isolate, away from the person's checkout", async () => {
  const run = "{ prompt: '@@run touch nightly', isolate: true, tools: [Bash] }";
  const box = await taskBox({
    yaml: `triggers: { nightly: { enabled: true, trigger: { type: schedule, cron: 0 3 1 1 * }, run: ${run} } }`,
  });
  await box.up();
  expect(await box.croft('run', 'app', 'nightly')).toContain('Queued the task nightly-');
  const { name, head, chat } = await box.arrives((await box.tasks())[0].name, 'review');
  // Another machine that claims the task has only its file to go by.
  expect(box.source(name)).toMatch(/^tools:\s+\W*Bash/m);
  const listed = (await listChats(box.open(), 'app')).find(({ id }) => id === chat);
  expect(listed!.title).not.toContain('app/tasks/');
  expect(await box.inRepo('ls-tree', '--name-only', head!)).toContain('nightly');
  expect(await box.inRepo('status', '--short')).toBe('');
});

it('carries a renamed file on in its chat and on its branch, and starts a copy afresh', async () => {
  const box = await taskBox();
  await box.up();
  box.queue('slow', '@@hold');
  await until(() => box.starts('slow') === 1);
  const { chat, branch } = await box.arrives('slow', 'running');
  box.write('app/.work/task-slow/half.txt', 'half');
  box.claude.mock.options.respond = (turn) => workOnTask(turn) ?? say('Finished.');
  renameSync(box.path('app/tasks/slow.md'), box.path('app/tasks/fast.md'));
  expect(await box.arrives('fast', 'review')).toMatchObject({ chat, branch });
  expect(await box.inRepo('show', `${branch}:half.txt`)).toBe('half');

  renameSync(box.path('app/tasks/fast.md'), box.path('app/tasks/last.md'));
  await until(() => box.source('last').split('In review:').length === 3);
  expect(await box.arrives('last', 'review')).toMatchObject({ chat, branch });
  expect([await box.branches(), await box.worktrees()]).toEqual([[branch, 'main'], 1]);

  box.write('app/tasks/copy.md', box.source('last'));
  await box.arrives('copy', 'dropped');
  expect(box.source('copy')).toContain('it is a copy of last');
  box.write('app/tasks/next.md', box.source('last').replace('status: review', 'status: queued'));
  const next = await box.arrives('next', 'review');
  expect([next.branch, next.chat === chat]).toEqual(['croft/task/next', false]);
  expect(await box.task('last')).toMatchObject({ status: 'review', chat, branch });
});

it('is named in any script, reached from its project by that name alone, and told from an agent of the roster', async () => {
  const box = await taskBox({ yaml: 'agents: { bob: {} }' });
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add app');
  const before = await box.git('rev-parse', 'HEAD');
  await box.up();
  const inApp = async (...args: string[]) => (await box.run(args, { cwd: box.path('app') })).all;
  expect(await inApp('task', '日本語', '--todo')).toBe('Wrote app/tasks/ribenyu.md, as todo.');
  expect(await inApp('task', 'app')).toContain('The task has no text');
  box.queue('fix-it', '@@run touch a');
  box.queue('bob', '@@run touch b');
  for (const name of ['fix-it', 'bob']) await box.arrives(name, 'review');
  expect(await inApp('diff', 'fix-it', '--stat')).toMatch(/^ a /);
  expect(await inApp('send', 'fix-it', 'Hello', '--wait')).toContain('Hello');
  expect(await box.croft('next')).toContain('"croft show app/tasks/bob"');

  await box.arrives('fix-it', 'review');
  await expect.poll(() => box.git('show', 'HEAD:app/tasks/bob.md')).toContain('status: review');
  await box.git('checkout', '--force', '--detach', before);
  expect(box.exists('app/tasks/bob.md')).toBe(false);
  expect(await box.task('bob')).toMatchObject({ status: 'review', reason: 'HEAD is detached' });
});
