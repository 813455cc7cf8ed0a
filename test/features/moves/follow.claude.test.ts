import { readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { listOpen } from '../../../reconciler/features/agents/messages/inbox.ts';
import { readRecord } from '../../../reconciler/features/agents/records.ts';
import { type FleetBox, fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';
import { appendRecords, turn } from '../../support/transcript.ts';

const triggers = (prompt: string) =>
  `triggers: {tick: {enabled: true, trigger: {type: webhook, path: x}, run: {prompt: "${prompt}"}}}`;
const YAML = `agents: {sky: {}, alloy: {run: always}}\n${triggers('Tick')}`;

/** bees is the active project, with one run of a trigger, a suspended `always` agent and a waiting message. */
async function beesWithState() {
  const box = await fleetBox({ projects: { bees: YAML } });
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add bees');
  await box.croft('run', 'bees', 'tick');
  await box.croft('suspend', 'bees/alloy');
  await box.croft('switch', 'bees');
  const waiting = await box.send('bees', 'still wanted');
  const stateOf = async (slug: string) => ({
    runs: (await box.json('triggers', slug)).runs.length,
    suspended: readRecord(box.path('.git/croft'), `${slug}-alloy`).suspended ?? false,
    waiting: listOpen(box.path('.git/croft')).filter(({ to }) => to === `${slug}-sky`).length,
  });
  return Object.assign(box, { waiting, stateOf });
}

const WHOLE = { runs: 1, suspended: true, waiting: 1 };
const EMPTY = { runs: 0, suspended: false, waiting: 0 };

it('takes history, suspends, messages and the active project through a git mv, and back', async () => {
  const box = await beesWithState();
  await box.git('mv', 'bees', 'hives');
  expect(await box.stateOf('hives')).toEqual(WHOLE);
  expect((await box.json('status')).active_project).toBe('hives');

  await box.git('mv', 'hives', 'bees');
  await box.up();
  expect((await box.answer(box.waiting)).reply).toBe('echo: still wanted');
  await box.git('mv', 'bees', 'wasps');
  await until(() => readRecord(box.path('.git/croft'), 'wasps-alloy').suspended);
  expect(await box.stateOf('wasps')).toEqual({ ...WHOLE, waiting: 0 });
  await box.ask('wasps', 'And now?');
  expect(box.lastRequest()).toContain('still wanted');
  expect((await box.session('wasps-alloy')).status).toBe('stopped');
});

it('goes on with the chat after a git mv that a reset undoes', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  box.write('bees/.gitignore', '/.chats/\n/.work/\n');
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add bees');
  await box.up();
  await box.ask('bees', 'The word is APPLE');
  await box.written('bees-sky', 'echo: The word is APPLE');
  await box.git('mv', 'bees', 'hive');
  await until(() => readRecord(box.path('.git/croft'), 'hive-sky').chat);
  await box.git('reset', '--hard');
  await box.croft('send', 'bees', 'Which word?', '--wait');
  expect(box.lastRequest()).toMatch(/APPLE.*Which word/);
  expect(box.exists('hive')).toBe(false);
});

it('lets a message that failed before a move be resent after it', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  await box.up();
  box.claude.mock.options.respond = () => ({ kind: 'error', status: 400 });
  const failed = await box.send('bees', 'Doomed');
  await box.answer(failed);
  box.claude.mock.options.respond = undefined;
  renameSync(box.path('bees'), box.path('hives'));
  await until(async () => (await box.json('inbox')).messages[0].to === 'hives-sky');
  expect((await box.answer(await box.json('inbox', '--resend', failed.id))).reply).toContain('Doomed');
});

it('keeps the state of a folder that leaves the root and comes back', async () => {
  const box = await beesWithState();
  renameSync(box.path('bees'), `${box.dir}/away`);
  await box.croft('reconcile');
  renameSync(`${box.dir}/away`, box.path('bees'));
  expect(await box.stateOf('bees')).toEqual(WHOLE);
});

it.each<[string, (box: FleetBox) => unknown]>([
  ['by hand', (box) => rmSync(box.path('bees'), { recursive: true })],
  ['by croft delete', (box) => box.croft('delete', 'bees', '--yes')],
])('starts a project empty where one of that name was deleted %s', async (_, remove) => {
  const box = await beesWithState();
  await remove(box);
  box.write('bees/project.yaml', `name: bees\n${YAML}\n`);
  await box.up();
  await box.reaches('bees-alloy', 'ready');
  expect(await box.stateOf('bees')).toEqual(EMPTY);
  expect(await box.answer(box.waiting)).toMatchObject({ state: 'failed' });
  expect(box.prompts()).not.toContain('still wanted');
});

it('follows a rename that arrives by git, which makes a new folder', async () => {
  const box = await beesWithState();
  await box.gitIn(box.dir, 'clone', box.root, 'other');
  await box.gitIn('../other', 'mv', 'bees', 'hives');
  await box.gitIn('../other', 'commit', '-m', 'Rename');
  await box.git('pull', '../other', 'main');
  await box.up();
  expect((await box.answer(box.waiting)).reply).toBe('echo: still wanted');
  expect(await box.stateOf('hives')).toEqual({ ...WHOLE, waiting: 0 });
});

it('lets a new project take the name of one that moved in the middle of a turn', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  await box.up();
  const held = await box.send('bees', '@@hold APPLE');
  const behind = await box.send('bees', 'Which word?');
  await box.reaches('bees-sky', 'active');
  await box.written('bees-sky', '@@hold APPLE');
  renameSync(box.path('bees'), box.path('hives'));
  await box.croft('new', 'bees');
  const newcomer = await box.send('bees', 'Who are you?');
  box.claude.mock.release();

  for (const message of [held, behind, newcomer]) expect((await box.answer(message)).error).toBeUndefined();
  const shownWith = (prompt: string) => JSON.stringify(box.turns().find((turn) => turn.prompt === prompt)?.body);
  expect(shownWith('Which word?')).toContain('APPLE');
  expect(shownWith('Who are you?')).not.toContain('APPLE');
});

it("records a trigger's run under the name that its project has when it ends", async () => {
  const box = await fleetBox({ projects: { bees: triggers('@@hold') } });
  const croft = await box.up();
  await croft.api('POST', '/api/projects/bees/triggers/tick/run');
  await until(() => box.prompts().length === 1);
  renameSync(box.path('bees'), box.path('hives'));
  expect((await box.json('triggers', 'hives')).runs).toMatchObject([{ status: 'running' }]);
  box.claude.mock.release();
  await expect.poll(async () => (await box.json('triggers', 'hives')).runs).toMatchObject([{ status: 'ok' }]);
  expect(readdirSync(box.path('.git/croft/triggers'))).toEqual(['hives.json']);
});

it("ends a trigger's run when its path project is deleted, and does not make the folder again", async () => {
  const box = await fleetBox({ projects: { bees: `path: ~/code\n${triggers('@@hold')}` } });
  box.write(`${box.home}/code/notes.md`, '');
  await box.croft('trust', 'bees');
  const run = box.run(['run', 'bees', 'tick']);
  await until(() => box.prompts().length === 1);
  await box.croft('delete', 'bees', '--yes');
  expect((await run).exitCode).toBe(1);
  expect([box.exists('bees'), box.exists('.git/croft/triggers/bees.json')]).toEqual([false, false]);
});

it('takes in what a stashed rename left behind, while an always agent runs under the new name', async () => {
  const box = await fleetBox({ projects: { hens: 'agents: {sky: {run: always}, alloy: {}}' } });
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add hens');
  await box.git('mv', 'hens', 'fowl');
  await box.git('commit', '-m', 'Rename');
  await box.up();
  await box.reaches('fowl-sky', 'ready');
  appendRecords(box.path('hens/.chats/left.jsonl'), ...turn('Left behind'));
  await until(() => box.exists('fowl/.chats/left.jsonl') && !box.exists('hens'));
  expect(await box.ask('fowl/alloy', 'hello')).toBe('echo: hello');
});
