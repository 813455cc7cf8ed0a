import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveGitHub } from '../../support/github.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

it.each(['squash', 'merge'])(
  'reverts a task that landed by %s, and goes on from its work in its chat',
  async (land) => {
    const box = await fakeTaskBox({ yaml: `tasks: { land: ${land}, push: true }`, hasRemote: true });
    await box.inReview({ a: '@@run echo 1 >> a', b: '@@run touch b' });
    await box.croft('land', 'app/a', 'app/b');
    const { chat } = await box.task('a');
    expect(await box.croft('revert', 'app/a')).toMatch(/^Reverted on main as \w{7}, and pushed\.$/);
    expect(await box.gitIn(box.origin, 'ls-tree', '--name-only', 'main')).toBe('README.md\nb');
    expect(await box.inRepo('log', '--no-merges', '-1', '--format=%s')).toBe('Revert "Do a"');
    expect(box.read('app/CHANGELOG.md')).toContain('Reverted the task a');

    await box.set('a', { status: 'queued' });
    expect((await box.arrives('a', 'review')).chat).toBe(chat);
    await box.croft('land', 'app/a');
    expect(await box.inRepo('show', 'main:a')).toBe('1\n1');
  },
);

it('keeps a task landed whose revert conflicts or fails the check, and says why', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -f b -o ! -f needs-b }' });
  await box.inReview({ a: '@@run echo a > README.md', b: '@@run touch b', c: '@@run touch c' });
  await box.croft('land', 'app/a', 'app/b');
  await box.commit('README.md', 'later\n');
  await box.commit('needs-b', '');
  const tip = await box.inRepo('rev-parse', 'main');
  for (const [name, cause] of [
    ['a', 'Not reverted: later work on main has changed README.md'],
    ['b', 'Not reverted: without it, the check'],
    ['c', 'is review, and has not landed'],
  ]) {
    const { exitCode, stderr } = await box.run(['revert', `app/${name}`]);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(cause)]);
  }
  expect((await box.tasks()).map(({ status }) => status)).toEqual(['done', 'done', 'review']);
  expect(await box.inRepo('rev-parse', 'main')).toBe(tip);
});

it('takes the status in the file, waits for a clean checkout, and can be called off', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run echo a > README.md' });
  await box.land('a');
  box.write(join(box.app, 'README.md'), 'mine\n');
  box.mark('a', 'Reverted');
  expect(await box.waits('a', /uncommitted edits are in the way/)).toMatchObject({ status: 'reverted', blocked: true });
  await expect(box.set('a', { status: 'queued' })).rejects.toThrow('is not reverted yet');
  await box.set('a', { status: 'done' });
  await box.arrives('a', 'done');
  expect(await box.subjects()).toEqual(['Do a']);
});

it('notices a git revert by hand, and a revert of that after a rebase', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run touch a' });
  await box.land('a');
  await box.inRepo('revert', '--no-edit', 'HEAD');
  await box.croft('reconcile');
  await box.says('a', /status: reverted[^]*Reverted by hand/);
  await box.inRepo('rebase', '--root', '--exec', 'git commit --amend --no-edit --date=2020-01-01');
  await box.inRepo('revert', '--no-edit', 'HEAD');
  await box.croft('reconcile');
  await box.says('a', /status: done[^]*Its revert was reverted by hand/);
});

it('proposes the revert where work lands by pull request', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr }', hasRemote: true });
  const hub = await serveGitHub(box, box.app);
  const merge = async (at: number) => {
    await box.gitIn(box.origin, 'branch', '--force', 'main', hub.pulls[at].headRefName);
    hub.pulls[at].state = 'MERGED';
  };
  await box.inReview({ a: '@@run touch a' });
  await box.croft('land', 'app/a');
  await merge(0);
  await box.arrives('a', 'done');
  expect(await box.croft('revert', 'app/a')).toBe('Its revert is proposed: http://github.localhost/me/app/pull/2');
  await merge(1);
  await box.says('a', 'Reverted on main, by its pull request');
  expect(await box.gitIn(box.origin, 'ls-tree', '--name-only', 'main')).toBe('README.md');
});

it('undoes commits that were never pushed, by a revert or by a task, though the remote lacks them already', async () => {
  const box = await fakeTaskBox({ hasRemote: true });
  await box.commit('mine', '');
  await box.inReview({ a: '@@run touch a', b: '@@run rm mine' });
  await box.croft('land', 'app/a', 'app/b');
  await box.croft('revert', 'app/a');
  expect([await box.subjects(), await box.filesAt('main')]).toEqual([
    ['Write mine', 'Do a', 'Do b', 'Revert "Do a"'],
    ['README.md'],
  ]);
});
