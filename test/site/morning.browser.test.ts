import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectAccessible, expectText, openBrowser, PHONE, visit } from '../support/browser.ts';
import { MORNING, passNight } from '../support/morning.ts';
import { fakeTaskBox } from '../support/tasks.ts';

const DOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

it('lands what is ready in two taps, and takes one review through a second round, on a phone', async () => {
  const box = await fakeTaskBox(MORNING);
  const { url } = await box.serve();
  await passNight(box);
  const page = await openBrowser({ ...PHONE, expected: /409/ });
  const tap = (name: string | RegExp) => page.getByRole('button', { name }).tap();
  await visit(page, `${url}/tasks/`);
  await expectText(page, '#morning').toMatch(/3 ready\s+2 to look at\s+2 unfinished\s+1 failed\s+1 waiting/);
  await expectText(page, '[aria-label="Needs you"]').toContain('The agent asks: Which port?');
  await expectAccessible(page);

  await tap('Land 3 ready');
  await expectText(page, '#land-ready').toMatch(/app\/ready-1 at \w{7}/);
  await box.revise('ready-3', '@@run echo unseen > three.txt');
  await tap('Land them');
  await expectText(page, '#land-ready .error').toMatch(/2 tasks approved\.\napp\/ready-3 has changed since/);
  for (const name of ['ready-1', 'ready-2']) await box.arrives(name, 'done');
  expect(await box.filesAt('main')).toEqual(['notes.txt', 'one.txt', 'sum.js', 'test/sum.js', 'two.txt']);

  await visit(page, `${url}/p/app/tasks/bent/`);
  await expectText(page, '#verdict').toMatch(
    /^Look[^]*changes or removes the assertion[^]*base's tests and check put back/,
  );
  await page.getByRole('link', { name: 'test/sum.js:1' }).first().tap();
  expect(await page.locator('[data-file="test/sum.js"] ins + :target').isVisible()).toBe(true);
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Next' }).tap();
  await expectText(page, '.task-facts').toContain('app/junk');

  const number = (line: number) => page.getByRole('button', { name: `Remark on line ${line}` });
  expect((await number(4).boundingBox())!.height).toBeGreaterThanOrEqual(24);
  await number(4).tap();
  await page.getByLabel('Your remark').fill('Spell it 4. @@run sed -i s/four/4/ notes.txt; rm debug.log');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByLabel('Your remark').fill('Five is <b>fine</b>.');
  await tap('Add to review');
  await visit(page, page.url());
  await expectText(page, '[data-draft]').toMatch(/^Spell it 4.*\nFive is <b>fine<\/b>\.$/);
  const before = box.engine.prompts.length;
  await tap('Ask for changes 2');
  await tap('Send');
  await box.says('junk', /In review: ready/);
  expect(box.engine.prompts.slice(before)).toEqual([
    expect.stringMatching(/^On notes.txt, line 4:\n> four\n\nSpell it 4.*\n\nOn notes.txt, line 5:\n> five\n\nFive is/),
  ]);

  await expectText(page, '#verdict').toContain('Ready.');
  await expectText(page, '#since :is(ins, del)').toMatch(/^-\s*four\n\+\s*4$/);
  await expectText(page, '.round').toMatch(/notes.txt:4[^]*Spell it 4[^]*notes.txt:5/);
  expect([await page.locator('#changes').isVisible(), await page.locator('[data-lands]').isVisible()]).toEqual([
    false,
    false,
  ]);
  await expectAccessible(page);
  await tap('Show the change');
  await tap('Land');
  await box.arrives('junk', 'done');
  expect(box.read(join(box.app, 'notes.txt'))).toBe('one\ntwo\nthree\n4\nfive\n');

  await visit(page, `${url}/p/app/tasks/broken/`);
  await page.getByRole('link', { name: 'The whole log' }).tap();
  await expectText(page, '.log').toMatch(/the cause\n1\n[^]*\n1500\n[^]*\n3000\n/);
  await page.goBack();
  await page.locator('#bar').getByRole('button', { name: 'Retry' }).waitFor();

  await visit(page, `${url}/p/app/tasks/asks/`);
  await tap('Reply');
  await page.getByLabel('What should the agent do?').fill('8080. @@run echo 8080 > port.txt');
  await tap('Send');
  await expectText(page, '#since').toContain('port.txt');
});

it('writes a task, shows modes, pictures and checkpoints, and says why a landing waits until that is withdrawn', async () => {
  const box = await fakeTaskBox({ files: { 'run.sh': 'true\n', 'a.txt': 'one\n' } });
  const { url } = await box.serve();
  const page = await openBrowser(PHONE);
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).tap();
  await visit(page, `${url}/tasks/`);
  await tap('New task');
  await page.getByLabel('Project', { exact: true }).selectOption('app');
  const work = `chmod +x run.sh; echo ${DOT} | base64 -d > dot.png; echo two >> a.txt; yes | head -c 9000000 > big.txt`;
  await page.getByLabel('What is to be done?').fill(`${'Long'.repeat(13)}\n@@run ${work}`);
  await page.getByText('More', { exact: true }).tap();
  await page.locator('#new-task').getByLabel('Name').fill('looks');
  await tap('Add');
  await box.arrives('looks', 'review');

  await visit(page, `${url}/p/app/tasks/looks/`);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await expectText(page, '#changes h2').toMatch(/4 files, \+1 −0 \(lines unknown in 2\)/i);
  await expectText(page, '[data-file="run.sh"]').toContain('is now executable');
  expect(await page.getByAltText('dot.png, after').evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1);
  await page.locator('[data-file="a.txt"]').getByLabel('Viewed').tap();
  await visit(page, page.url());
  expect(await page.locator('[data-file="a.txt"]').getAttribute('open')).toBe(null);

  box.write(join(box.app, 'a.txt'), 'mine\n');
  await tap('Land');
  await expectText(page, '#reason').toMatch(/^It cannot land yet: .*a\.txt/);
  await tap('Withdraw approval');
  await box.arrives('looks', 'review');
  await page.locator('.rows').getByRole('link', { name: /^Long/ }).tap();
  await expectText(page, '#changes').toMatch(/Checkpoint \w{7}[^]*a\.txt/i);
});
