import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { isAlive } from '../../reconciler/adapters/state/process.ts';
import { expectAccessible, expectText, openBrowser, visit } from '../support/browser.ts';
import { sandbox, until } from '../support/sandbox.ts';
import { addProject } from './fixture.ts';

const REFUSAL = /Failed to load resource/;

it('creates a first project from an empty home page, and shows a refusal in the dialog', async () => {
  const box = await sandbox();
  const { url } = await box.up();
  const page = await openBrowser({ expected: REFUSAL });
  await visit(page, url);
  await expectAccessible(page);
  await page.locator('.empty').getByRole('link', { name: 'New Project' }).click();
  await page.keyboard.type('Café App');
  await expectText(page, '#create-slug').toBe('Folder: cafe-app/');
  await page.getByLabel('Repository').fill(`${box.dir}/no-such-repo`);
  await page.keyboard.press('Enter');
  await expectText(page, '#create .error').toContain('no-such-repo');
  await expectAccessible(page);

  await page.getByLabel('Repository').fill(`file://${box.home}`);
  await page.keyboard.press('Enter');
  await expectText(page, '#create .error').toContain('git clone failed');
  expect(box.exists('cafe-app')).toBe(false);

  await page.getByLabel('Repository').fill(await box.repo('code'));
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/p/cafe-app/`);
  await expectText(page, 'h1').toBe('Café App');
  await until(() => box.exists('cafe-app/code/README.md'));
});

it('opens New Project by its key, and scripts the same form on its own page', async () => {
  const box = await sandbox();
  addProject(box, 'garden');
  const { url } = await box.up();
  const page = await openBrowser({ expected: REFUSAL });
  await visit(page, `${url}/p/garden/`);
  await page.keyboard.type('nGarden\n');
  await expectText(page, 'dialog#create .error').toMatch(/already exists\nChoose another name/);
  expect(page.url()).toBe(`${url}/p/garden/`);

  await visit(page, `${url}/new/`);
  await page.getByLabel('Name').fill('Shed');
  await expectText(page, '#create-slug').toBe('Folder: shed/');
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/p/shed/`);
});

it('cancels a clone with its dialog, and makes the next project under the slug that is given', async () => {
  const box = await sandbox();
  addProject(box, 'shed');
  const hook = `${box.dir}/hooks/post-checkout`;
  box.write(hook, `#!/bin/sh\necho $$ > ${box.dir}/cloning\nexec sleep 600\n`);
  chmodSync(hook, 0o755);
  const repo = await box.repo('code');
  await box.git('config', '--global', 'core.hooksPath', `${box.dir}/hooks`);
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, url);
  await page.keyboard.type('nSlow');
  await page.getByLabel('Repository').fill(repo);
  await page.keyboard.press('Enter');
  const pid = await until(() => Number(box.read('../cloning')));
  await page.getByRole('button', { name: 'Cancel' }).click();

  await page.keyboard.type('nShed');
  await expectText(page, '#create-slug').toContain('give a slug');
  await page.getByLabel('Slug').fill('barn');
  await page.keyboard.press('Enter');
  await page.waitForURL(`${url}/p/barn/`);
  await until(() => !isAlive(pid));
  expect(box.exists('slow')).toBe(false);
});

it('forces the deletion that it first refuses', async () => {
  const box = await sandbox();
  await box.croft('new', 'app', '--repo', await box.repo('code'));
  box.write('app/code/draft.txt', 'saved nowhere else');
  const { url } = await box.up();
  const page = await openBrowser({ expected: REFUSAL });
  await visit(page, `${url}/manage/`);
  await page.getByRole('button', { name: 'Delete app' }).click();
  await page.keyboard.type('app\n');
  await expectText(page, '#delete .error').toMatch(/or force the deletion/);
  await page.getByLabel('Force it').check();
  await page.locator('#delete-confirm').press('Enter');
  await until(() => !box.exists('app'));
});

it('switches by keyboard, and follows a switch made over the socket', async () => {
  const box = await sandbox();
  for (const slug of ['garden', 'shed']) addProject(box, slug);
  const server = await box.up();
  const page = await openBrowser();
  await visit(page, server.url);
  await page.keyboard.press('p');
  await page.keyboard.type('she');
  await expectText(page, '#choices').toBe('shed');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.getByText('Active project').waitFor();
  expect((await server.api('GET', '/api/projects')).body.active_project).toBe('shed');

  await visit(page, server.url);
  await page.evaluate(`const socket = new WebSocket('${server.url.replace('http', 'ws')}/ws');
    socket.onopen = () => socket.send('{"type":"switch_project","project":"garden"}');`);
  await expectText(page, '.switcher .clip').toBe('garden');
  await page.keyboard.press('p');
  await expectText(page, '.option:has(.tick:visible) .clip').toBe('garden');

  await visit(page, `${server.url}/p/shed/files/`);
  await page.getByRole('button', { name: 'Make active' }).click();
  await page.getByText('Active project').waitFor();
  expect(page.url()).toBe(`${server.url}/p/shed/files/`);
});

it('renames, archives, unarchives, deletes and undeletes', async () => {
  const box = await sandbox();
  await box.croft('new', 'shed');
  box.write('shed/project.yaml', box.read('shed/project.yaml').replace('status: active', 'status: paused'));
  const { url } = await box.up();
  const page = await openBrowser();
  await visit(page, `${url}/manage/`);
  await page.getByRole('button', { name: 'Rename shed' }).click();
  await page.keyboard.type('Barn\n');
  await page.getByRole('button', { name: 'Archive Barn' }).click();
  await page.locator('[aria-label="Unarchive Barn"]:not([aria-busy])').waitFor();
  expect(box.read('shed/project.yaml')).toMatch(/name: Barn[^]*status: archived/);
  await page.keyboard.press('Enter');
  await expectText(page, '[data-project="shed"] .state').toBe('paused');

  await page.getByRole('button', { name: 'Delete Barn' }).click();
  await expectAccessible(page);
  await page.keyboard.type('she\n');
  expect(await page.locator('#delete-confirm:invalid').count()).toBe(1);
  await page.keyboard.type('d\n');
  await page.locator('#project-shed').waitFor({ state: 'detached' });
  expect(box.exists('shed')).toBe(false);
  await page.getByRole('button', { name: 'Undelete shed' }).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Undelete shed' }).click();
  await expectText(page, '#project-shed .title').toBe('Barn');
});

it('shows hand edits live, keeps what was typed, and catches up after a restart', async () => {
  const box = await sandbox();
  for (const slug of ['garden', 'shed']) addProject(box, slug);
  const server = await box.up();
  const page = await openBrowser({ expected: /WebSocket|Failed to load resource: net::/ });
  await visit(page, server.url);
  await page.keyboard.type('/gard');
  addProject(box, 'gardenia');
  await expectText(page, '.project:visible .title').toBe('garden\ngardenia');

  await visit(page, `${server.url}/p/garden/`);
  await page.keyboard.type('mhalf a thought');
  box.write('garden/OVERVIEW.md', 'Tomatoes');
  await expectText(page, 'article').toBe('Tomatoes');
  await server.stop();
  await page.getByText('Croft is not answering').waitFor();
  addProject(box, 'garden', { name: 'Orchard', modle: 'x' });
  await box.up(['--port', new URL(server.url).port]);
  await expectText(page, 'h1').toBe('Orchard');
  await expectText(page, '[aria-label="Problems"]').toContain('Did you mean "model"');
  await page.keyboard.type('!');
  expect(await page.locator('textarea').inputValue()).toBe('half a thought!');
});

it('wakes an agent, asks for trust, sends a message and suspends', async () => {
  const box = await sandbox({ claude: true });
  addProject(box, 'garden');
  const { url } = await box.up();
  const page = await openBrowser({ permissions: ['clipboard-read', 'clipboard-write'] });
  const state = '[data-session="garden-sky"] .state';
  await visit(page, `${url}/p/garden/`);
  await page.locator(state).click();
  await page.getByRole('button', { name: 'Trust folder' }).waitFor();
  await expectAccessible(page);

  await visit(page, url);
  await expectText(page, '.callout').toContain('garden/sky is waiting');
  expect(await page.title()).toMatch(/^\(1\)/);
  await page.getByRole('button', { name: 'Copy attach command' }).click();
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe('croft attach garden/sky');
  await page.getByRole('button', { name: 'Trust folder' }).click();
  await expectText(page, '[data-need]').toBe('Nobody');
  await expectText(page, '[data-cap] .figure').toBe('1 of 14');

  await visit(page, `${url}/p/garden/`);
  await page.keyboard.type('mWater the beds\n');
  await until(() => box.claude.requests.some(({ prompt }) => prompt.includes('Water the beds')));
  await expectText(page, state).toMatch(/^Idle/);
  await page.getByRole('button', { name: 'Suspend Sky' }).click();
  await expectText(page, state).toContain('Suspended');
  await page.getByRole('link', { name: 'Open the chat of Sky' }).click();
  await expectText(page, '.message.assistant').toContain('echo: Water the beds');
});

it('runs a trigger now, follows it to its end, and archives its chat', async () => {
  const box = await sandbox({ claude: true });
  const water = { trigger: { type: 'schedule', cron: '0 9 * * 1' }, run: { prompt: 'Water the beds' } };
  addProject(box, 'garden', { triggers: { water } });
  await box.claude.trust(box.root);
  const { url, api } = await box.up();
  const page = await openBrowser();
  const archived = async () => (await api('GET', '/api/projects/garden/chats')).body.chats[0].archived;
  await visit(page, `${url}/p/garden/triggers/`);
  await page.getByRole('button', { name: 'Run now: water' }).click();
  await page.getByRole('link', { name: 'ok', exact: true }).click();
  await expectText(page, '.message.assistant').toContain('Water the beds');

  // Its answer never comes, so it is the live refresh that turns the button round.
  await page.route('**/archive', (route) => void route.fetch(), { times: 1 });
  await page.getByRole('button', { name: 'Archive chat', exact: true }).click();
  await expectText(page, '[data-chat] .badge').toBe('archived');
  expect(await archived()).toBe(true);
  await page.getByRole('button', { name: 'Unarchive chat' }).click();
  await expectText(page, '[data-chat] .badge').toBe('');
  expect(await archived()).toBe(false);
});

it('lets a browser log in with the token', async () => {
  const box = await sandbox({ env: { CROFT_TOKEN: 'a-made-up-secret' } });
  addProject(box, 'garden');
  const { url } = await box.up();
  const page = await openBrowser();
  await page.goto(`${url}/p/garden/`);
  await page.getByLabel('Token').fill('a-made-up-secret');
  await page.keyboard.press('Enter');
  await page.locator('html[data-link="up"]').waitFor();
  await expectText(page, 'h1').toBe('garden');
});
