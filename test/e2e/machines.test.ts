import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { machine, withBackup } from '../support/backup.ts';
import { fleetBox } from '../support/fleet.ts';
import { until } from '../support/sandbox.ts';

const NO_SWEEPER = '  curate-overview: { enabled: false, trigger: { type: event, on: afterTurn } }';

/** A second machine, with its own home, Claude config, model and path. */
async function cloneOf(remote: string) {
  const box = withBackup(await fleetBox({ projects: {}, trusted: false, env: { CROFT_MACHINE: 'there' } }));
  rmSync(box.root, { recursive: true });
  await box.cloneFrom(remote);
  return box;
}

it('a plain git push on one machine, and a clone on another, bring back the checkout and the conversation', async () => {
  const here = withBackup(await fleetBox({ projects: {}, settings: 'defaults: { backup: { chats: true } }\n' }));
  await here.croft('new', 'api', '--repo', await here.repo('widget'));
  await here.commit();
  const remote = await here.publish();
  await here.croft('trust', 'api');
  await here.up();
  await here.ask('api', 'The password is swordfish');
  await until(async () => {
    await here.git('push');
    return here.gitIn(remote, 'grep', 'echo: The password', 'croft-chats/here');
  });
  expect(await here.gitIn(remote, 'log', '--name-only', 'main')).not.toMatch(/\.chats\/|widget\//);

  const there = await cloneOf(remote);
  await there.up();
  await there.croft('trust', 'api');
  await there.ask('api', 'What was it?');
  expect(there.read('api/widget/README.md')).toBe('# widget\n');
  expect(there.lastRequest()).toContain('The password is swordfish');
});

it('git clean, stash -a, an old branch and a stopped rebase kill no agent, lose no chat and start nothing', async () => {
  const settings = 'defaults: { backup: { chats: true } }\n';
  const box = withBackup(await fleetBox({ projects: {}, settings }));
  await box.commit();
  await box.git('branch', 'old');
  await box.croft('new', 'garden');
  box.write('garden/project.yaml', `name: Garden\ntriggers:\n${NO_SWEEPER}\n`);
  await box.commit();
  const { api } = await box.up();
  await box.ask('garden', 'Plant beans');
  const { pid, chat } = await box.reaches('garden-sky', 'idle');
  const transcript = `garden/.chats/${chat}.jsonl`;
  await until(() => box.git('grep', 'echo: Plant beans', 'refs/croft/chats'));

  for (const wipe of [
    ['clean', '-fdx'],
    ['stash', '-a'],
  ]) {
    await box.wipe(...wipe);
    await until(() => box.read(transcript).includes('Plant beans') && box.exists('garden/.chats/.restored'));
  }
  // An orphan's agent is suspended once it is idle, so this one is kept at work.
  await box.croft('send', 'garden', '@@hold');
  await until(() => box.prompts().some((prompt) => prompt.includes('@@hold')));
  await box.git('checkout', 'old');
  await until(async () => (await api('GET', '/api/projects/garden')).body.project.orphaned);
  await box.git('checkout', 'main');

  await box.git('-c', 'sequence.editor=echo break >', 'rebase', '-i', 'HEAD~1');
  box.write('eager/project.yaml', 'name: Eager\nagents: { sky: { run: always } }\n');
  await until(async () => JSON.stringify((await api('GET', '/api/root')).body).includes('a rebase is under way'));
  expect(await box.croft('plan')).not.toContain('eager-sky');
  expect((await box.session('eager-sky'))?.pid).toBeFalsy();
  rmSync(box.path('eager'), { recursive: true });
  await box.git('rebase', '--abort');

  box.claude.mock.release();
  await box.ask('garden', 'And peas');
  expect(await box.session('garden-sky')).toMatchObject({ pid, chat });
  await expect.poll(() => box.read(transcript)).toMatch(/Plant beans[^]*And peas/);
});

it('a rename that is pulled in mid-turn waits for the agent, which then resumes its chat under the new name', async () => {
  const projects = { garden: `triggers:\n${NO_SWEEPER}` };
  const here = withBackup(await fleetBox({ projects, settings: 'defaults: { backup: { chats: true } }\n' }));
  await here.commit();
  const remote = await here.publish();
  const { api } = await here.up();
  await here.ask('garden', 'Plant beans');
  const turn = await here.send('garden', '@@hold Water them');
  await until(() => here.prompts().some((prompt) => prompt.includes('@@hold')));
  const { pid, chat } = await here.session('garden-sky');
  await until(async () => (await here.status()) === '');
  await here.git('push');

  const there = await machine('there', remote);
  await there.git('mv', 'garden', 'plot');
  await there.commit();
  await there.git('push');
  await here.git('pull', '--ff-only');
  await until(async () => JSON.stringify((await api('GET', '/api/projects/garden')).body).includes('renamed to plot'));
  expect(await here.session('garden-sky')).toMatchObject({ pid });
  expect(here.exists(`garden/.chats/${chat}.jsonl`)).toBe(true);

  const next = await here.send('plot', 'What grows?');
  here.claude.mock.release();
  expect((await here.answer(turn)).error).toBeUndefined();
  expect((await here.answer(next)).error).toBeUndefined();
  expect(await here.session('plot-sky')).toMatchObject({ chat });
  expect(here.lastRequest()).toMatch(/Plant beans.*Water them.*What grows/);
  expect(here.exists('garden')).toBe(false);
  await until(async () => (await here.snapshot()).every((path) => path.startsWith('plot/')));
});

it('two machines that sync run each always agent and trigger on one, and a change of host moves them', async () => {
  const tick = '  tick: { enabled: true, trigger: { type: schedule, interval: 5s }, run: { prompt: Count the bees } }';
  const yaml = (host: string) =>
    `name: Hive\nhost: ${host}\nagents: { sky: { run: always } }\ntriggers:\n${tick}\n${NO_SWEEPER}\n`;
  const settings = 'syncMinutes: 0.03\ndefaults: { backup: { chats: true } }\n';
  const here = withBackup(await fleetBox({ projects: {}, settings }));
  here.write('hive/project.yaml', yaml('here'));
  await here.croft('reconcile');
  await here.commit();
  const there = await cloneOf(await here.publish());
  await there.claude.trust(there.root);
  await Promise.all([here.up(), there.up()]);
  const ticks = (box: typeof here) => box.claude.requests.filter(({ prompt }) => prompt.includes('Count the bees'));

  await here.ask('hive', 'The queen is marked blue');
  const { chat } = await here.reaches('hive-sky', 'idle');
  await until(() => ticks(here).length > 0 && there.read(`hive/.chats/${chat}.jsonl`).includes('echo: The queen'));
  expect((await there.session('hive-sky'))?.pid).toBeFalsy();
  expect(there.claude.requests).toEqual([]);

  here.write('hive/project.yaml', yaml('there'));
  await here.git('commit', '-am', 'Move the hive');
  await here.reaches('hive-sky', 'suspended', 'stopped');
  const ticksBefore = ticks(here).length;
  await there.reaches('hive-sky', 'ready', 'idle');
  await there.ask('hive', 'Which colour?');
  expect(there.lastRequest()).toContain('The queen is marked blue');
  await until(() => ticks(there).length > 0);
  // A run that had begun may finish.
  expect(ticks(here).length).toBeLessThanOrEqual(ticksBefore + 1);
});
