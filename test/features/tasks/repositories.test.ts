/** Tasks in the repositories that people really have. */
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fakeTaskBox } from '../../support/tasks.ts';

const AS_AGENT = '-c user.name=A -c user.email=a@example.com';

async function withSubmodule(yaml: string, ...flags: string[]) {
  const box = await fakeTaskBox({ yaml, hasRemote: true });
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  const rules = await box.repo('rules', { 'RULES.md': 'Be kind.\n' });
  await box.gitIn(rules, 'commit', '--allow-empty', '-m', 'Second');
  await box.inRepo('submodule', 'add', ...flags, `file://${rules}`, 'rules');
  await box.inRepo('commit', '-m', 'Add rules');
  const update = async () => {
    await box.gitIn(rules, 'commit', '--allow-empty', '-m', 'Newer');
    await box.inRepo('submodule', 'update', '--remote');
    await box.inRepo('commit', '-am', 'Update rules');
    return box.gitIn(rules, 'rev-parse', 'HEAD');
  };
  return { box, update };
}

it('keeps a submodule updated, whether Croft or the agent merges the base into the task', async () => {
  const { box, update } = await withSubmodule('');
  await box.inReview({ a: '@@run echo a > README.md\n@@mend echo both > README.md', b: '@@run touch b' });
  const newer = await update();
  await box.commit('README.md', 'mine\n');
  await box.revise('b', `@@run git ${AS_AGENT} merge -q --no-edit main; touch c`);
  expect((await box.detail('b')).changes?.files.map(({ path }) => path)).toEqual(['b', 'c']);
  box.mark('a', 'approved');
  await box.says('a', /Not landed[^]*In review:/);
  for (const name of ['a', 'b']) await box.land(name);
  expect([await box.inRepo('rev-parse', 'main:rules'), await box.worktrees()]).toEqual([newer, 0]);
});

it('checks a commit inside a submodule, and lands it only once that is pushed', async () => {
  const { box } = await withSubmodule('tasks: { push: true, check: test -f rules/new }');
  await box.inReview({ a: `@@run cd rules; touch new; git add new; git ${AS_AGENT} commit -qm New` });
  box.mark('a', 'approved');
  expect(await box.waits('a', /of the submodule rules is on no remote. Push it from/)).toMatchObject({ blocked: true });
  expect(await box.gitIn(box.origin, 'log', '--format=%s', 'main')).toBe('Begin');
  await box.gitIn('app/.work/task-a/rules', 'push', 'origin', 'HEAD:refs/heads/new');
  await box.arrives('a', 'done');
  await box.gitIn(box.dir, 'clone', '--recurse-submodules', box.origin, 'fresh');
  expect([box.exists(join(box.dir, 'fresh/rules/new')), await box.worktrees()]).toEqual([true, 0]);
});

it('sends back an uncommitted edit inside a submodule, which no commit would hold, unless setup made it', async () => {
  const { box } = await withSubmodule('worktree: { setup: touch rules/built }');
  await box.inReview({ a: '@@run touch a rules/lost\n@@mend rm rules/lost' });
  expect(box.source('a')).toContain('not committed in it: rules/lost.');
});

it('removes a worktree that has a shallow submodule and a shallow clone', async () => {
  const { box } = await withSubmodule(
    `worktree: { setup: 'git clone -q --depth 1 "file://$HOME/../remotes/rules" dep' }`,
  );
  await box.inRepo('config', '--file', '.gitmodules', 'submodule.rules.shallow', 'true');
  await box.inRepo('commit', '-am', 'Keep it shallow');
  await box.gitIn(join(box.dir, 'remotes/rules'), 'commit', '--allow-empty', '-m', 'Beyond');
  await box.inReview({ a: '@@run touch a' });
  await box.land('a');
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
  expect(await box.filesAt('main')).toEqual(['.gitmodules', 'README.md', 'a', 'rules']);
});

it('starts although the post-checkout hook needs what setup installs', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -f a }' });
  box.script('.git/hooks/post-checkout', 'node_modules/.bin/tool');
  await box.inReview({ a: '@@run touch a' });
  await box.land('a');
  expect(await box.filesAt('main')).toEqual(['README.md', 'a']);
});

it('commits and checks a file outside the cone of a sparse checkout', async () => {
  const box = await fakeTaskBox({ files: { 'web/a': '', 'docs/b': '' }, yaml: 'tasks: { check: test -f api/c }' });
  await box.inRepo('sparse-checkout', 'set', 'web');
  await box.inReview({ a: '@@run mkdir api; touch api/c' });
  await box.land('a');
  expect([await box.filesAt('main'), await box.worktrees()]).toEqual([['api/c', 'docs/b', 'web/a'], 0]);
});

it.each([
  ['croft', 'croft-task/a'],
  ['croft/task', 'croft/task-a'],
  ['croft/task/a/old', 'croft/task/a-app'],
])('starts beside a branch named %s', async (taken, branch) => {
  const box = await fakeTaskBox();
  await box.inRepo('branch', taken);
  await box.inReview({ a: '@@run touch a' });
  expect(await box.land('a')).toMatchObject({ branch });
  expect(await box.branches()).toEqual([taken, 'main']);
});

it('works in an unlocked git-crypt repository, and lands no plain text', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: grep -q second secret }' });
  await box.inRepo('crypt', 'init');
  await box.commit('.gitattributes', 'secret filter=git-crypt diff=git-crypt\n');
  await box.commit('secret', 'first\n');
  await box.inReview({ a: '@@run echo second >> secret' });
  await box.land('a');
  expect(box.read(join(box.app, 'secret'))).toBe('first\nsecond\n');
  expect(await box.inRepo('cat-file', 'blob', 'main:secret')).toMatch(/^.GITCRYPT/);
});
