import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

const NOTIFY = { CROFT_NOTIFY: 'echo "$CROFT_EVENT $CROFT_AGENT" >> "$HOME/notices"' };

it('sends a failed check back, fails a task after maxAttempts, and goes on in the same chat when queued again', async () => {
  const check = "test -f ok || { echo 'no file ok'; exit 3; }";
  const box = await fakeTaskBox({ yaml: `tasks: { check: "${check}", maxAttempts: 2 }`, env: NOTIFY });
  await box.start();
  box.queue('mended', '@@run touch a\n@@mend touch ok');
  box.queue('hopeless', '@@run touch b\n@@mend touch c');
  await box.arrives('mended', 'review');
  expect(box.source('mended')).toMatch(/Attempt 1 of 2: the check .* exited with status 3\.\n {2}> no file ok/);
  expect(box.engine.prompts.find((prompt) => prompt.includes('not ready'))).toContain('no file ok');

  const failed = await box.arrives('hopeless', 'failed');
  expect(failed.reason).toContain('on attempt 2 of 2');
  expect(await box.inRepo('ls-tree', '--name-only', failed.branch!)).toBe('README.md\nb\nc');
  await until(() => box.read(join(box.home, 'notices')).includes('failed app-'));

  box.write('app/tasks/hopeless.md', box.source('hopeless').replace('touch b', 'touch ok').replace('failed', 'queued'));
  expect(await box.arrives('hopeless', 'review')).toMatchObject({ chat: failed.chat, branch: failed.branch });
});

it('sends back a repository that the agent has committed as a bare link, but not a submodule', async () => {
  const box = await fakeTaskBox();
  const rules = await box.repo('rules', { 'RULES.md': 'Be kind.\n' });
  const commit = 'git -c user.name=A -c user.email=a@example.com commit -qm Add';
  await box.start();
  box.queue(
    'scaffold',
    `@@run git clone -q ${rules} web; git add web; ${commit}\n@@mend cp web/RULES.md .; rm -rf web; git rm -q --cached web; mkdir web; mv RULES.md web`,
  );
  box.queue('module', `@@run git -c protocol.file.allow=always submodule -q add ${rules} rules`);
  const scaffold = await box.arrives('scaffold', 'review');
  const module = await box.arrives('module', 'review');
  expect(box.source('scaffold')).toContain('web was added to git as a repository of its own');
  expect(await box.inRepo('ls-tree', '-r', '--name-only', scaffold.head!)).toBe('README.md\nweb/RULES.md');
  expect(box.source('module')).not.toContain('Attempt');
  expect(await box.inRepo('ls-tree', '--name-only', module.head!)).toBe('.gitmodules\nREADME.md\nrules');
});

it('runs nothing again for an older copy, from an editor or from git, even with its state lost', async () => {
  const box = await fakeTaskBox();
  box.queue('once', '@@run touch a');
  const original = box.source('once');
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Ask');
  const croft = await box.start();
  const { head } = await box.arrives('once', 'review');

  box.write('app/tasks/once.md', original.replace('queued', 'queued\nowner: me'));
  await until(() => box.source('once').includes(`head: ${head}`));
  expect(box.source('once')).toMatch(/status: review\nowner: me[^]*Started on here[^]*In review:/);
  box.write('app/tasks/once.md', original.replace('queued', 'approved'));
  await box.says('once', 'Not approved: that copy of its file names no head');
  await box.arrives('once', 'review');
  await box.land('once');

  box.write('app/tasks/once.md', original);
  await box.arrives('once', 'done');
  await box.git('commit', '--allow-empty', '-am', 'Keep the outcome');
  await croft.stop();
  rmSync(box.path('.git/croft/tasks'), { recursive: true });
  box.write('app/tasks/once.md', original);
  await box.start();
  await box.arrives('once', 'done');
  expect(box.starts('once')).toBe(1);
});

it('lets a message to a notebook task in review wait while another task works in the folder', async () => {
  const box = await fakeTaskBox();
  box.write('app/project.yaml', 'name: App\nallowedTools: [Bash]\n');
  await box.inReview({ a: 'Look.' });
  box.queue('b', '@@hold');
  await until(() => box.starts('b') === 1);
  await box.engine.send(box.runOf('a'), '@@run touch more');
  expect(await box.waits('a', /it has a message, and tasks with no repository run one at a time/)).toMatchObject({
    status: 'review',
  });
  expect(box.exists('app/more')).toBe(false);
  box.engine.release();
  await box.says('a', /Back at work[^]*In review:/);
  expect([box.exists('app/more'), (await box.task('b')).status]).toEqual([true, 'review']);
});

it('asks an agent whose turn is cut short to go on, three times at most', async () => {
  const box = await fakeTaskBox();
  const { engine } = box;
  const prompt = engine.prompt;
  engine.prompt = (run, tag, text) => prompt(run, tag, `${text} @@hold`);
  box.queue('fix', 'Look.');
  await box.start();
  for (const turns of [1, 2, 3, 4]) {
    await until(() => engine.prompts.length === turns);
    await engine.crash(box.runOf('fix'));
  }
  expect((await box.arrives('fix', 'failed')).reason).toBe('its turn was cut short 4 times');
  expect(engine.prompts.slice(1)).toEqual(Array(3).fill(expect.stringContaining('cut short')));
});

it('follows the chat that its engine has chosen', async () => {
  const box = await fakeTaskBox();
  const chat = '00000000-0000-4000-8000-000000000001';
  const open = box.engine.open;
  box.engine.open = (run, assignment, profile) => open(run, assignment, profile, chat);
  await box.inReview({ fix: 'Look.' });
  expect(box.source('fix')).toContain(`chat: ${chat}`);
});

it('starts a task that is after one in a subfolder, or after an id, with no record of either', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { stack: false }' });
  box.write('app/tasks/done/schema.md', '---\nstatus: done\n---\nLong ago\n');
  box.write(
    'app/tasks/task-1 - Add login.md',
    '---\nstatus: queued\ntitle: Add login\n---\n## Description\n@@run touch a\n',
  );
  box.queue('next', 'Look.', 'after: schema');
  box.queue('last', 'Look.', 'dependencies: [task-1]');
  await box.start();
  await box.arrives('next', 'review');
  await box.arrives('task-1-add-login', 'review');
  expect(await box.task('last')).toMatchObject({
    status: 'queued',
    reason: 'it is after task-1-add-login, which is in review',
  });
  expect(box.engine.prompts).toContainEqual(expect.stringMatching(/^# Add login\n/));
  await box.set('task-1-add-login', { status: 'approved' });
  await box.arrives('last', 'review');
  expect(await box.inRepo('log', '-1', '--format=%s')).toBe('Add login');
});
