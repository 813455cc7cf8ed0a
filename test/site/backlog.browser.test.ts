import { expect, it } from 'vitest';
import { expectAccessible, expectText, openBrowser, PHONE, visit } from '../support/browser.ts';
import { planOf } from '../support/task-model.ts';
import { fakeTaskBox } from '../support/tasks.ts';

it('asks for a plan, approves it, lands its stack, and reverts a task and lands it again', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { check: "true" }' });
  const { url } = await box.serve();
  const page = await openBrowser(PHONE);
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).tap();
  const plan = planOf(
    { name: 'store', text: '# Add a store\nKeep it <b>small</b>.\n\n@@run echo 1 >> store' },
    { name: 'api', text: '# Serve it\n@@run touch api', after: ['store'] },
  );
  await visit(page, `${url}/p/app/tasks/`);
  await tap('New task');
  await page.getByLabel('What is to be done?').fill(`Plan\n${plan}`);
  await page.locator('#new-task summary').tap();
  await page.getByLabel('Ask for a plan').check();
  await tap('Add');
  await box.arrives('plan', 'review');

  await visit(page, `${url}/p/app/tasks/plan/`);
  await expectText(page, '#planned').toMatch(/Add a store[^]*Keep it <b>small<\/b>[^]*app\/api · after store/);
  await expectAccessible(page);
  await tap('Approve');
  const seen = await box.arrives('api', 'review');

  await visit(page, `${url}/p/app/tasks/api/`);
  await expectText(page, '#stack').toMatch(/Add a store[^]*Serve it/);
  await expectAccessible(page);
  await box.revise('store', '@@run echo 2 >> store');
  await expectText(page, '.task-facts').not.toContain(seen.head!.slice(0, 7));
  await tap('Land');
  await expectText(page, '#reason').toBe('It lands after store, which is in review');
  await box.land('store');
  await box.arrives('api', 'done');

  await tap('Revert');
  await tap('Revert it');
  await box.says('api', 'Reverted on main');
  expect(await box.filesAt('main')).toEqual(['README.md', 'store']);
  await tap('Queue');
  await tap('Show the change');
  await box.arrives('api', 'review');
  await tap('Land');
  await box.says('api', /Reverted on main[^]*Landed on main/);
  expect(await box.subjects()).toEqual(['Add a store', 'Serve it', 'Revert "Serve it"', 'Serve it']);
});
