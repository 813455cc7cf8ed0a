import { expect, it } from 'vitest';
import { textOfIssue } from '../../../reconciler/features/tasks/github/text.ts';
import { sandbox, until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';
import { onGitHub } from './fixture.ts';

async function withDraft(text = '@@run echo one > a', more = '') {
  const box = await fakeTaskBox({ yaml: `tasks: { land: pr, draft: true${more} }`, hasRemote: true });
  const hub = await onGitHub(box);
  await box.inReview({ a: text });
  await box.says('a', 'Opened as a draft');
  return { box, hub, pull: hub.pulls[0] };
}

it("takes a person's message, is a draft again without its approval, and is closed with its task", async () => {
  const { box, hub, pull } = await withDraft();
  await box.croft('land', 'app/a', '-m', 'feat: mine');
  expect([pull.draft, pull.title, await box.gitIn(hub.fork, 'log', '-1', '--format=%s', 'croft/task/a')]).toEqual([
    false,
    'feat: mine',
    'feat: mine',
  ]);
  await box.arrives('a', 'approved');
  expect(await box.croft('show', 'app/a')).toContain(pull.url);
  const doctor = (await box.run(['doctor'])).all;
  expect([doctor.includes('gh reaches me/app'), doctor.includes('git push origin croft/task/a')]).toEqual([
    true,
    false,
  ]);

  await box.says('a', 'Proposed');
  box.mark('a', 'review');
  await box.says('a', 'Its pull request is a draft again');
  expect([pull.draft, pull.state]).toEqual([true, 'OPEN']);
  await box.croft('drop', 'app/a');
  await box.says('a', 'Its pull request is closed');
  expect([pull.state, (await box.task('a')).status]).toEqual(['CLOSED', 'dropped']);
});

it("keeps a dropped parent's commit out of its child's pull request", async () => {
  const { box, hub } = await withDraft();
  box.queue('b', '@@run touch b', 'after: a');
  await box.says('b', 'Opened as a draft');
  const first = hub.pullOf('b');
  await box.croft('drop', 'app/a');
  box.write('app/tasks/b.md', box.source('b').replace('after: a\n', ''));
  await box.says('b', /Opened as a draft[^]*Opened as a draft/);
  expect([first.state, await box.gitIn(hub.fork, 'log', '--format=%s', 'main..croft/task/b')]).toEqual([
    'CLOSED',
    'Do b',
  ]);
});

it('goes on with a pull request that was closed and reopened, with what others added and nothing said twice', async () => {
  const { box, hub, pull } = await withDraft();
  pull.reviews = [{ id: 'r1', author: 'ann', body: 'Why?' }];
  await box.says('a', /1 review comment[^]*In review/);
  await hub.commit('main', 'other', 'other\n');
  await hub.updateBranch('a');
  pull.state = 'CLOSED';
  await box.says('a', 'closed without a merge');
  pull.state = 'OPEN';
  await box.croft('land', 'app/a');
  pull.comments = [{ id: 'c1', author: 'ann', body: 'Thanks' }];
  await box.says('a', 'ann says: Thanks');
  expect([hub.pulls.length, box.engine.prompts.length, (await box.task('a')).status]).toEqual([1, 2, 'approved']);
});

it('carries on only with the work that a merge has left out', async () => {
  const { box, hub } = await withDraft();
  await box.engine.send('app-task_a', '@@hold\n@@run echo two >> a');
  await box.arrives('a', 'running');
  await hub.merge('a');
  box.engine.release();
  await until(() => hub.pulls[1]);
  expect([await box.gitIn(hub.fork, 'show', 'croft/task/a:a'), box.engine.prompts.length]).toEqual(['one\ntwo', 2]);
});

it.each(['squash', 'merge', 'rebase'] as const)(
  'reverts all that a %s has merged, with what others added, and nothing else',
  async (method) => {
    const { box, hub } = await withDraft();
    await box.croft('land', 'app/a');
    await hub.commit('main', 'theirs', '');
    await hub.updateBranch('a');
    await hub.commit('croft/task/a', 'a', 'suggested\n');
    await hub.commit('croft/task/a', 'added', '');
    await hub.commit('main', 'later', '');
    await hub.merge('a', method);
    await box.arrives('a', 'done');
    await box.croft('revert', 'app/a');
    expect(hub.pulls[1].title).toBe('Revert "Do a"');
    expect(await box.gitIn(hub.fork, 'ls-tree', '--name-only', 'croft/revert/a')).toBe('README.md\nlater\ntheirs');
  },
);

it('reverts nothing while it cannot fetch what others added to a pull request', async () => {
  const { box, hub, pull } = await withDraft();
  await box.croft('land', 'app/a');
  await hub.commit('croft/task/a', 'added', '');
  await hub.merge('a');
  const head = await hub.tipOf('a');
  await box.gitIn(box.origin, 'update-ref', '-d', 'refs/pull/1/head');
  await box.arrives('a', 'done');
  expect((await box.run(['revert', 'app/a'])).all).toContain(`revert it there: ${pull.url}`);
  expect([hub.pulls.length, (await box.task('a')).status]).toEqual([1, 'done']);

  await box.gitIn(box.origin, 'update-ref', 'refs/pull/1/head', head);
  await box.croft('revert', 'app/a');
  expect(await box.gitIn(hub.fork, 'ls-tree', '--name-only', 'croft/revert/a')).toBe('README.md');
});

it('says so when a reverted task starts again without work that it cannot fetch', async () => {
  const { box, hub } = await withDraft();
  await box.croft('land', 'app/a');
  await hub.commit('croft/task/a', 'added', '');
  await hub.merge('a', 'rebase');
  await box.gitIn(box.origin, 'update-ref', '-d', 'refs/pull/1/head');
  await box.arrives('a', 'done');
  await box.inRepo('pull', '--ff-only', 'origin', 'main');
  await box.inRepo('revert', '--no-edit', 'HEAD^');
  await box.inRepo('push', 'origin', 'main');
  await box.croft('reconcile');
  await box.arrives('a', 'reverted');
  box.mark('a', 'queued');
  await box.says('a', 'Git cannot find the reverted work');
});

it('tells a failed task that its pull request was merged', async () => {
  const { box, hub } = await withDraft(undefined, ', check: test ! -f bad, maxAttempts: 1');
  await box.engine.send('app-task_a', '@@run touch bad');
  await box.arrives('a', 'failed');
  await hub.merge('a');
  await box.says('a', 'merged without its latest work');
});

it.each([
  ['Strip `<!--` first. Then <!-- unseen --> test.', '> Strip `<!--` first. Then  test.'],
  ['```html\n<!-- kept -->\n```\n<!-- unseen\nto the end', '> ```html\n> <!-- kept -->\n> ```'],
])('leaves out of %j only what GitHub hides', (body, quoted) => {
  expect(textOfIssue({ number: 1, title: 'T', body, author: 'ann' }).split('\n\n').at(-1)).toBe(quoted);
});

it.each([
  ['{ draft: true }', 'does nothing without pull requests'],
  ['{ issues: { status: queued } }', 'names no label'],
  ['{ issues: { label: [croft, bot] } }', 'tasks.issues.label'],
])('has "croft check" name tasks: %s', async (tasks, words) => {
  const box = await sandbox();
  box.write('app/project.yaml', `tasks: ${tasks}\n`);
  expect((await box.run(['check'])).all).toContain(words);
});
