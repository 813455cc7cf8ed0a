import { expect, it } from 'vitest';
import { expectAccessible, expectText, openBrowser, PHONE } from '../support/browser.ts';
import { sandbox } from '../support/sandbox.ts';

it('leads from a first start to a working page by one link, and tells any other browser how to get in', async () => {
  const box = await sandbox({ init: false, isPlain: true });
  const { url, output } = await box.up();
  const page = await openBrowser();
  await page.goto(/http\S+code=\S+/.exec(output())![0]);
  await page.locator('html[data-link="up"]').waitFor();
  expect(page.url()).toBe(`${url}/`);

  const other = await openBrowser(PHONE);
  await other.goto(url);
  await expectText(other, 'main').toContain('croft open');
  await expectAccessible(other);
});
