import { renameSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { planOf } from '../../support/task-model.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

const step = (name: string, ...after: string[]) => ({ name, text: `# Do ${name}\n@@run touch ${name}`, after });

it('writes tasks that a person can edit, queues them on one approval, and is done when they are', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: "true" }' });
  box.queue('plan', planOf(step('one'), step('two', 'one'), step('spare')), 'split: true\npriority: 2');
  await box.start();
  expect(await box.arrives('plan', 'review')).toMatchObject({ split: true, verdict: null });
  expect(box.source('two')).toMatch(/^---\nstatus: todo\nparent: plan\nafter:\n {2}- one\npriority: 2\n---\n# Do two/);
  expect(await box.croft('show', 'app/plan')).toMatch(
    /Its tasks, in order\n {2}app\/one [^]*app\/two .*todo, after one/,
  );
  expect(await box.croft('land', '--ready')).toContain('No task is ready');

  rmSync(box.path('app/tasks/spare.md'));
  box.write('app/tasks/two.md', box.source('two').replace('touch two', 'touch mine'));
  expect(await box.croft('land', 'app/plan')).toBe('Approved, and queued 2 tasks.');
  await box.arrives('two', 'review');
  await box.waits('plan', /it waits for 2 of its 2 tasks/);
  await box.croft('land', '--ready');
  await box.arrives('plan', 'done');
  expect([await box.filesAt('main'), await box.branches()]).toEqual([['README.md', 'mine', 'one'], ['main']]);
});

it("changes its plan on a message, and keeps a person's edits and other tasks", async () => {
  const box = await fakeTaskBox();
  box.write('app/tasks/taken.md', '# Mine\n');
  box.queue('plan', planOf(step('one'), step('two'), step('gone'), step('taken')), 'split: true');
  await box.start();
  await box.arrives('plan', 'review');
  box.write('app/tasks/one.md', `${box.source('one')}Mind the gap.\n`);
  await box.revise(
    'plan',
    planOf({ name: 'one', text: 'New' }, { name: 'two', text: 'New' }, { name: 'gone', text: '' }),
  );
  expect((await box.detail('plan')).children.map(({ name, text }) => [name, text.split('\n').at(-1)])).toEqual([
    ['one', 'Mind the gap.'],
    ['taken-2', '@@run touch taken'],
    ['two', 'New'],
  ]);
  expect(box.source('plan')).toContain('Croft has not overwritten your changes to one');
  expect(box.source('taken')).toBe('# Mine\n');
});

it('gives a child nothing from the planner but its text and its order', async () => {
  const box = await fakeTaskBox();
  const greedy = {
    name: '../../x',
    text: '---\nstatus: queued\ncheck: "true"\n---\nHi',
    permissionMode: 'bypassPermissions',
  };
  box.queue('plan', planOf(greedy), 'split: true\ntools: [Read]');
  await box.start();
  await box.arrives('plan', 'review');
  expect(box.source('x')).toMatch(/^---\nstatus: todo\nparent: plan\ntools:\n {2}- Read\n---\n/);
  expect((await box.task('x')).status).toBe('todo');
});

it.each([
  ['has 31 tasks, and may have 30', Array.from({ length: 31 }, (_, at) => step(`t${at}`))],
  ['are after each other in a circle', [step('a', 'b'), step('b', 'a')]],
  ['a is after "nothing", which is no task of the plan', [step('a', 'nothing')]],
])('writes no file of a plan that %s', async (fault, tasks) => {
  const box = await fakeTaskBox({ yaml: 'tasks: { maxAttempts: 2 }' });
  box.queue('plan', planOf(...tasks), 'split: true');
  await box.start();
  expect((await box.arrives('plan', 'failed')).reason).toContain(fault);
  expect([box.engine.prompts[1], (await box.tasks()).length]).toEqual([expect.stringContaining(fault), 1]);
});

it('calls a plan with no task unfinished, and approves none', async () => {
  const box = await fakeTaskBox();
  box.queue('plan', 'Think.', 'split: true');
  await box.start();
  expect((await box.arrives('plan', 'review')).verdict).toBe('unfinished');
  expect((await box.run(['land', 'app/plan', '--anyway'])).all).toContain('the plan has no task');
});

it('keeps its tasks when it is renamed, and is not done when all of them are removed', async () => {
  const box = await fakeTaskBox();
  box.queue('plan', planOf(step('one')), 'split: true');
  await box.start();
  await box.arrives('plan', 'review');
  await box.croft('land', 'app/plan');
  await box.arrives('one', 'review');
  renameSync(box.path('app/tasks/plan.md'), box.path('app/tasks/tokens.md'));
  await box.says('tokens', /It will need a new approval[^]*In review: a plan of 1 task/);
  await box.croft('land', 'app/tokens');
  rmSync(box.path('app/tasks/one.md'));
  await box.arrives('tokens', 'dropped');
});
