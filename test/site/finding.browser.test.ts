import { expect, it } from 'vitest';
import { expectText, open, openBrowser, PHONE, visit } from '../support/browser.ts';
import { sandbox } from '../support/sandbox.ts';
import { appendRecords, turn } from '../support/transcript.ts';
import { addGarden, addProject } from './fixture.ts';

const filler = (count: number) => 'Nothing of note.\n\n'.repeat(count);
/** The marked words, if they are in view. */
const MARKED = `[...(CSS.highlights.get('found') ?? [])]
  .filter((range) => { const { top, bottom } = range.getBoundingClientRect(); return top > 40 && bottom < innerHeight; })
  .map(String).join()`;

it('lands on the words of a hit or a line, and marks them', async () => {
  const box = await sandbox();
  addProject(box, 'bees');
  box.write('bees/OVERVIEW.md', 'See [the count](count.py#L120).\n');
  box.write('bees/log.md', `At the top.\n\n${filler(100)}The **old** queen left.\n\n${filler(100)}`);
  box.write('bees/count.py', Array.from({ length: 300 }, (_, at) => `hive_${at + 1} = 0\n`).join(''));
  appendRecords(box.path('bees/.chats/one.jsonl'), ...turn('Hello', `${filler(100)}A late swarm.\n\n${filler(100)}`));
  const { url } = await box.up();
  const page = await openBrowser();

  for (const [query, words] of [
    ['“the old queen”', 'The old queen'],
    ['"late swarm', 'late swarm'],
  ]) {
    await visit(page, `${url}/search/?q=${encodeURIComponent(query!)}`);
    await page.locator('#hits a').click();
    await page.waitForURL(/find=/);
    await expect.poll(() => page.evaluate(MARKED)).toBe(words);
  }
  await visit(page, `${url}/p/bees/files/log.md?find=the+old+queen`);
  await expect.poll(() => page.evaluate(MARKED)).toBe('The old queen');
  await visit(page, `${url}/p/bees/`);
  await page.getByRole('link', { name: 'the count' }).click();
  await page.waitForURL(/count\.py#L120$/);
  await expect.poll(() => page.evaluate(MARKED)).toBe('hive_120 = 0');
});

it('leads from an earlier page of a chat to the next, with no message left out', async () => {
  const box = await sandbox();
  addProject(box, 'bees');
  appendRecords(box.path('bees/.chats/one.jsonl'), ...Array.from({ length: 160 }, (_, at) => turn(`Ask ${at}`)).flat());
  const { url } = await box.up();
  const page = await openBrowser({ javaScriptEnabled: false });
  const asked = async () =>
    (await page.locator('.message.user .prose').allInnerTexts()).map((text) => Number(text.slice(4)));
  await open(page, `${url}/p/bees/chats/one/`);
  for (const _ of [1, 2]) await page.getByRole('link', { name: 'Earlier messages' }).click();
  const earlier = await asked();
  await page.getByRole('link', { name: 'Later messages' }).click();
  expect((await asked())[0]).toBe(earlier.at(-1)! + 1);
});

it('filters by a group, and invents no status for a project whose file is broken', async () => {
  const box = await sandbox();
  addProject(box, 'bees', { group: 'Outdoors' });
  box.write('shed/project.yaml', `status: paused\nname: "Shed\n${'# more\n'.repeat(9)}`);
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, url);
  await expectText(page, '#project-shed .state').toBe('error');
  await page.getByLabel('Filter projects').fill('outdoors');
  await expectText(page, '.project:visible .title').toBe('bees');
  await visit(page, `${url}/p/shed/`);
  await expectText(page, '[aria-label="Problems"]').toMatch(/project.yaml:2:7[^]*never closed/);
});

it('shows the newest changes, tells pins apart, warns of a missing one, and names the source of a setting', async () => {
  const box = await sandbox({ settings: 'maxRunning: 14\n' });
  addProject(box, 'bees', { pinned: ['a/plan.md', 'b/plan.md', 'gone.md'], models: ['small', 'large'] });
  for (const dir of 'ab') box.write(`bees/${dir}/plan.md`, dir);
  box.write('bees/CHANGELOG.md', `## 2025-01-02\n\n${[1, 2, 3, 4, 5, 6, 7, 8].map((at) => `- Step ${at}\n`).join('')}`);
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, `${url}/p/bees/`);
  await expectText(page, 'section:has(> h2:text("Latest changes")) li').toBe(
    [8, 7, 6, 5, 4, 3].map((at) => `Step ${at}`).join('\n'),
  );
  await expectText(page, '.tabs a').toMatch(/a\/plan.md\nb\/plan.md/);
  await expectText(page, '[aria-label="Problems"]').toContain('pinned "gone.md" does not exist');
  await visit(page, `${url}/p/bees/settings/`);
  await expectText(page, 'tr').toMatch(/model\s+small\s+project.yaml/);
  await visit(page, `${url}/root/settings/`);
  await expectText(page, 'tr').toMatch(/maxRunning\s+14\s+croft.yaml/);
});

it('is tidy on a phone: one row of tabs, one of unused agents, and nothing clipped', async () => {
  const box = await sandbox();
  addGarden(box, { name: 'Garden', domain: ['outdoors'] });
  addProject(box, 'shed');
  const { url } = await box.up();
  const page = await openBrowser(PHONE);
  const rowsOf = (selector: string) =>
    page.locator(selector).evaluateAll((all) => new Set(all.map((each) => each.getBoundingClientRect().top)).size);
  const clipped = (selector: string) =>
    page
      .locator(selector)
      .evaluateAll(
        (all) =>
          all.filter((each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > 390)
            .length,
      );

  await visit(page, `${url}/p/shed/`);
  await expect.poll(() => page.locator('.resting a:visible').count()).toBe(7);
  expect([await rowsOf('.tabs a'), await rowsOf('.resting a'), await page.locator('.agent:visible').count()]).toEqual([
    1, 1, 0,
  ]);
  await visit(page, url);
  expect(await page.locator('#filters > :visible').count()).toBe(3);
  expect(await clipped('#filters > *')).toBe(0);
});

it('filters without accents, opens the very name, sorts numbers, and drops a status that nothing has any more', async () => {
  const box = await sandbox();
  for (const number of [192, 19, 2])
    addProject(box, `p${number}`, { name: `Project ${number}`, updated: number === 192 ? '2025-03-01' : '2025-01-02' });
  addProject(box, 'coffee', { name: 'Café', status: 'archived' });
  const { url } = await box.up();
  const page = await openBrowser();
  const shown = '.project:not([hidden]) .title';
  await visit(page, `${url}/?q=cafe`);
  await expectText(page, shown).toBe('Café');
  await page.locator('#filter').fill('Project 19');
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/p/p19/`);

  await visit(page, `${url}/manage/?status=archived`);
  await page.getByRole('button', { name: 'Unarchive Café' }).click();
  await expectText(page, shown).toMatch(/Café\s+Project 2\s+Project 19\s+Project 192$/);
  expect(page.url()).toBe(`${url}/manage/`);
});

it('names the file of each variable, shows a broken croft.yaml on Settings, and follows a checkout on Changes', async () => {
  const settings = 'defaults: { env: { SHARED: one } }\n';
  const box = await sandbox({ settings });
  addProject(box, 'app', { env: { OWN: 'two' }, path: await box.repo('code') });
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, `${url}/p/app/settings/`);
  await expectText(page, 'main').toMatch(/env\.SHARED\s+one\s+croft\.yaml\s+env\.OWN\s+two\s+project\.yaml/);
  box.write('croft.yaml', `${settings}maxRunning: [`);
  await expectText(page, '[aria-label="Problems"]').toContain('croft.yaml');

  await visit(page, `${url}/p/app/changes/`);
  box.write(`${box.open().tree.require('app').workingDir}/saved.txt`, 'by an editor');
  await expectText(page, 'main').toContain('by an editor');
});
