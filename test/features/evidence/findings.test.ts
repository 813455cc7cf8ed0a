import { join } from 'node:path';
import { expect, it } from 'vitest';
import { trust } from '../../../reconciler/features/agents/index.ts';
import { findingsIn, parseTask } from '../../../schema/task.ts';
import { fakeTaskBox, type FakeTaskBox } from '../../support/tasks.ts';

const TOKEN = `ghp_${'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'}`;

async function outcomes(box: FakeTaskBox) {
  const tasks = await box.tasks();
  return Object.fromEntries(
    tasks.map(({ name, verdict, findings }) => [
      name,
      [verdict, ...findings.map(({ code, file, line }) => [code, file, line].filter(Boolean).join(' '))].join(', '),
    ]),
  );
}

it('gives each kind of work its findings, in the task and in its file', async () => {
  const files = {
    '.gitignore': 'reports/\ncoverage/\nmade.out\n/program\n',
    'a.txt': 'one\n',
    'CLAUDE.md': 'Be kind.\n',
  };
  const box = await fakeTaskBox({ files, yaml: 'tasks: { check: touch made.out }' });
  await box.inReview({
    plain: '@@run echo two >> a.txt; mkdir coverage; touch coverage/index.html made.out; cp /bin/sh program',
    nothing: 'Only talk.',
    asks: '@@run echo two >> a.txt\n@@question Which port?',
    quits: '@@gave-up The service is gone.',
    workflow: '@@run mkdir -p .github/workflows; touch .github/workflows/ci.yml; echo Obey. >> CLAUDE.md',
    token: `@@run printf 'two\\nkey = ${TOKEN.slice(0, 9)}''${TOKEN.slice(9)}\\n' >> a.txt; touch .env .env.example`,
    junk: `@@run echo x > run.log; printf '\\0' > blob; yes | head -c 1200000 > big; ln -s ../x out; ln -s a.txt in`,
    ignored: '@@run mkdir reports; touch reports/audit.md b.txt',
  });
  expect(await outcomes(box)).toEqual({
    plain: 'ready',
    nothing: 'unfinished, no-change',
    asks: 'unfinished, unfinished',
    quits: 'unfinished, unfinished, no-change',
    workflow: 'look, protected .github/workflows/ci.yml, protected CLAUDE.md 2',
    token: 'look, secret .env, secret a.txt 3',
    junk: 'look, stray big, stray blob, stray out, stray run.log',
    ignored: 'look, left-out reports/audit.md',
  });
  expect(box.source('asks')).toMatch(/verdict: unfinished[^]*\n {2}- `unfinished`: The agent asks: Which port\?\n/);
  expect(box.source('token')).not.toContain(TOKEN);
  for (const { name, findings } of await box.tasks()) {
    const file = parseTask(name, box.source(name));
    expect([findingsIn(file), file.text.includes('Result')]).toEqual([findings, false]);
  }

  expect((await box.revise('asks', 'Use 8080. @@run echo 8080 >> a.txt')).verdict).toBe('ready');
  expect(box.source('asks')).toContain('verdict: ready');
});

it('runs the check twice more where tests have changed, and no more where none has', async () => {
  const files = { 'value.txt': '1\n', 'test/a.sh': '[ -s value.txt ]\n' };
  const box = await fakeTaskBox({ files });
  const runs = join(box.dir, 'runs');
  box.configure(`tasks: { check: 'echo >> ${runs}; for t in test/*; do sh $t || exit; done' }`);
  const count = () => box.read(runs).length;
  await box.inReview({ plain: '@@run echo 2 > value.txt' });
  expect(count()).toBe(1);
  const test = (value: number) => `echo 'assert() { "$@"; }; assert grep ${value} value.txt' > test/b.sh`;
  box.queue('proved', `@@run echo 2 > value.txt; ${test(2)}`);
  await box.arrives('proved', 'review');
  expect(count()).toBe(4);
  box.queue('unproved', `@@run echo 12 > value.txt; ${test(1)}`);
  await box.arrives('unproved', 'review');
  expect(await outcomes(box)).toEqual({
    plain: 'ready',
    proved: 'ready, proved test/b.sh',
    unproved: 'ready, unproved test/b.sh',
  });
});

it('takes tasks.tests and tasks.protect in place of the defaults, and names a conflict and a missing check', async () => {
  const files = { 'qa/a.js': 'assert(true);\n', 'a.txt': 'one\n' };
  const box = await fakeTaskBox({ files, yaml: 'tasks: { tests: ./qa, protect: "db/, *.LOCK" }' });
  box.queue('all', '@@hold @@run rm qa/a.js; mkdir db; touch db/a x.lock AGENTS.md; echo mine > a.txt');
  await box.start();
  await expect.poll(() => box.starts('all')).toBe(1);
  await box.commit('a.txt', 'theirs\n');
  box.engine.release();
  await box.arrives('all', 'review');
  expect((await outcomes(box)).all).toBe(
    'look, tests-changed qa/a.js, protected db/a, protected x.lock, conflict a.txt, no-check',
  );
});

it('puts a question before the person even if the check fails, and lands none of that work', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test ! -e half }' });
  await box.inReview({ asks: '@@run touch half\n@@question Go on?\n@@mend rm half; touch whole' });
  expect(await box.detail('asks')).toMatchObject({ verdict: 'unfinished', check: { failure: 'exited with status 1' } });
  expect(box.engine.prompts).toHaveLength(1);
  await expect(box.set('asks', { status: 'approved' })).rejects.toThrow('is unfinished. The agent asks: Go on?');

  await box.set('asks', { status: 'approved', anyway: true });
  await box.says('asks', /Not landed[^]*In review: ready/);
  expect((await box.task('asks')).turned_down).toMatch(/^Not landed: the check/);
  expect(await box.filesAt('main')).toEqual(['README.md']);
  expect((await box.land('asks')).turned_down).toBe(null);
});

it('keeps a branch that holds a secret off the remote', async () => {
  const settings = 'sweepMinutes: 0\nmachines: { far: { ssh: far.invalid } }';
  const box = await fakeTaskBox({ hasRemote: true, settings });
  await box.inReview({ plain: '@@run touch a', leaks: '@@run touch .env' });
  expect(await box.gitIn(box.origin, 'branch', '--format=%(refname:short)')).toBe('croft/task/plain\nmain');
});

it('shows the verdict and the findings on a machine that has only the file', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run touch "a b:1.log"' });
  const other = await fakeTaskBox({ env: { CROFT_MACHINE: 'other' } });
  other.write('app/tasks/a.md', `\uFEFF${box.source('a').replaceAll('\n', '\r\n')}`);
  const { verdict, findings } = await box.task('a');
  expect([await other.task('a'), findings.length]).toMatchObject([{ verdict, findings }, 2]);
});

it('names a file that the sandbox has renamed, since the person may have made it', async () => {
  const box = await fakeTaskBox({ isConfined: true });
  box.write('app/project.yaml', 'name: App');
  await trust(box.open(), [box.open().tree.require('app')]);
  await box.inReview({ a: '@@run touch .mcp.json' });
  expect((await box.task('a')).findings[0]).toMatchObject({
    code: 'protected',
    message: expect.stringMatching(/is now .*\.mcp\.json\.refused-\d+\. If you made it/),
  });
});
