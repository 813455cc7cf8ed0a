import { expect, it } from 'vitest';
import { expectAccessible, expectText, open, openBrowser, visit } from '../support/browser.ts';
import { fetchLoggedIn } from '../support/login.ts';
import { sandbox } from '../support/sandbox.ts';
import {
  appendBulk,
  appendRecords,
  call,
  chain,
  reply,
  result,
  rewoundChat,
  sidechain,
  turn,
  user,
} from '../support/transcript.ts';
import { addGarden, addProject, CHAT, GARDEN_PAGES, MARKUP, ODD_NAME } from './fixture.ts';

async function servedGarden() {
  const box = await sandbox();
  addGarden(box);
  return { box, ...(await box.up()) };
}

it.each([
  { colorScheme: 'light', viewport: { width: 1280, height: 800 } },
  { colorScheme: 'dark', viewport: { width: 360, height: 700 } },
] as const)('keeps every page accessible and within the window, and markup as text: $colorScheme', async (options) => {
  const { url } = await servedGarden();
  const page = await openBrowser(options);
  for (const path of [
    '/',
    '/manage/',
    '/status/',
    '/new/',
    '/switch/',
    '/search/?q=Tomatoes',
    '/root/',
    ...GARDEN_PAGES,
  ]) {
    await visit(page, url + path);
    await page.evaluate('document.querySelectorAll("details").forEach((each) => (each.open = true))');
    await expectAccessible(page);
    expect(await page.locator('img[src="x"], main script, a[href^="javascript"]').count(), path).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'), path).toBe(true);
    if (path.startsWith('/p/')) await expectText(page, 'h1').toBe(`Garden ${MARKUP}`);
  }
});

it('can be read and searched without JavaScript', async () => {
  const { url } = await servedGarden();
  const page = await openBrowser({ javaScriptEnabled: false });
  await open(page, url);
  expect(await page.locator('button:visible').count()).toBe(0);
  await page.getByRole('link', { name: 'Garden' }).click();
  await expectText(page, 'article').toContain(`Tomatoes ${MARKUP}`);
  await page.getByRole('link', { name: 'Files' }).click();
  await page.getByRole('link', { name: ODD_NAME }).click();
  await expectText(page, '.source code').toBe('odd');
  await page.getByRole('link', { name: 'Search' }).click();
  await page.getByRole('searchbox').fill('planted');
  await page.keyboard.press('Enter');
  await page.locator('#hits a').first().click();
  await expectText(page, '.message.assistant').toContain(`Planted ${MARKUP}`);
});

it('follows relative links and images, and never runs authored HTML or SVG', async () => {
  const { url } = await servedGarden();
  const page = await openBrowser({ expected: /Blocked script execution/ });
  await visit(page, `${url}/p/garden/`);
  await page.getByRole('link', { name: 'plan', exact: true }).click();
  await expectText(page, '[aria-current="page"]').toBe('plan.md');
  await expect
    .poll(() => page.evaluate('[...document.querySelectorAll("article img")].map((img) => img.naturalWidth)'))
    .toEqual([1, 9]);

  await visit(page, `${url}/p/garden/files/index.html`);
  expect(await page.frameLocator('iframe').locator('h1').innerText()).toBe('Layout');
  for (const file of ['index.html', 'sun.svg']) await page.goto(`${url}/p/garden/raw/${file}`);
  const script = await fetchLoggedIn(`${url}/p/garden/raw/water.py`);
  expect(script.headers.get('content-disposition')).toMatch(/^attachment/);
});

it("marks rewound turns, and folds a subagent's work under its call", async () => {
  const { box, url } = await servedGarden();
  const records = rewoundChat();
  const answer = { ...result('1', 'Nine'), toolUseResult: { agentId: 'a1' } };
  const asked = [
    user('Count the hives'),
    call('1', 'Agent', { description: 'Count' }),
    answer,
    reply('There are nine.'),
  ];
  appendRecords(box.path('garden/.chats/paint.jsonl'), ...records, ...chain(records.at(-1)!, ...asked));
  const work = sidechain(
    user('Count them'),
    call('2', 'Bash', { command: 'ls' }),
    result('2', 'a'),
    reply('By the hedge.'),
  );
  appendRecords(box.path('garden/.chats/paint/subagents/agent-a1.jsonl'), ...work);
  const page = await openBrowser();
  await visit(page, `${url}/p/garden/chats/paint/`);
  await expectText(page, '.rewound').toMatch(/rewound\s+Paint it purple[^]*mix purple[^]*Purple it is.$/);
  expect(await page.getByText('By the hedge.').isVisible()).toBe(false);
  await page.locator('summary', { hasText: 'subagent' }).click();
  await page.getByText('By the hedge.').waitFor();
  await expectAccessible(page);

  await visit(page, `${url}/search/?q=paint+purple`);
  await expectText(page, '#hits .badge').toBe('rewound');
});

it('opens a long chat at its end, follows it, and pages back', async () => {
  const { box, url } = await servedGarden();
  const file = box.path(`garden/.chats/${CHAT}.jsonl`);
  appendBulk(file, 20);
  appendRecords(file, ...turn('Anything new?', 'Not yet.'));
  const page = await openBrowser();
  await visit(page, `${url}/p/garden/chats/${CHAT}/`);
  expect(await page.locator('.message').count()).toBeLessThan(200);
  await page.locator('.tool summary').last().click();
  await page.keyboard.press('End');
  await expect.poll(() => page.evaluate('document.body.scrollHeight - scrollY - innerHeight')).toBeLessThan(2);

  appendRecords(file, ...turn('And now?', 'Seedlings.'), '{"type":"user","mess');
  const answer = page.getByText('Seedlings.');
  expect((await answer.boundingBox())!.y).toBeLessThan(page.viewportSize()!.height);
  expect(await page.locator('.tool').last().getAttribute('open')).toBe('');
  await page.getByRole('link', { name: 'Earlier messages' }).click();
  await page.getByRole('link', { name: 'Latest messages' }).waitFor();
  expect(await answer.count()).toBe(0);
});

it('shows uncommitted changes, commits and where each setting comes from', async () => {
  const box = await sandbox({ settings: 'defaults:\n  model: small\n' });
  addProject(box, 'app', { repo: await box.repo('code'), maxTurns: 5 });
  await box.croft('reconcile');
  await box.git('add', '-A');
  await box.git('commit', '-m', `Add ${MARKUP}`);
  box.write('app/notes.md', 'a new note\n');
  box.write('app/code/README.md', 'a new line\n');
  const { url } = await box.up();
  const page = await openBrowser();

  await visit(page, `${url}/p/app/changes/`);
  await expectText(page, 'ins').toMatch(/\+a new note[^]*\+a new line|\+a new line[^]*\+a new note/);
  await visit(page, `${url}/p/app/history/`);
  await expectText(page, 'main').toContain(`Add ${MARKUP}`);
  await visit(page, `${url}/p/app/settings/`);
  for (const row of [/model\s+small\s+croft.yaml/, /maxTurns\s+5\s+project.yaml/, /docker\s+false\s+built-in/]) {
    await expectText(page, 'tr').toMatch(row);
  }
});

it('marks a plan that was sent back, and a message that was sent again', async () => {
  const box = await sandbox();
  addProject(box, 'bees');
  const denial = { ...result('plan', 'Not yet', true), toolDenialKind: 'user-rejected' };
  const refusal = reply('API Error: 429', { isApiErrorMessage: true });
  appendRecords(
    box.path('bees/.chats/one.jsonl'),
    user('Plan it'),
    refusal,
    user('Plan it'),
    call('plan', 'ExitPlanMode', {}),
    denial,
  );
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, `${url}/p/bees/chats/one/`);
  await expectText(page, '.messages .badge').toMatch(/^sent again\s+sent back$/);
});
