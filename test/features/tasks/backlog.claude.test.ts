import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { planOf, stepByStep } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

/** A chain of four, whose last three are the top, one side and the foot of a diamond. */
const AFTER = { schema: [], store: ['schema'], api: ['store'], cli: ['store'], docs: ['api', 'cli'], lint: [] };

it('takes a sentence through a plan and a stack to the base, with one approval for each', async () => {
  const box = await taskBox({ yaml: 'tasks: { check: test -f README.md }', isConfined: true });
  const tasks = Object.entries(AFTER).map(([name, after]) => ({
    name,
    after,
    text: `# Do ${name}\n@@run cat README.md ${after.join(' ')} > ${name}`,
  }));
  await box.up();
  await box.croft('task', 'app', '--split', '--name', 'plan', `Build it\n${planOf(...tasks)}`);
  await box.arrives('plan', 'review');
  await box.croft('land', 'app/plan');
  for (const name of Object.keys(AFTER)) await box.arrives(name, 'review');
  expect(await box.changed('docs')).toEqual(['docs']);

  await box.croft('send', 'app/schema', '@@run echo new > extra');
  await until(async () => (await box.filesAt((await box.task('docs')).head!)).includes('extra'));
  await box.arrives('docs', 'review');
  await box.croft('land', '--ready');
  expect(await box.subjects()).toEqual(['schema', 'store', 'api', 'cli', 'docs', 'lint'].map((name) => `Do ${name}`));
  await box.arrives('plan', 'done');
  expect([await box.branches(), await box.worktrees()]).toEqual([['main'], 0]);
});

it.each([true, false])('lets a planner read its checkout and change nothing, confined: %s', async (isConfined) => {
  const box = await taskBox({ isConfined });
  const dir = box.path('app/.work/task-plan');
  box.write(`${box.home}/private.txt`, 'not for it');
  const { respond, results } = stepByStep(
    [
      ['Read', { file_path: `${dir}/README.md` }],
      // One that is not confined would ask a person, as any agent does.
      ['Read', { file_path: isConfined ? `${box.home}/private.txt` : `${dir}/missing` }],
      ['Write', { file_path: `${dir}/made`, content: 'x' }],
      ['Bash', { command: 'touch made' }],
      ['mcp__croft__add_task', { name: 'one', text: 'One' }],
    ],
    'Read',
  );
  box.claude.mock.options.respond = respond;
  await box.up();
  box.queue('plan', 'Plan it.', 'split: true');
  await box.arrives('plan', 'review');
  expect(results.map(({ isError }) => isError)).toEqual([false, true, true, true, false]);
  expect([box.exists(`${dir}/made`), (await box.task('one')).status]).toEqual([false, 'todo']);
});
