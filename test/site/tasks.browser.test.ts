import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectAccessible, expectText, openBrowser, visit } from '../support/browser.ts';
import { filesWith } from '../support/files.ts';
import { fetchLoggedIn } from '../support/login.ts';
import { until } from '../support/sandbox.ts';
import { fakeTaskBox, taskBox } from '../support/tasks.ts';

it('reports the morning, carries a remark on a line to the agent, and lands, on a phone', async () => {
  const files = { 'a.js': 'const one = 1;\nconst two = 2;\n', 'old.txt': 'the same\n' };
  const box = await taskBox({ files, yaml: 'tasks: { check: echo all is well, stack: false }' });
  const { url } = await box.up();
  const page = await openBrowser({ viewport: { width: 390, height: 800 } });
  await visit(page, `${url}/tasks/`);
  await expectText(page, 'main').toContain('No tasks');

  box.queue('fix', `@@run echo 'const three = "<img src=x>";' >> a.js; mv old.txt new.txt; seq 30000 > huge.txt`);
  box.queue('later', 'Text', 'after: fix');
  await expectText(page, '[aria-label="Ready"]').toContain('Do fix');
  await expectText(page, '[aria-label="Waiting"]').toContain('it is after fix');
  await expectAccessible(page);
  await visit(page, `${url}/`);
  await page.getByRole('link', { name: 'app/fix' }).click();

  await expectText(page, 'main').toMatch(/I have done it[^]*echo all is well\s+passed[^]*old.txt → new.txt/);
  await expectText(page, '[data-file="a.js"] ins').toContain('const three = "<img src=x>";');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectAccessible(page);
  await page.locator('[data-file="a.js"] ins .number').click();
  await page.getByLabel('Your remark').fill('Use a number. @@run echo "const four = 4;" >> a.js');
  await page.getByRole('button', { name: 'Add to review' }).click();
  await page.getByRole('button', { name: 'Ask for changes' }).click();
  await page.getByRole('button', { name: 'Send' }).click();
  await until(() => box.prompts().some((prompt) => /On a.js, line 3:\n> const three.*\n\nUse a number/.test(prompt)));
  await expectText(page, '#since [data-file="a.js"] ins').toContain('four');

  const out = join(box.dir, 'out');
  await box.croft('build', '--out', out);
  expect(filesWith(out, /Do fix/)).toEqual(expect.arrayContaining(['tasks/index.html', 'p/app/tasks/fix/index.html']));
  expect(filesWith(join(out, 'p/app/tasks'), /data-do="\w+-task"|const two/)).toEqual([]);

  await expectText(page, '#verdict').toContain('Ready.');
  await page.getByRole('button', { name: 'Show the change' }).click();
  await page.getByRole('button', { name: 'Land' }).click();
  await expectText(page, '.heading .badge').toContain('done');
  expect(box.read(join(box.app, 'a.js'))).toContain('four');
  await box.arrives('fix', 'done');
  expect((await fetchLoggedIn(`${url}/p/app/agents/task_fix/`)).status).toBe(200);
  await page.locator('[data-file="huge.txt"] summary').click();
  await page.getByRole('link', { name: 'Show all of it' }).click();
  await expectText(page, '[aria-label="Pages of this diff"]').toContain('Page 1 of 16');
  await page.getByRole('link', { name: 'Last' }).click();
  await expectText(page, 'ins:has([data-line="30000"])').toContain('30000');

  await visit(page, `${url}/p/app/tasks/later/`);
  await page.getByRole('button', { name: 'Drop' }).click();
  await page.getByRole('button', { name: 'Drop it' }).click();
  await box.arrives('later', 'dropped');
});

it('withdraws Land when the work changes under an open page, until the change has been shown', async () => {
  const box = await fakeTaskBox();
  box.queue('fix', '@@run touch seen');
  const { url } = await box.serve();
  await box.arrives('fix', 'review');
  const page = await openBrowser({ expected: /409/ });
  await visit(page, `${url}/p/app/tasks/fix/`);
  await expectText(page, '.message-text').toContain('Croft-Task: app/fix');
  const land = page.locator('[data-do="land-task"]');
  expect([await land.isVisible(), await page.locator('#unseen').isVisible()]).toEqual([true, false]);

  await box.revise('fix', '@@run touch unseen');
  await expect.poll(() => page.locator('#unseen').isVisible()).toBe(true);
  expect(await land.isVisible()).toBe(false);
  // A press that was on its way as the page changed.
  await land.dispatchEvent('click');
  await expectText(page, '#toast').toContain('has changed since');
  expect((await box.task('fix')).status).toBe('review');

  await page.getByRole('button', { name: 'Show the change' }).click();
  await land.click();
  await box.arrives('fix', 'done');
  expect(await box.filesAt('main')).toEqual(['README.md', 'seen', 'unseen']);
});
