import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveGitHub } from '../../support/github.ts';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

it('sends the second of two conflicting tasks back to its agent, and then to review', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run echo a > README.md', b: '@@run echo b > README.md\n@@mend echo ab > README.md' });
  await box.croft('land', 'app/a');
  const refused = await box.run(['land', 'app/b']);
  expect([refused.exitCode, refused.all]).toEqual([1, expect.stringContaining('conflicts with main in README.md')]);
  await box.arrives('b', 'review');
  expect(await box.inRepo('show', 'main:README.md')).toBe('a');
  await box.croft('land', 'app/b');
  expect(box.read(join(box.app, 'README.md'))).toBe('ab\n');
});

it('keeps the base green when two tasks pass alone and fail together', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: "! { test -f a && test -f b; }" }' });
  await box.inReview({ a: '@@run touch a\n@@mend mv a c', b: '@@run touch b\n@@mend mv b c' });
  for (const name of ['a', 'b']) box.mark(name, 'approved');
  const loser = (await until(() =>
    ['a', 'b'].find((name) => box.source(name).includes('Not landed: together with main')),
  ))!;
  const winner = loser === 'a' ? 'b' : 'a';
  await box.arrives(loser, 'review');
  await box.arrives(winner, 'done');
  expect(await box.inRepo('ls-tree', '--name-only', 'main')).toBe(`README.md\n${winner}`);
  await box.croft('land', `app/${loser}`);
  expect(await box.inRepo('log', '--format=%s', 'main')).toBe(`Do ${loser}\nDo ${winner}\nBegin`);
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
});

it('never lands conflict markers, not even after a drop and a new start, and shows no check of an earlier commit', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { maxAttempts: 1, check: test -f README.md }' });
  await box.inReview({ a: '@@run grep -q mine README.md || echo a > README.md' });
  await box.commit('README.md', 'mine\n');
  box.mark('a', 'approved');
  expect((await box.arrives('a', 'failed')).reason).toContain('conflict markers are left in README.md');
  expect((await box.run(['land', 'app/a'])).all).toContain('has nothing to land');
  expect((await box.detail('a')).check).toBeNull();

  box.mark('a', 'dropped');
  await box.arrives('a', 'dropped');
  box.mark('a', 'queued');
  await box.says('a', /Started again[^]*Failed: conflict markers are left in README.md/);
  await expect(box.set('a', { status: 'approved' })).rejects.toThrow('has nothing to land');
  expect(await box.inRepo('show', 'main:README.md')).toBe('mine');
});

it('waits while uncommitted edits are in the way, and keeps those that are not', async () => {
  const box = await fakeTaskBox({ files: { 'README.md': 'old\n', 'other.md': 'old\n' } });
  await box.inReview({ a: '@@run echo new > README.md' });
  for (const file of ['README.md', 'other.md']) box.write(join(box.app, file), 'my edit\n');
  box.mark('a', 'approved');
  await box.waits('a', /uncommitted edits are in the way where main is checked out: README.md/);
  expect(await box.croft('next')).toContain('app/a cannot land: uncommitted edits are in the way');
  expect(box.read(join(box.app, 'README.md'))).toBe('my edit\n');
  await box.inRepo('checkout', 'README.md');
  await box.arrives('a', 'done');
  expect(await box.inRepo('status', '--short')).toBe(' M other.md');
  expect(box.read(join(box.app, 'README.md'))).toBe('new\n');
});

it('waits out a rebase or a merge of the base, and says which', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run touch a' });
  await box.inRepo('checkout', '-b', 'side');
  await box.commit('README.md', 'side\n');
  await box.inRepo('checkout', 'main');
  await box.commit('README.md', 'mine\n');
  await expect(box.inRepo('rebase', 'side')).rejects.toThrow(/CONFLICT/);
  box.mark('a', 'approved');
  await box.waits('a', /a rebase is under way in .*app/);
  await box.inRepo('rebase', '--abort');
  await box.arrives('a', 'done');

  box.queue('b', '@@run touch b');
  await box.arrives('b', 'review');
  await expect(box.inRepo('merge', 'side')).rejects.toThrow(/CONFLICT/);
  box.mark('b', 'approved');
  await box.waits('b', /a merge is under way in .*app/);
  await box.inRepo('merge', '--abort');
  await box.arrives('b', 'done');
  expect(await box.inRepo('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb');
});

it('notices a merge or a squash by hand, and calls no empty task merged', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ merged: '@@run touch a', squashed: '@@run touch b', empty: 'Only look.' });
  await box.inRepo('merge', 'croft/task/merged');
  await box.inRepo('merge', '--squash', 'croft/task/squashed');
  await box.inRepo('commit', '-m', 'Squash');
  await box.croft('reconcile');
  for (const name of ['merged', 'squashed']) await box.arrives(name, 'done');
  expect(await box.branches()).toEqual(['croft/task/empty', 'main']);
  expect(await box.croft('land', 'app/empty', '--anyway')).toBe('main holds its work already.');
  await box.arrives('empty', 'done');
  expect(
    box
      .read('app/CHANGELOG.md')
      .match(/(?<=Landed the task )\w+/g)
      ?.sort(),
  ).toEqual(['merged', 'squashed']);
});

it("lands on the remote's newer base and pushes, and lands nothing while it cannot", async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { push: true }', hasRemote: true });
  await box.inReview({ a: '@@run touch a' });
  await box.commit('theirs', '');
  await box.inRepo('push');
  await box.inRepo('reset', '--hard', 'HEAD~');
  box.script(join('..', 'origin.git/hooks/pre-receive'), 'test -f "$HOME/open"');
  box.mark('a', 'approved');
  await box.waits('a', /git push failed.*declined/);
  expect(await box.filesAt('main')).toEqual(['README.md']);
  box.write(join(box.home, 'open'), '');
  await box.arrives('a', 'done');
  expect(await box.gitIn(box.origin, 'ls-tree', '--name-only', 'main')).toBe('README.md\na\ntheirs');
});

it('opens one pull request with the real gh, and is done once that is merged', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr }', hasRemote: true });
  const hub = await serveGitHub(box, box.app);
  await box.inReview({ a: '@@run touch a' });
  expect(await box.croft('land', 'app/a', '--timeout', '60')).toBe('Proposed: http://github.localhost/me/app/pull/1');
  expect(hub.pulls).toMatchObject([
    {
      headRefName: 'croft/task/a',
      baseRefName: 'main',
      title: 'Do a',
      body: expect.stringMatching(/^I have \*\*done\*\* it\.[^]*`no-check`[^]*# Do a\n[^]*\nCroft-Task: app\/a$/),
    },
  ]);
  await box.waits('a', /its pull request is open/);

  hub.pulls[0].state = 'CLOSED';
  await box.arrives('a', 'review');
  await box.croft('land', 'app/a');
  await box.gitIn(box.origin, 'branch', '--force', 'main', 'croft/task/a');
  hub.pulls[1].state = 'MERGED';
  await box.arrives('a', 'done');
  expect(hub.pulls).toHaveLength(2);
  expect([await box.branches(), await box.gitIn(box.origin, 'branch')]).toEqual([['main'], '* main']);
  expect(await box.inRepo('log', '--format=%s', 'main')).toBe('Begin');
});

it('checks an edit by hand before it lands, and lands a failed task only with a check that passes', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -f ok, maxAttempts: 1 }' });
  await box.start();
  box.queue('bad', '@@run touch bad');
  await box.arrives('bad', 'failed');
  expect((await box.run(['land', 'app/bad'])).all).toContain('the check "test -f ok" still exited with status 1');
  await box.arrives('bad', 'failed');
  expect(box.engine.prompts.join()).not.toContain('Your work was approved');
  box.write('app/tasks/bad.md', box.source('bad').replace('status: failed', "status: approved\ncheck: 'true'"));
  await box.arrives('bad', 'done');

  box.queue('edited', '@@run touch ok');
  await box.arrives('edited', 'review');
  box.write('app/.work/task-edited/mine', 'by hand');
  expect((await box.run(['land', 'app/edited'])).all).toContain('its worktree has been edited since the check');
  await box.arrives('edited', 'review');
  await box.croft('land', 'app/edited');
  expect(await box.inRepo('show', 'main:mine')).toBe('by hand');
});
