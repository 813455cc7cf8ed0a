/** Only the agent's and the person's work is committed, and none of it is destroyed. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

const COMMIT_ALL = 'git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Mine';
const LOCK = 'version 1\n\na\n\nb\n\nc\n';

it('commits nothing that setup or the check wrote, even if the agent does, and keeps its edits to the same file', async () => {
  const box = await fakeTaskBox({
    files: { 'deps.lock': LOCK, 'old.txt': '' },
    yaml: `worktree: { setup: 'sed -i.bak s/1/2/ deps.lock; rm old.txt' }\ntasks: { check: 'echo ran > test.log; echo x >> deps.lock' }`,
  });
  await box.inReview({ a: `@@run touch a; ${COMMIT_ALL}`, b: '@@run echo d >> deps.lock' });
  await box.revise('a', '@@run touch b');
  expect(await box.croft('diff', 'app/a', '--stat')).toMatch(/^ a .*\n b .*\n 2 files/);
  for (const name of ['a', 'b']) await box.land(name);
  expect(await box.filesAt('main')).toEqual(['a', 'b', 'deps.lock', 'old.txt']);
  expect(box.read(join(box.app, 'deps.lock'))).toBe(`${LOCK}d\n`);
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
});

it('commits no copied or installed file when the agent overwrites .gitignore', async () => {
  const box = await fakeTaskBox({
    files: { '.gitignore': '.env\ndeps/\n', '.worktreeinclude': '.env\n' },
    yaml: "worktree: { setup: 'mkdir -p deps; touch deps/lib' }",
  });
  box.write(join(box.app, '.env'), 'TOKEN=made-up\n');
  await box.inReview({ a: '@@run echo dist > .gitignore; touch a' });
  expect(await box.inRepo('log', '--name-only', '--format=', 'main..croft/task/a')).toBe('.gitignore\na');
  await box.land('a');
  expect([await box.filesAt('main'), await box.worktrees()]).toEqual([['.gitignore', '.worktreeinclude', 'a'], 0]);
});

it('checks a checkout of the commit, in which setup keeps what it made and a check leaves nothing', async () => {
  const box = await fakeTaskBox({
    files: { '.gitignore': 'deps/\nlocal/\n' },
    yaml: `worktree: { setup: 'test -d deps || { mkdir deps; echo "$PWD" >> "$HOME/installs"; }; touch deps/lib' }
tasks: { check: 'test ! -e local -a ! -e test.log && mkdir local && touch local/x test.log', maxParallel: 1 }`,
  });
  await box.inReview({ a: '@@run touch a; mkdir local; touch local/mine', b: '@@run touch b' });
  for (const name of ['a', 'b']) await box.land(name);
  expect(box.source('a') + box.source('b')).not.toMatch(/Attempt|Not landed/);
  expect(box.read(join(box.home, 'installs')).match(/\.check-\d+/g)).toEqual(['.check-1']);
  await box.croft('delete', 'app', '--yes');
  expect((await box.inRepo('worktree', 'list')).split('\n')).toHaveLength(1);
});

it.each(['approved', 'dropped'])(
  'keeps an edit that was made during the check, when the task is %s',
  async (status) => {
    const box = await fakeTaskBox({
      yaml: `tasks: { check: 'touch "$HOME/began"; until test -f "$HOME/go"; do sleep 0.05; done' }`,
    });
    box.queue('a', '@@run touch a');
    await box.start();
    await until(() => box.exists(join(box.home, 'began')));
    box.write('app/.work/task-a/mine', 'by hand');
    box.write(join(box.home, 'go'), '');
    await box.arrives('a', 'review');
    box.mark('a', status);
    await box.says('a', status === 'dropped' ? 'The branch croft/task/a stays' : /edited since the check[^]*2 files/);
    expect(await box.inRepo('show', 'croft/task/a:mine')).toBe('by hand');
  },
);

it('keeps an edit that was made after the approval on the branch, and lands it nowhere', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run echo new > README.md' });
  box.write(join(box.app, 'README.md'), 'in the way');
  box.mark('a', 'approved');
  await box.waits('a', /in the way/);
  box.write('app/.work/task-a/late', 'by hand');
  await box.inRepo('stash');
  await box.says('a', 'The branch croft/task/a stays, with whatever has not landed');
  expect([await box.filesAt('main'), await box.filesAt('croft/task/a')]).toEqual([
    ['README.md'],
    ['README.md', 'late'],
  ]);
});

it('names an ignored file that the agent wrote, and keeps it in the trash', async () => {
  const box = await fakeTaskBox({
    files: { '.gitignore': 'reports/\nnode_modules/\n' },
    yaml: "worktree: { setup: 'mkdir -p reports; touch reports/template.md' }",
  });
  await box.inReview({ a: '@@run echo found > reports/audit.md; mkdir node_modules; touch node_modules/x' });
  expect(box.source('a')).toMatch(
    /No tracked file has changed\.\n.*`left-out` `reports\/audit.md`: Git ignores this file/,
  );
  expect((await box.detail('a')).left_out).toEqual(['reports/audit.md']);
  expect((await box.run(['diff', 'app/a'])).stderr).toContain('left out: reports/audit.md');
  await box.land('a');
  await box.says('a', 'The trash keeps');
  const dir = /The trash keeps reports\/audit.md, .*: (.*)/.exec(box.source('a'))![1];
  expect(box.read(join(dir, 'reports/audit.md'))).toBe('found\n');
  expect(await box.croft('undelete')).not.toContain('app');
});

it('names a full disk, and completes the checkout once there is room', async () => {
  const box = await fakeTaskBox({ files: { 'big.txt': 'small\n', 'other.txt': 'old\n' } });
  // A limit on the size of files cuts git's writes short, as a full disk does.
  const wrapper = `test -f "$HOME/full" && case "$*" in *--ff-only*) trap '' XFSZ; ulimit -f 8;; esac`;
  box.script('../bin/git', `${wrapper}\nPATH='${box.env.PATH}' exec git "$@"`);
  box.env.PATH = `${join(box.app, '../bin')}:${box.env.PATH}`;
  await box.inReview({ a: '@@run seq 20000 > big.txt; echo new > added.txt; echo new > other.txt' });
  box.write(join(box.home, 'full'), '');
  box.mark('a', 'approved');
  expect((await box.waits('a', /the disk that holds .*app is full/)).reason).toContain('commit nothing');
  rmSync(join(box.home, 'full'));
  await box.arrives('a', 'done');
  expect([await box.inRepo('status', '--short'), box.read(join(box.app, 'big.txt')).slice(-6)]).toEqual([
    '',
    '20000\n',
  ]);
});
