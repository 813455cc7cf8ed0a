import { join } from 'node:path';
import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { COUNTED, fakeTaskBox } from '../../support/tasks.ts';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
const EACH_A_FILE = Object.fromEntries(NAMES.map((name) => [name, `@@run touch ${name}\n@@mend rm ${name}; touch x`]));
const yamlOf = (check: string, more = '') => `tasks: { check: '${COUNTED}; ${check}'${more} }`;

it('lands all that is approved on one check, each as one commit', async () => {
  const box = await fakeTaskBox({ yaml: yamlOf('true') });
  await box.inReview(EACH_A_FILE);
  const before = box.checks();
  await box.croft('land', '--ready');
  expect([box.checks() - before, await box.subjects()]).toEqual([1, NAMES.map((name) => `Do ${name}`)]);
});

it('finds the culprit by bisection, sends it back, and lands the rest', async () => {
  const box = await fakeTaskBox({ yaml: yamlOf('! test -f b -a -f f') });
  await box.inReview(EACH_A_FILE);
  const landed = await box.run(['land', '--ready']);
  expect([landed.exitCode, landed.stderr]).toEqual([
    1,
    expect.stringContaining('app/f: Not landed: together with main'),
  ]);
  await box.arrives('f', 'review');
  expect(await box.filesAt('main')).toEqual(['README.md', ...NAMES.filter((name) => name !== 'f')]);
  // Each task's own, the batch, three halvings, the rest, and the culprit's next round.
  expect(box.checks()).toBe(8 + 1 + 3 + 1 + 1);
  expect(await box.inRepo('reflog', '--format=%gs', 'main')).toMatch(/^.*\n.*$/);
});

it('blames no task for a check that fails on the base alone, and lands them once that is mended', async () => {
  const box = await fakeTaskBox({ yaml: yamlOf('test ! -f broken') });
  await box.inReview({ a: '@@run touch a', b: '@@run touch b' });
  await box.commit('broken', '');
  for (const name of ['a', 'b']) box.mark(name, 'approved');
  for (const name of ['a', 'b'])
    expect(await box.waits(name, /on main alone, the check .*No task is to blame/)).toMatchObject({ blocked: true });
  await box.inRepo('revert', '--no-edit', 'HEAD');
  for (const name of ['a', 'b']) await box.arrives(name, 'done');
  expect(box.engine.prompts).toHaveLength(2);
});

it('lands the others while an uncommitted edit is in the way of one', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ a: '@@run echo a > README.md', b: '@@run touch b' });
  box.write(join(box.app, 'README.md'), 'mine\n');
  for (const name of ['a', 'b']) box.mark(name, 'approved');
  await box.arrives('b', 'done');
  await box.waits('a', /uncommitted edits are in the way/);
});

it('says before any approval which tasks conflict or fail together, and lands what it has rehearsed with no check', async () => {
  const box = await fakeTaskBox({ yaml: yamlOf('! test -f c -a -f e'), rehearses: true });
  await box.inReview({
    a: '@@run echo a > README.md',
    b: '@@run echo b > README.md',
    c: '@@run touch c',
    d: '@@run touch d',
    e: '@@run touch e',
  });
  await box.says('b', 'It conflicts here with a, which is ahead of it.');
  await box.says('e', /Together with c, which is ahead of it, the check .* exited with status 1/);
  expect((await box.tasks()).map(({ verdict }) => verdict)).toEqual(['ready', 'look', 'ready', 'ready', 'look']);
  expect([await box.subjects(), box.engine.prompts.length]).toEqual([[], 5]);

  await box.croft('drop', 'app/a');
  await box.says('b', 'A rehearsal shows no conflict any more');
  const before = box.checks();
  box.configure(yamlOf('! test -f c -a -f e', ', rehearse: false'));
  await box.croft('land', '--ready');
  expect([box.checks() - before, await box.subjects()]).toEqual([0, ['Do b', 'Do c', 'Do d']]);
});

it('calls a rehearsal off for work that a person waits for', async () => {
  const hangs = 'if test -f a -a -f b; then touch "$HOME/rehearsing"; exec tail -f /dev/null; fi';
  const box = await fakeTaskBox({ yaml: yamlOf(hangs), rehearses: true });
  await box.inReview({ a: '@@run touch a', b: '@@run touch b' });
  await until(() => box.exists(join(box.home, 'rehearsing')));
  await box.croft('land', 'app/a');
  expect(await box.task('b')).toMatchObject({ status: 'review', verdict: 'ready' });
});

it('reports a base that a rehearsal finds broken, and no finding', async () => {
  const box = await fakeTaskBox({ yaml: yamlOf('test ! -f broken'), rehearses: true });
  box.queue('a', '@@run touch a');
  await box.serve();
  await box.arrives('a', 'review');
  await box.commit('broken', '');
  await until(async () => (await box.run(['status'])).all.includes('on main alone, the check'));
  expect(await box.task('a')).toMatchObject({ verdict: 'ready' });
});
