import { expect, it } from 'vitest';
import { sendMessage } from '../../reconciler/features/agents/messages/send.ts';
import { expectAccessible, expectText, openBrowser, PHONE, visit } from '../support/browser.ts';
import { sandbox } from '../support/sandbox.ts';
import { appendRecords, turn } from '../support/transcript.ts';
import { addProject } from './fixture.ts';

it('charts usage by day and project, and shows and cancels a waiting message', async () => {
  const box = await sandbox();
  for (const slug of ['garden', 'shed']) addProject(box, slug, { account: 'unmapped' });
  const { url } = await box.up();
  const page = await openBrowser(PHONE);
  await visit(page, url);
  await page.getByRole('link', { name: 'Usage' }).tap();
  await page.waitForURL(`${url}/usage/`);
  await expectText(page, 'main').toContain('Nothing used');
  appendRecords(box.path('garden/.chats/a.jsonl'), ...turn('one'), ...turn('two'));
  appendRecords(box.path('shed/.chats/b.jsonl'), ...turn('three'));
  await page.reload();
  await expectText(page, '.amounts:not(#by-day) tbody th').toMatch(/garden\s+shed/);
  expect(
    await page
      .locator('.usage-chart rect')
      .evaluateAll((bars) => bars.map((bar) => Math.round(Number(bar.getAttribute('height'))))),
  ).toEqual([67, 33]);
  await expectText(page, '#by-day tbody').toMatch(/^\d{4}-\d\d-\d\d\s+3K/);
  const [chart, table] = await Promise.all(
    ['.usage-chart svg', '#by-day'].map((part) => page.locator(part).boundingBox()),
  );
  expect(chart!.y + chart!.height).toBeLessThan(table!.y);
  await expectAccessible(page);

  for (const path of ['chats/', 'chats/a/']) {
    await visit(page, `${url}/p/garden/${path}`);
    await expectText(page, 'main').toContain('2K tokens used');
  }

  await sendMessage(box.open(), { to: 'garden', message: 'Read <b>src/__init__.py</b>' });
  await visit(page, `${url}/status/`);
  await expectText(page, '#inbox').toMatch(/Read <b>src\/__init__.py<\/b>[^]*is not mapped/);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expectText(page, '#inbox').toContain('No message is waiting');
});
