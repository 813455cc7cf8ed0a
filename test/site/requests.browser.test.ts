import { expect, it } from 'vitest';
import { expectAccessible, expectText, openBrowser, PHONE, visit } from '../support/browser.ts';
import { callTool } from '../support/mock-api.ts';
import { askingBox, bash, TWO_QUESTIONS, use } from '../support/requests.ts';

const FITS = 'document.documentElement.scrollWidth <= 390';

it('allows, denies, answers and approves on a phone, with a token and no terminal', async () => {
  const box = await askingBox('agents: { sky: {}, planner: { permissionMode: plan } }', {
    CROFT_TOKEN: 'made-up-s3cret',
  });
  const { url } = await box.up();
  const page = await openBrowser(PHONE);
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).tap();
  await page.goto(url);
  await page.getByLabel('Token').fill('made-up-s3cret');
  await tap('Log in');

  const command = `echo ${'long '.repeat(200)}<b>\u200B > allowed\ntouch too`.replace('<b>', '"<b>"');
  const allowed = await box.provoke(bash(command));
  await expect.poll(() => page.locator('.request .exact').textContent()).toBe(command.replace('\u200B', '⟨U+200B⟩'));
  expect(await page.evaluate(FITS)).toBe(true);
  await tap('Allow');
  await box.answer(allowed.message);
  expect(box.exists('bees/too')).toBe(true);

  box.write('bees/hive.txt', 'one\ntwo\n');
  const file_path = box.path('bees/hive.txt');
  await box.ask('bees', use('Read', { file_path }));
  const denied = await box.provoke(use('Edit', { file_path, old_string: 'two', new_string: 'three' }));
  await expectText(page, '.request :is(del, ins)').toMatch(/^-two\s+\+three/);
  await expectText(page, '.granting li').toContain('acceptEdits');
  await page.getByLabel('Why not').fill('Two is right');
  await expectAccessible(page);
  await tap('Deny');
  await box.answer(denied.message);
  expect([box.results().at(-1), box.read(file_path)]).toEqual([expect.stringContaining('Two is right'), 'one\ntwo\n']);

  const asked = await box.provoke(TWO_QUESTIONS);
  await visit(page, `${url}/p/bees/agents/sky/`);
  await page.getByRole('radio', { name: 'Blue' }).tap();
  await tap('Answer');
  await expectText(page, '.request .error').toContain('no answer yet: Which sizes?');
  await page.getByRole('checkbox', { name: 'The M one' }).tap();
  await page.getByLabel('Your own answer to: Which sizes?').fill('XXL');
  await expectAccessible(page);
  await tap('Answer');
  await box.answer(asked.message);
  expect(box.results().at(-1)).toMatch(/Which colour\?.{1,6}Blue.*Which sizes\?.{1,6}M.{1,8}XXL/);

  box.claude.mock.options.respond = ({ body, prompt, toolResult }) => {
    const plan = /\/[^\s"]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(body.messages))?.[0];
    if (prompt === 'Make a plan')
      return callTool('Write', { file_path: plan, content: '# Requeen\n\n1. Find **her**\n' });
    return JSON.stringify(toolResult ?? '').includes('File created') ? callTool('ExitPlanMode', {}) : undefined;
  };
  const planned = await box.provoke('Make a plan', 'bees/planner');
  await visit(page, `${url}/requests/${planned.request.id}/`);
  await expectText(page, '.request .prose strong').toBe('her');
  await tap('Approve');
  await page.waitForURL(`${url}/p/bees/agents/planner/`);
  await box.answer(planned.message);
  expect(box.results().at(-1)).toContain('approved your plan');
});

it('clears a request that the terminal has answered, and tells a page that was too late', async () => {
  const box = await askingBox();
  const { url } = await box.up();
  const live = await openBrowser();
  const asleep = await openBrowser({ ...PHONE, expected: /409/ });
  for (const page of [live, asleep]) await visit(page, url);
  const { message, request } = await box.provoke(bash('touch wanted'));
  await asleep.routeWebSocket('**/ws', () => {});
  await asleep.route(`**/requests/${request.id}/`, (route) =>
    route.request().isNavigationRequest() ? route.continue() : undefined,
  );
  await asleep.goto(`${url}/requests/${request.id}/`);

  await live.locator('.request').waitFor();
  await box.answerDialog('Enter');
  await live.locator('.request').waitFor({ state: 'detached' });
  expect((await box.answer(message)).reply).toBe('tool done');

  await asleep.getByRole('button', { name: 'Deny' }).tap();
  await expectText(asleep, '.request .error').toContain('no longer open');
  await visit(live, `${url}/requests/${request.id}/`);
  await expectText(live, 'main').toContain('That request is over');
});

it('keeps the login and what was typed over a restart', async () => {
  const box = await askingBox();
  const server = await box.up();
  const page = await openBrowser({ expected: /WebSocket|net::/ });
  await visit(page, `${server.url}/p/bees/`);
  const { message } = await box.provoke(bash('touch wanted'));
  await page.getByLabel('Why not').fill('Not yet');
  await server.stop();
  await page.getByText('Croft is not answering').waitFor();
  await box.up(['--port', new URL(server.url).port]);
  await page.locator('html[data-link="up"]').waitFor();
  await page.getByRole('button', { name: 'Deny' }).click();
  await box.answer(message);
  expect(box.results().at(-1)).toContain('Not yet');
});

it('says so of a dialog that it cannot carry, and shows the screen', async () => {
  const box = await askingBox();
  const { url } = await box.up();
  await box.ask('bees', 'Hello');
  await box.type('bees-sky', '/model');
  await box.press('bees-sky', 'Enter');
  const page = await openBrowser();
  await visit(page, `${url}/p/bees/`);
  await expectText(page, '.callout').toMatch(/Croft cannot carry this dialog[^]*Select model/);
  expect((await box.run(['answer'])).stderr).toContain('croft attach bees-sky');
});

it('can be installed, and raises a notification for a request until that is answered', async () => {
  const box = await askingBox();
  const { url, api } = await box.up();
  const page = await openBrowser({ permissions: ['notifications'] });
  // Playwright makes every page believe that it has the focus.
  await page.addInitScript('document.hasFocus = () => false');
  await visit(page, url);
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send('Page.getAppManifest');
  expect([errors, JSON.parse(data ?? '')]).toMatchObject([[], { display: 'standalone', start_url: '/' }]);
  const { installabilityErrors } = await devtools.send('Page.getInstallabilityErrors');
  expect(installabilityErrors.filter(({ errorId }) => errorId !== 'in-incognito')).toEqual([]);

  const shown = () =>
    page.evaluate(`navigator.serviceWorker.getRegistration('/assets/').then(async (registration) =>
      ((await registration?.getNotifications()) ?? []).map(({ title, body, data }) => [title, body, data]))`);
  await expectText(page, '[data-need]').toBe('Nobody');
  const { request, route } = await box.provoke(bash('touch wanted'));
  await expect.poll(shown).toEqual([['bees/sky is waiting', 'touch wanted', `/requests/${request.id}/`]]);
  await api('POST', route, { decision: 'allow' });
  await expect.poll(shown).toEqual([]);
});

it('opens a long request at its top, keeps choices with commas apart, and shows in the chat what became of each', async () => {
  const box = await askingBox();
  const { url } = await box.up();
  const page = await openBrowser(PHONE);
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).tap();
  await box.ask('bees', 'Hello');
  await visit(page, `${url}/p/bees/agents/sky/`);
  await page.evaluate('scrollTo(0, document.documentElement.scrollHeight)');
  const denied = await box.provoke(bash(Array.from({ length: 13 }, (_, at) => `touch file-${at}`).join('\n')));
  await expectText(page, '.request .exact').toContain('file-12');
  await expectText(page, '.messages').toContain('touch file-0');
  const [bar, card] = await Promise.all(['.topbar', '.request'].map((part) => page.locator(part).boundingBox()));
  expect(card!.y).toBeGreaterThanOrEqual(bar!.y + bar!.height);
  await tap('Deny');
  await box.answer(denied.message);

  const options = ['Mon, Tue', 'Thu'].map((label) => ({ label, description: 'Days' }));
  const asked = await box.provoke(
    use('AskUserQuestion', { questions: [{ question: 'When?', header: 'When', options, multiSelect: true }] }),
  );
  for (const { label } of options) await page.getByRole('checkbox', { name: label }).tap();
  await tap('Answer');
  await box.answer(asked.message);
  expect(box.results().at(-1)).toMatch(/"Mon, Tue\\*",/);
  await expectText(page, '.tool summary').toMatch(/^Bash[^]*denied\s+Question\s+When\?\s+answered$/);
  await expectText(page, '.tool[open] .result').toContain('Mon, Tue');
});
