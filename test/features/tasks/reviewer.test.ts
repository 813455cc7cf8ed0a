import { expect, it } from 'vitest';
import { fakeTaskBox } from '../../support/tasks.ts';

const REVIEWED = { yaml: 'tasks: { check: "true", review: true }' };

it('sends remarks back to the worker once, and makes a finding of those that still stand', async () => {
  const box = await fakeTaskBox(REVIEWED);
  const work = '@@run echo one > a\n@@mend echo two >> a\n@@probe echo spoilt > a';
  await box.inReview({
    fine: work,
    mended: `${work}\n@@remark a:1 Add two.`,
    stands: `${work}\n@@insist a:2 Add three.`,
    mute: `${work}\n@@mute`,
    asks: '@@question Which?',
  });
  const tasks = Object.fromEntries(
    (await box.tasks()).map(({ name, verdict, findings }) => [name, [verdict, ...findings]]),
  );
  expect(tasks).toMatchObject({
    fine: ['ready'],
    mended: ['ready'],
    stands: ['look', { code: 'reviewer', message: 'Add three.', file: 'a', line: 2 }],
    mute: [
      'look',
      { code: 'reviewer', message: expect.stringContaining('The reviewer failed: it did not call finish') },
    ],
  });
  const reviews = (name: string) => box.engine.prompts.filter((text) => text.includes(`<task>\n# Do ${name}\n`));
  expect(Object.keys(tasks).map((name) => `${name} ${reviews(name).length}`)).toEqual([
    'asks 0',
    'fine 1',
    'mended 2',
    'mute 1',
    'stands 2',
  ]);
  expect(reviews('mended')[1]).toMatch(/An earlier review.*\n- a:1: Add two\.[^]*\+one\n\+two/);

  await box.land('mended');
  expect(await box.inRepo('show', 'main:a')).toBe('one\ntwo');
  await expect.poll(() => box.inRepo('worktree', 'list')).not.toContain('.review-');
});

it('lets the reviewer go when the person sends a message or drops the task', async () => {
  const box = await fakeTaskBox(REVIEWED);
  box.queue('a', '@@run touch a\n@@probe exec sleep 120');
  await box.start();
  const reviews = () => box.engine.prompts.filter((text) => text.startsWith('Review the work')).length;
  await expect.poll(reviews).toBe(1);
  expect(await box.task('a')).toMatchObject({ status: 'running', head: null, verdict: null });
  await box.engine.send(box.runOf('a'), '@@run touch b');
  await expect.poll(reviews).toBe(2);
  await box.set('a', { status: 'dropped' });
  await box.says('a', 'stays, with its work');
  expect([box.engine.has('app-reviewer_a'), await box.worktrees()]).toEqual([false, 0]);
});

it('makes a finding of a reviewer that takes longer than maxMinutes', async () => {
  const box = await fakeTaskBox(REVIEWED);
  box.queue('a', '@@run touch a\n@@probe exec sleep 120');
  await box.start();
  await expect.poll(() => box.engine.has('app-reviewer_a')).toBe(true);
  box.configure('tasks: { check: "true", review: true, maxMinutes: 0.001 }');
  const { verdict, findings } = await box.arrives('a', 'review');
  expect([verdict, findings[0].message]).toEqual(['look', 'The reviewer failed: it took over 0.001 minutes.']);
});
