import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { type FakeTaskBox, fakeTaskBox } from '../../support/tasks.ts';

/** Each is its name, its command and the tasks that it is after. */
async function stackUp(box: FakeTaskBox, ...tasks: [string, string, string?][]) {
  for (const [name, text, after] of tasks) box.queue(name, `@@run ${text}`, after && `after: [${after}]`);
  await box.start();
  for (const [name] of tasks) await box.arrives(name, 'review');
}

const shows = (box: FakeTaskBox, name: string, file: string, text: string) =>
  until(async () => (await box.inRepo('show', `${(await box.task(name)).head}:${file}`).catch(() => '')) === text);

it('starts each task of a diamond from its parents in review, shows only its own change, and lands them in order', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -f z }' });
  await stackUp(
    box,
    ['a', 'cat left right > a', 'left, right'],
    ['left', 'cat z > left', 'z'],
    ['right', 'cat z > right', 'z'],
    ['z', 'echo z > z'],
  );
  for (const name of ['a', 'left', 'right', 'z']) expect(await box.changed(name)).toEqual([name]);
  expect((await box.detail('left')).stack.map(({ name }) => name)).toEqual(['z', 'left', 'a']);
  expect(await box.croft('tasks')).toMatch(
    /AFTER[^]*app\/z +review[^]*app\/left +z +review[^]*app\/a +left, right +review/,
  );

  await box.croft('land', '--ready');
  expect(await box.subjects()).toEqual(['Do z', 'Do left', 'Do right', 'Do a']);
  expect(await box.inRepo('show', '--format=', '--name-only', 'main')).toBe('a');
  expect(await box.inRepo('show', 'main:a')).toBe('z\nz');
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
});

it('carries a change of the first task to the last with no word to an agent, and keeps an early approval', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: test -f a }' });
  await stackUp(box, ['a', 'echo 1 > a'], ['b', 'touch b', 'a'], ['c', 'touch c', 'b']);
  const [seen, seenOfB] = await Promise.all([box.task('c'), box.task('b')]);
  const early = await box.run(['land', 'app/c']);
  expect([early.exitCode, early.all]).toEqual([
    1,
    expect.stringContaining('app/c is approved, and has not landed: it lands after b, which is in review'),
  ]);

  await box.revise('a', '@@run echo 2 > a');
  await shows(box, 'c', 'a', '2');
  expect(await box.task('c')).toMatchObject({ status: 'approved', former_heads: [seen.head] });
  expect([box.engine.prompts.length, await box.changed('c'), await box.subjects()]).toEqual([4, ['c'], []]);

  await box.croft('land', 'app/a');
  await box.says('b', 'It was moved onto main, with the same change');
  await box.croft('land', 'app/b', '--head', seenOfB.head!);
  await box.arrives('c', 'done');
  expect(await box.subjects()).toEqual(['Do a', 'Do b', 'Do c']);
});

it('takes an approval back when a move alters the change', async () => {
  const box = await fakeTaskBox();
  await stackUp(box, ['a', 'touch a'], ['b', 'echo same > both; touch b', 'a']);
  await box.set('b', { status: 'approved' });
  await box.waits('b', /it lands after a/);
  await box.revise('a', '@@run echo same > both');
  await box.says('b', 'which has altered its change');
  expect((await box.arrives('b', 'review')).turned_down).toContain('Its approval no longer holds');
  await box.land('a');
  expect([await box.changed('b'), await box.subjects()]).toEqual([['b'], ['Do a']]);
});

it("tells a child's agent of a conflict with its parent's new work, and of a check that then fails", async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: "! test -f new -a -f old" }' });
  await stackUp(
    box,
    ['a', 'echo a > README.md'],
    ['clash', 'echo b > README.md\n@@mend echo both > README.md', 'a'],
    ['breaks', 'touch old\n@@mend mv old mended', 'a'],
  );
  await box.revise('a', '@@run echo other > README.md; touch new');
  await box.says('clash', /it conflicts with the work of a in README.md[^]*In review/);
  await box.says('breaks', /together with the work of a, the check [^]*In review/);
  expect([await box.changed('clash'), await box.changed('breaks')]).toEqual([['README.md'], ['mended']]);
  await box.croft('land', 'app/clash', 'app/breaks', 'app/a');
  expect(await box.inRepo('show', 'main:README.md')).toBe('both');
});

it('holds a child whose parent is unfinished, dropped or reverted, and says why', async () => {
  const box = await fakeTaskBox();
  box.queue('b', '@@run touch b', 'after: a');
  await box.inReview({ a: '@@run touch a\n@@question Which one?' });
  await box.waits('b', /it is after a, which is unfinished/);
  await box.revise('a', '@@run true');
  await box.arrives('b', 'review');

  await box.croft('drop', 'app/a');
  await box.waits('b', /it is after a, which was dropped/);
  expect((await box.run(['land', 'app/b'])).all).toContain('it lands after a, which was dropped');
  expect(await box.task('b')).toMatchObject({ status: 'approved', blocked: true });
  await box.set('b', { status: 'review' });

  box.write('app/tasks/a.md', box.source('a').replace('dropped', 'queued').replace('@@question', ''));
  await box.arrives('a', 'review');
  await box.croft('land', 'app/a');
  await box.croft('revert', 'app/a');
  await box.waits('b', /it is after a, which was reverted/);
  expect((await box.run(['land', 'app/b'])).exitCode).toBe(1);
  expect(await box.filesAt('main')).toEqual(['README.md']);
});

it("sheds a dropped parent's work once the child is no longer after it", async () => {
  const box = await fakeTaskBox();
  await stackUp(box, ['a', 'touch a'], ['b', 'touch b', 'a']);
  await box.croft('drop', 'app/a');
  box.write('app/tasks/b.md', box.source('b').replace(/^after: .*\n/m, ''));
  await box.says('b', 'It was moved onto main');
  await box.croft('land', 'app/b');
  expect(await box.filesAt('main')).toEqual(['README.md', 'b']);
});

it('says so when two parents conflict', async () => {
  const box = await fakeTaskBox();
  box.queue('c', '@@run touch c', 'after: [a, b]');
  await box.inReview({ a: '@@run echo a > README.md', b: '@@run echo b > README.md' });
  await box.waits('c', /it is after b, which conflicts with main, a in README.md/);
  await box.revise('b', '@@run git checkout main README.md; touch b');
  await box.arrives('c', 'review');
});

it('waits for done with stack: false', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { stack: false }' });
  box.queue('b', '@@run cp a b', 'after: a');
  await box.inReview({ a: '@@run touch a' });
  await box.waits('b', /it is after a, which is in review/);
  await box.land('a');
  await box.arrives('b', 'review');
  expect(await box.changed('b')).toEqual(['b']);
});

it.each([
  ['b', 'after: [a]', 'after: [aa]', 'it lands after aa, which is no task'],
  ['b', 'after: [a]', 'afer: [a]', '"afer" is not a known key'],
  ['a', 'status: review', 'status: review\nafter: b', 'after goes round in a circle'],
])('lands no child alone when %s gets %s changed to %s', async (name, before, after, reason) => {
  const box = await fakeTaskBox();
  await stackUp(box, ['a', 'touch a'], ['b', 'touch b', 'a']);
  await box.set('b', { status: 'approved' });
  await box.says('b', 'Approved.');
  box.write(`app/tasks/${name}.md`, box.source(name).replace(before, after));
  await box.waits('b', new RegExp(reason));
  expect(await box.subjects()).toEqual([]);
});

it('calls no task ready to land that is behind one to look at, and lands none whose parent was reset away', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: "true" }' });
  await stackUp(box, ['a', 'echo x > debug.log'], ['b', 'touch b', 'a']);
  expect(await box.croft('tasks')).toContain('it can land only after a');
  expect(await box.croft('land', '--ready')).toContain('No task is ready');
  await box.land('a');
  await box.says('b', 'It was moved onto main');
  await box.inRepo('reset', '--hard', 'HEAD~');
  await box.set('b', { status: 'approved' });
  expect(await box.waits('b', /it lands after a, which has been taken off main/)).toMatchObject({ blocked: true });
});
