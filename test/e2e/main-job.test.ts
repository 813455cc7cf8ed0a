import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { expectText, openBrowser, visit } from '../support/browser.ts';
import { fleetBox } from '../support/fleet.ts';
import { until } from '../support/sandbox.ts';

/** When each file of the tree and of the generated site last changed. Claude Code writes its transcripts as it likes. */
function stamps(root: string) {
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const watched = files.filter(
    (file) => file.startsWith('.git/croft/site/') || !/(^|\/)\.(git|chats)(\/|$)/.test(file),
  );
  return Object.fromEntries(watched.map((file) => [file, statSync(join(root, file)).ctimeMs]));
}

it('turns a hand-edited folder into a running agent, curated notes and a live page', async () => {
  const box = await fleetBox({ isPlain: true, projects: {}, settings: 'sweepMinutes: 0' });
  box.claude.mock.options.structured = () => ({
    overview: 'Two hives, both calm.',
    changelog: ['Counted the hives.'],
    claudeNotes: null,
  });
  const running = await box.up();

  box.write('bees/project.yaml', 'agents: {sky: {run: always}}\n');
  await box.reaches('bees-sky', 'ready', 'idle');
  expect(await box.tmux('list-sessions', '-F', '#{session_name}')).toBe('bees-sky');
  const page = await openBrowser();
  await visit(page, `${running.url}/p/bees/`);
  await page.evaluate('window.neverReloaded = true');

  expect(await box.croft('send', 'bees/sky', 'How many hives?', '--wait')).toBe('echo: How many hives?');
  await box.written('bees-sky', 'echo: How many hives?');

  await expectText(page, 'main').toMatch(/Two hives, both calm\.[^]*Counted the hives\./);
  expect(await page.evaluate('window.neverReloaded')).toBe(true);
  expect(box.read('bees/OVERVIEW.md')).toContain('Two hives, both calm.');
  expect(box.read('bees/CHANGELOG.md')).toMatch(/^## \d{4}-\d\d-\d\d\n+- Counted the hives\./m);
  await page.close();

  box.write('api/project.yaml', `repo: ${await box.repo('hive')}\n`);
  await until(() => box.exists('api/hive/README.md'));
  expect(box.read('api/.gitignore')).toContain('/hive/\n/.chats/\n');
  await until(async () => (await box.json('plan')).steps.length === 0);
  await running.stop();
  await box.git('add', '-A');
  const staged = await box.git('ls-files');
  expect(staged).toContain('api/project.yaml');
  expect(staged).not.toMatch(/\.chats|hive/);

  await box.croft('reconcile');
  const before = stamps(box.root);
  expect(await box.croft('reconcile')).toBe('Nothing to do.');
  expect(stamps(box.root)).toEqual(before);
  expect(await box.croft('plan')).toBe('Nothing to do.');
});
