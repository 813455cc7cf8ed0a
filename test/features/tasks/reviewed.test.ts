/** What lands is what was reviewed, nothing else is published, and it has passed today's check. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { serveGitHub } from '../../support/github.ts';
import { until } from '../../support/sandbox.ts';
import { type FakeTaskBox, fakeTaskBox } from '../../support/tasks.ts';

/** Every file that any commit of a branch of the remote has touched. */
const published = async (box: FakeTaskBox, branch = 'main') =>
  [...new Set((await box.gitIn(box.origin, 'log', '-m', '--name-only', '--format=', branch)).split('\n'))].sort();

async function startedFromKey(yaml: string) {
  const box = await fakeTaskBox({ yaml, hasRemote: true });
  await box.commit('key.txt', 'private\n');
  await box.inRepo('push');
  await box.inReview({ a: '@@run echo a > README.md\n@@mend echo both > README.md' });
  return box;
}

it.each(['squash', 'merge'])('brings back no commit that was removed from the base, with land: %s', async (land) => {
  const box = await startedFromKey(`tasks: { push: true, land: ${land} }`);
  await box.inRepo('reset', '--hard', 'HEAD~');
  await box.inRepo('push', '--force');
  expect((await box.detail('a')).changes?.files.map(({ path }) => path)).toEqual(['README.md']);
  await box.land('a');
  expect(await published(box)).toEqual(['README.md']);
  expect(await box.gitIn(box.origin, 'log', '--topo-order', '--format=%s', 'main')).toBe(
    `${land === 'merge' ? "Merge branch 'croft/task/a'\n" : ''}Do a\nBegin`,
  );
  expect(await box.branches()).toEqual(['main']);
});

it('leaves a removed commit behind when the work goes back to its agent', async () => {
  const box = await startedFromKey('tasks: { push: true }');
  await box.inRepo('reset', '--hard', 'HEAD~');
  await box.commit('README.md', 'mine\n');
  await box.inRepo('push', '--force');
  box.mark('a', 'approved');
  await box.says('a', /Not landed[^]*In review:/);
  expect(await box.inRepo('log', '--format=%s', 'croft/task/a')).not.toContain('key.txt');
  await box.land('a');
  expect([await published(box), box.read(join(box.app, 'README.md'))]).toEqual([['README.md'], 'both\n']);
});

it('does not push back what somebody else has removed from the remote', async () => {
  const box = await startedFromKey('tasks: { push: true }');
  await box.gitIn(box.origin, 'update-ref', 'refs/heads/main', 'main~');
  box.mark('a', 'approved');
  await box.waits('a', /has been removed from origin\/main, and a push of main would bring it back/);
  await box.inRepo('pull', '--rebase');
  await box.arrives('a', 'done');
  expect(await published(box)).toEqual(['README.md']);
});

it('lands none of the files that came and went while the work was tried', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { push: true, land: merge }', hasRemote: true });
  await box.inReview({ a: '@@run touch a' });
  box.write('app/.work/task-a/trial.db', 'rows');
  box.mark('a', 'approved');
  await box.says('a', /edited since the check[^]*2 files/);
  await box.revise('a', '@@run rm trial.db');
  await box.land('a');
  expect(await published(box)).toEqual(['README.md', 'a']);
});

it('proposes only the reviewed change, and adds each later round to the open pull request', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr }', hasRemote: true });
  const hub = await serveGitHub(box, box.app);
  await box.commit('unpushed.txt', '');
  await box.inReview({ a: '@@run touch a stray' });
  await box.revise('a', '@@run rm stray');
  box.mark('a', 'approved');
  await box.says('a', 'Proposed');
  expect(await published(box, 'croft/task/a')).toEqual(['README.md', 'a']);

  const first = await box.gitIn(box.origin, 'rev-parse', 'croft/task/a');
  await box.revise('a', '@@run touch b');
  box.mark('a', 'approved');
  await box.says('a', /Proposed[^]*Proposed/);
  expect(await box.gitIn(box.origin, 'rev-parse', 'croft/task/a^')).toBe(first);
  expect([await published(box, 'croft/task/a'), hub.pulls.length]).toEqual([['README.md', 'a', 'b'], 1]);
});

it.each([
  ['check', 'tasks: { check: "false", maxAttempts: 1 }'],
  ['setup', 'tasks: { check: test -z "$NO" -a ! -f no, maxAttempts: 1 }\nworktree: { setup: touch no }'],
  ['env', 'tasks: { check: test -z "$NO" -a ! -f no, maxAttempts: 1 }\nenv: { NO: "1" }'],
])('lands nothing on an earlier pass once its %s has changed', async (_name, yaml) => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -z "$NO" -a ! -f no }' });
  await box.inReview({ a: '@@run echo new > README.md' });
  box.write(join(box.app, 'README.md'), 'my edit\n');
  box.mark('a', 'approved');
  await box.waits('a', /uncommitted edits are in the way/);
  box.configure(yaml);
  await box.inRepo('stash');
  await box.waits('a', /on main alone, the check .* exited with status 1/);
  expect(await box.inRepo('log', '--format=%s', 'main')).toBe('Begin');
});

it('checks again if the check changes while it runs, and not at all for a tree that has passed', async () => {
  const check = 'echo ran >> "$HOME/runs"; while test -f "$HOME/hold"; do sleep 0.05; done';
  const box = await fakeTaskBox({ yaml: `tasks: { check: '${check}' }` });
  const runs = () => box.read(join(box.home, 'runs')).split('\n').length - 1;
  await box.inReview({ a: '@@run touch a', b: '@@run touch b' });
  await box.land('a');
  expect(runs()).toBe(2);

  box.write(join(box.home, 'hold'), '');
  box.mark('b', 'approved');
  await until(() => runs() === 3);
  box.write('app/tasks/b.md', box.source('b').replace('status: approved', 'status: approved\ncheck: test ! -f b'));
  rmSync(join(box.home, 'hold'));
  await box.says('b', 'Not landed: together with main, the check "test ! -f b"');
  expect(await box.filesAt('main')).toEqual(['README.md', 'a']);
});

it('takes a file added to a folder that the base has renamed for a conflict, as git does', async () => {
  const files = { 'db/migrations/001.sql': 'one\n', 'db/migrations/002.sql': 'two\n' };
  const box = await fakeTaskBox({ files });
  await box.inReview({ a: '@@run echo three > db/migrations/003.sql' });
  await box.inRepo('mv', 'db/migrations', 'db/archive');
  await box.inRepo('commit', '-m', 'Archive');
  box.mark('a', 'approved');
  await box.says('a', /Not landed: it conflicts with main in db\/archive\/003.sql[^]*In review:/);
  expect(box.engine.prompts.at(-1)).toContain('CONFLICT (file location): db/migrations/003.sql added');
  expect(await box.filesAt('main')).toHaveLength(2);
});

it('lets a heading be underlined, and a file of fixtures hold conflict markers', async () => {
  const box = await fakeTaskBox({ files: { '.gitattributes': '*.fixture conflict-marker-size=32\n' } });
  await box.inReview({
    a: String.raw`@@run printf 'Heading\n=======\n' > a.rst; printf '<<<<<<< a\n>>>>>>> b\n' > a.fixture`,
  });
  expect(box.source('a')).not.toContain('Attempt');
});

it('takes turns at the remote with a clone that it has never heard of', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { push: true }', hasRemote: true });
  const other = join(box.dir, 'other');
  await box.inRepo('clone', box.origin, other);
  await box.gitIn(other, 'commit', '--allow-empty', '-m', 'Theirs');
  // The other machine's push gets in between this one's fetch and its push.
  box.script('.git/hooks/pre-push', `unset GIT_DIR; git -C ${other} push -q 2>/dev/null; true`);
  await box.inReview({ a: '@@run touch a' });
  await box.land('a');
  expect(await box.inRepo('log', '--format=%s', 'main')).toBe('Do a\nTheirs\nBegin');
  expect(await box.gitIn(box.origin, 'rev-parse', 'main')).toBe(await box.inRepo('rev-parse', 'main'));
});
