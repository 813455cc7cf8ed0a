import { rmSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { expectAccessible, expectText, open, openBrowser } from '../support/browser.ts';
import { sandbox } from '../support/sandbox.ts';
import { addProject, MARKUP } from './fixture.ts';

const UNSCRIPTED = { javaScriptEnabled: false, expected: /status of 40[49]/ };

function valuesOf(page: Page) {
  return Promise.all(['Name', 'Summary', 'Repository', 'Existing'].map((label) => page.getByLabel(label).inputValue()));
}

it('creates a project without JavaScript, and keeps what was typed through a refusal', async () => {
  const box = await sandbox();
  addProject(box, 'garden');
  const { url } = await box.up();
  const repo = await box.repo('code');
  const page = await openBrowser(UNSCRIPTED);
  await open(page, url);
  await page.getByRole('link', { name: 'New Project' }).click();
  await page.getByLabel('Name').fill('Garden');
  await page.getByLabel('Summary').fill(`Café ${MARKUP}`);
  await page.getByLabel('Repository').fill(repo);
  await page.getByRole('button', { name: 'Create' }).click();
  await expectText(page, '.error').toMatch(/"garden" already exists\nChoose another name/);
  expect(await valuesOf(page)).toEqual(['Garden', `Café ${MARKUP}`, repo, '']);

  await page.getByLabel('Name').fill('Café App');
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/p/cafe-app/`);
  await expectText(page, '.heading p').toBe(`Café ${MARKUP}`);
  expect(box.exists('cafe-app/code/README.md')).toBe(true);
});

it('switches without JavaScript, from the top bar and from a project’s page', async () => {
  const box = await sandbox();
  for (const slug of ['garden', 'shed', 'shelf']) addProject(box, slug);
  const { url, api } = await box.up();
  const active = async () => (await api('GET', '/api/projects')).body.active_project;
  const page = await openBrowser({ ...UNSCRIPTED, viewport: { width: 390, height: 700 } });
  await open(page, url);
  await page.getByRole('link', { name: 'Switch project' }).click();
  await page.getByRole('searchbox').fill('she');
  await page.keyboard.press('Enter');
  await expectText(page, '.choices .clip').toBe('shed\nshelf');

  rmSync(box.path('shelf'), { recursive: true });
  await page.getByRole('button', { name: 'shelf' }).click();
  await expectText(page, 'main .error').toContain('shelf');
  expect(await page.getByRole('searchbox').inputValue()).toBe('she');
  await page.getByRole('button', { name: 'shed' }).click();
  await page.getByText('Active project').waitFor();
  await expectText(page, 'h1').toBe('shed');
  expect(await active()).toBe('shed');

  await page.goto(`${url}/root/files/`);
  expect(await page.getByText('Active project').isVisible()).toBe(false);
  await page.getByRole('button', { name: 'Make active' }).click();
  await page.getByText('Active project').waitFor();
  expect(await active()).toBe('default');
});

it('logs in, creates and switches without JavaScript', async () => {
  const box = await sandbox({ env: { CROFT_TOKEN: 'a-made-up-secret' } });
  const { url } = await box.up();
  const page = await openBrowser(UNSCRIPTED);
  await page.goto(`${url}/new/`);
  await page.getByLabel('Token').fill('a-made-up-secret');
  await page.keyboard.press('Enter');
  await page.getByLabel('Name').fill('Shed');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Make active' }).click();
  await page.getByText('Active project').waitFor();
  await page.getByRole('link', { name: 'Switch project' }).click();
  await expectText(page, '.choices .option:has(.tick) .clip').toBe('Shed');
});

// axe needs JavaScript, so here the page goes without its own script instead.
it.each(['light', 'dark'] as const)('keeps the plain forms accessible: %s', async (colorScheme) => {
  const box = await sandbox();
  addProject(box, 'garden');
  const { url } = await box.up();
  const page = await openBrowser({ expected: UNSCRIPTED.expected, colorScheme });
  await page.route(/app\.js/, (route) => route.fulfill({ contentType: 'text/javascript', body: '' }));
  for (const path of ['/p/garden/', '/switch/', '/switch/?q=nothing', '/new/']) {
    await open(page, url + path);
    await expectAccessible(page);
  }
  await page.getByLabel('Name').fill('Garden');
  await page.keyboard.press('Enter');
  await page.getByText('already exists').waitFor();
  await expectAccessible(page);
});
