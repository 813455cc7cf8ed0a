import axe from 'axe-core';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.ts';
import { tokenOf } from './login.ts';

/** One for all the tests of this process. Playwright ends it with the process. */
let launched: ReturnType<typeof launchChromium> | undefined;

/**
 * A fresh browser profile. The test fails on a console error that `expected` does not match, on a dialog that a script
 * opened, and on any request that would leave this machine, which is not sent.
 */
export async function openBrowser({ expected, ...options }: BrowserContextOptions & { expected?: RegExp } = {}) {
  const own = options.permissions && (await launchChromium({ isWhole: true }));
  const context = await (own ?? (await (launched ??= launchChromium()))).newContext(options);
  context.setDefaultTimeout(60_000);
  const faults: string[] = [];
  await context.route(
    ({ protocol, hostname }) => protocol.startsWith('http') && hostname !== '127.0.0.1',
    (route) => {
      faults.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  context.on('console', (message) => {
    if (message.type() === 'error' && !expected?.test(message.text())) faults.push(message.text());
  });
  context.on('weberror', (error) => faults.push(String(error.error())));
  context.on('dialog', (dialog) => {
    faults.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  onTestFinished(async () => {
    await context.close();
    await own?.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** Opens a served page, logged in. */
export async function open(page: Page, url: string) {
  await page.request.post(new URL('/login', url).href, { form: { token: tokenOf(url) }, maxRedirects: 0 });
  await page.goto(url);
}

/** The same, and waits until it hears from Croft. */
export async function visit(page: Page, url: string) {
  await open(page, url);
  await page.locator('html[data-link="up"]').waitFor();
}

export async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ iframes: false, preload: false })');
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
  expect(found, page.url()).toEqual([]);
}

export function expectText(page: Page, selector: string) {
  return expect.poll(async () => (await page.locator(selector).allInnerTexts()).join('\n'));
}

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
