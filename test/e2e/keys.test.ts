/** The effect of each key and value that no test of a single feature shows. */
import { expect, it } from 'vitest';
import { agentControllers } from '../../reconciler/features/agents/controllers.ts';
import { Sessions } from '../../reconciler/features/agents/sessions.ts';
import { prepareLaunch } from '../../reconciler/features/runs/launch.ts';
import { listTriggers } from '../../reconciler/features/triggers/list.ts';
import { rosterAssignment } from '../../reconciler/features/worktrees/assignment.ts';
import { planAll } from '../../reconciler/loop/once.ts';
import { addProject } from '../site/fixture.ts';
import { expectText, openBrowser, visit } from '../support/browser.ts';
import { fleetBox } from '../support/fleet.ts';
import { type Sandbox, sandbox } from '../support/sandbox.ts';

const daily = (run: object = {}) => ({
  enabled: true,
  trigger: { type: 'schedule', cron: '@daily' },
  run: { prompt: 'Go', ...run },
});

function launchOf(box: Sandbox, slug: string, name: string) {
  const croft = box.open();
  return prepareLaunch(croft, rosterAssignment(croft.tree.require(slug), name), {
    work: 'session',
    chat: 'chat',
    canLogIn: true,
  });
}

it('shows group as a heading, domain as a filter, links as links and pinned files as tabs', async () => {
  const box = await sandbox();
  addProject(box, 'bees', {
    group: 'Outdoors',
    domain: ['honey'],
    links: [{ label: 'Club', url: 'https://example.com/club' }],
    pinned: ['hives.md'],
  });
  addProject(box, 'taxes');
  box.write('bees/hives.md', 'Two, by the hedge.');
  const [{ url }, page] = await Promise.all([box.up(), openBrowser()]);
  await visit(page, url);
  await expectText(page, '[data-group]:has(h2:has-text("Outdoors")) a.title').toBe('bees');

  await visit(page, `${url}/p/bees/`);
  expect(await page.getByRole('link', { name: 'Club' }).getAttribute('href')).toBe('https://example.com/club');
  await page.getByRole('navigation', { name: 'Project' }).getByRole('link', { name: 'hives.md' }).click();
  await expectText(page, 'main').toContain('Two, by the hedge.');
  await page.getByRole('link', { name: 'honey' }).click();
  await expectText(page, '.project:visible a.title').toBe('bees');
});

it('lets triggers fire only in an active, idea or blocked project', async () => {
  const box = await sandbox();
  await box.croft('trust', '--all');
  const fire = ['active', 'idea', 'blocked'];
  for (const status of [...fire, 'paused', 'done', 'abandoned', 'archived']) {
    addProject(box, status, { status, triggers: { tick: daily() } });
    const standing = fire.includes(status) ? { state: 'ready' } : { state: 'held', reason: `the project is ${status}` };
    expect(await listTriggers(box.open(), status)).toMatchObject([standing]);
  }
});

it('switches off a trigger whose model is not in models, and no other', async () => {
  const box = await sandbox();
  await box.croft('trust', '--all');
  const triggers = { cheap: daily({ model: 'haiku' }), dear: daily({ model: 'opus' }) };
  addProject(box, 'bees', { models: ['haiku'], triggers });
  expect(await listTriggers(box.open(), 'bees')).toMatchObject([{ name: 'cheap', state: 'ready' }]);
  expect(await box.croft('check')).toContain('"opus" is not in models');
});

it("gives an agent its own directory, or the project's, as isolate says", async () => {
  const box = await sandbox();
  addProject(box, 'notes', { agents: { ann: { isolate: true }, bob: {} } });
  const repo = await box.repo('code');
  addProject(box, 'app', { path: repo, agents: { ann: { isolate: true }, bob: { isolate: false } } });
  expect((await launchOf(box, 'notes', 'ann')).cwd).toBe(box.path('notes/.work/ann'));
  expect((await launchOf(box, 'notes', 'bob')).cwd).toBe(box.path('notes'));
  expect(await box.gitIn((await launchOf(box, 'app', 'ann')).cwd, 'branch', '--show-current')).toBe('croft/ann');
  expect((await launchOf(box, 'app', 'bob')).cwd).toBe(repo);
});

// Claude Code refuses that mode to root, which a test may run as, so this stops at the command.
it('passes bypassPermissions on where CROFT_ALLOW_BYPASS=1, also from defaults', async () => {
  const box = await sandbox({ settings: 'defaults: {permissionMode: bypassPermissions}' });
  addProject(box, 'bees');
  expect((await launchOf(box, 'bees', 'sky')).args).toContain('--permission-mode=acceptEdits');
  box.env.CROFT_ALLOW_BYPASS = '1';
  expect((await launchOf(box, 'bees', 'sky')).args).toContain('--permission-mode=bypassPermissions');
});

it('waits recovery.debounceMs before it asks an agent that died to go on', async () => {
  const box = await fleetBox({ projects: { bees: 'recovery: {autoReDrive: true, debounceMs: 3600000}' } });
  const croft = await box.up();
  await box.send('bees', '@@hold');
  await box.written('bees-sky', '@@hold');
  process.kill((await box.reaches('bees-sky', 'active')).pid!, 'SIGKILL');
  await box.reaches('bees-sky', 'failed');
  await croft.stop();

  const startsAfter = async (minutes: number) => {
    const later = box.open(() => Date.now() + minutes * 60_000);
    const { steps } = await planAll(later, agentControllers(new Sessions(later)));
    return steps.some(({ kind }) => kind === 'start');
  };
  expect([await startsAfter(30), await startsAfter(61)]).toEqual([false, true]);
});
