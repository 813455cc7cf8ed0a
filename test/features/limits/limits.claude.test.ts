import { expect, it } from 'vitest';
import { listMessages } from '../../../reconciler/features/agents/messages/manage.ts';
import { readBudget } from '../../../reconciler/features/runs/budget.ts';
import { listRuns } from '../../../reconciler/features/triggers/list.ts';
import { updateTrigger } from '../../../reconciler/features/triggers/state.ts';
import { fleetBox, type FleetBox } from '../../support/fleet.ts';
import { callTool } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';

const HOUR = 3_600_000;
const DAY = 86_400_000;
const SUBSCRIBER = { ANTHROPIC_AUTH_TOKEN: '', CLAUDE_CODE_OAUTH_TOKEN: 'made-up' };
const NO_SWEEPS = 'curate-overview: { enabled: false, trigger: { type: event, on: afterTurn } }';
const QUIET = `triggers: { ${NO_SWEEPS} }`;
const HOURLY = `triggers: { ${NO_SWEEPS}, hourly: { enabled: true, trigger: { type: schedule, interval: 1h }, run: { prompt: tick } } }`;

async function makeDue(box: FleetBox) {
  const croft = box.open();
  const armed = { source: 'every 1h', since: Date.now() - 2 * HOUR };
  await updateTrigger(croft.stateDir, 'bees', 'hourly', (state) => (state.armed = armed));
  croft.nudge('bees');
}

const limit = (box: FleetBox, lasts: number) =>
  (box.claude.mock.options.window = { percent: 100, resetsAt: Math.ceil((Date.now() + lasts) / 1000) * 1000 });
const lift = (box: FleetBox) => Object.assign(box.claude.mock.options, { window: undefined, outage: undefined });
const answered = (box: FleetBox) => box.turns().flatMap(({ kind, prompt }) => (kind === 'text' ? [prompt] : []));
const knowsUntil = (box: FleetBox, id: string, at: number) =>
  expect.poll(() => box.session(id)).toMatchObject({ status: 'queued', limitedUntil: at });

it('answers five messages once and in order after a limit, and runs the trigger that came due, through a reboot', async () => {
  const box = await fleetBox({ projects: { bees: HOURLY }, env: SUBSCRIBER });
  const { resetsAt } = limit(box, 3 * DAY);
  const texts = ['one', 'two', 'three', 'four', 'five'];
  const sent = [];
  for (const text of texts) sent.push(await box.send('bees', text));
  const first = await box.up();
  await knowsUntil(box, 'bees-sky', resetsAt);
  await makeDue(box);
  await expect.poll(() => box.croft('triggers', 'bees')).toMatch(/held: the usage limit is reached, until/);
  await expect.poll(() => box.croft('status')).toMatch(/work is waiting: the usage limit is reached, until/);
  expect(readBudget(box.open()).used).toBe(0);
  expect((await listMessages(box.open())).map(({ state }) => state)).toEqual(texts.map(() => 'waiting'));

  await first.stop('SIGKILL');
  await box.tmux('kill-server').catch(() => {});
  await box.up();
  await knowsUntil(box, 'bees-sky', resetsAt);
  lift(box);
  for (const [n, message] of sent.entries())
    expect(await box.answer(message)).toMatchObject({ reply: `echo: ${texts[n]}`, error: undefined });
  await expect.poll(() => listRuns(box.open(), 'bees')).toMatchObject([{ status: 'ok', cause: 'schedule' }]);
  expect(
    answered(box)
      .filter((prompt) => prompt !== 'tick')
      .map((prompt) => prompt.split('\n').at(-1)),
  ).toEqual(texts);
  expect(readBudget(box.open()).used).toBe(1);
});

it('neither counts nor fails a trigger that is the first to meet a limit, and runs it afterwards', async () => {
  const box = await fleetBox({ projects: { bees: HOURLY }, env: SUBSCRIBER });
  limit(box, 3 * DAY);
  await makeDue(box);
  await box.up();
  await expect.poll(() => box.croft('triggers', 'bees')).toMatch(/held: the usage limit is reached/);
  await expect.poll(() => readBudget(box.open()).used).toBe(0);
  lift(box);
  await expect.poll(() => listRuns(box.open(), 'bees'), { timeout: 120_000 }).toMatchObject([{ status: 'ok' }]);
  expect(readBudget(box.open()).used).toBe(1);
});

it.each([
  ['in an hour', HOUR],
  ['in days, which opens a menu', 3 * DAY],
])('goes on with a turn that a limit cut short halfway, whose reset is %s', async (_, lasts) => {
  const box = await fleetBox({ projects: { bees: QUIET }, env: SUBSCRIBER });
  let resetsAt = 0;
  box.claude.mock.options.respond = ({ prompt }) => {
    if (prompt !== 'work') return undefined;
    resetsAt = limit(box, lasts).resetsAt;
    return callTool('Read', { file_path: box.path('bees/project.yaml') });
  };
  await box.up();
  const cut = await box.send('bees', 'work');
  const next = await box.send('bees', 'next');
  await until(() => resetsAt);
  await knowsUntil(box, 'bees-sky', resetsAt);
  lift(box);
  expect((await box.answer(cut)).reply).toContain('Your last turn was cut short');
  expect((await box.answer(next)).reply).toBe('echo: next');
});

it('goes on with a turn that a person typed, after an outage', async () => {
  const box = await fleetBox({ projects: { bees: QUIET } });
  await box.up();
  await box.ask('bees', 'hi');
  box.claude.mock.options.outage = 529;
  await box.type('bees-sky', 'by hand');
  await box.press('bees-sky', 'Enter');
  expect((await box.reaches('bees-sky', 'queued')).reason).toContain('the API is not answering');
  lift(box);
  await until(() => answered(box).some((prompt) => prompt.includes('Your last turn was cut short')));
  expect(box.lastRequest()).toContain('by hand');
});

it('has a batch message and a sweep wait out an expired login, and tells the person to log in', async () => {
  const box = await fleetBox({ projects: { bees: 'driveMode: batch' }, settings: 'sweepMinutes: 60' });
  box.claude.mock.options.structured = () => ({ overview: 'Swept.', changelog: [], claudeNotes: null });
  box.claude.mock.options.respond = ({ prompt }) => {
    if (prompt === 'first') box.claude.mock.options.outage = 401;
    return undefined;
  };
  await box.up();
  await box.ask('bees', 'first');
  const sent = await box.send('bees', 'second');
  await expect.poll(async () => (await box.session('bees-sky')).reason).toContain('ANTHROPIC_AUTH_TOKEN pays');
  lift(box);
  expect((await box.answer(sent)).reply).toContain('second');
  await until(() => box.read('bees/OVERVIEW.md').includes('Swept.'));
  expect(box.read('.git/croft/croft.log')).not.toContain('sweep failed');
});

it('fails a message whose error is its own, at once or after a few tries, and Retry sends it again', async () => {
  const box = await fleetBox({ projects: { bees: QUIET } });
  const { api } = await box.up();
  expect((await box.answer(await box.send('bees', 'Poison @@status 500'))).error).toContain('500');

  box.claude.mock.options.respond = () => ({ kind: 'error', status: 400 });
  expect((await box.answer(await box.send('bees', 'odd'))).error).toContain('400');
  await box.reaches('bees-sky', 'failed');
  box.claude.mock.options.respond = undefined;
  await api('POST', '/api/sessions', { project: 'bees', voice: 'sky' });
  await until(() => answered(box).some((prompt) => prompt.endsWith('odd')));
  await expect.poll(() => listMessages(box.open())).toMatchObject([{ text: 'Poison @@status 500' }]);
});

it('says so while Claude Code tries a refused request again', async () => {
  const box = await fleetBox({ projects: { bees: QUIET }, env: { CLAUDE_CODE_MAX_RETRIES: '10' } });
  await box.up();
  box.claude.mock.options.outage = 429;
  const sent = await box.send('bees', 'hi');
  await expect
    .poll(() => box.session('bees-sky'))
    .toMatchObject({ status: 'active', reason: expect.stringContaining('is on attempt') });
  lift(box);
  expect((await box.answer(sent)).reply).toBe('echo: hi');
});

it.each([
  ['an hour', HOUR],
  ['days', 3 * DAY],
])('does not go on with a cancelled message, and keeps a draft, through a limit of %s', async (_, lasts) => {
  const box = await fleetBox({ projects: { bees: QUIET }, env: SUBSCRIBER });
  await box.up();
  await box.ask('bees', 'hi');
  await box.type('bees-sky', 'my draft');
  const { resetsAt } = limit(box, lasts);
  const cut = await box.send('bees', 'one');
  const next = await box.send('bees', 'two');
  await knowsUntil(box, 'bees-sky', resetsAt);
  expect((await box.run(['doctor'])).all).toContain('the usage limit is reached');
  expect(await box.croft('inbox', '--cancel', cut.id)).toContain('had reached the chat');
  await until(() => box.read('.git/croft/croft.log').includes('End the wait'));
  await until(async () => !(await box.screen('bees-sky')).includes('esc to cancel'));

  lift(box);
  expect(await box.answer(next)).toMatchObject({ error: undefined });
  expect(answered(box)).toEqual(['hi', expect.stringMatching(/two$/)]);
  await until(async () => (await box.screen('bees-sky')).includes('my draft'));
});

it('keeps a draft that the menu of a long limit has hidden', async () => {
  const box = await fleetBox({ projects: { bees: QUIET }, env: SUBSCRIBER });
  await box.up();
  await box.ask('bees', 'hi');
  await box.type('bees-sky', 'my draft');
  const { resetsAt } = limit(box, 3 * DAY);
  const sent = await box.send('bees', 'one');
  await knowsUntil(box, 'bees-sky', resetsAt);
  lift(box);
  expect(await box.answer(sent)).toMatchObject({ error: undefined });
  await until(async () => (await box.screen('bees-sky')).includes('my draft'));
});

it('closes the menu of a long limit that opens only when a person stops typing', async () => {
  const box = await fleetBox({ projects: { bees: QUIET }, env: SUBSCRIBER });
  const hasLogged = (words: string) => box.read('.git/croft/croft.log').includes(words);
  await box.up();
  await box.ask('bees', 'hi');
  await box.type('bees-sky', 'my draft');
  const typing = until(() => box.press('bees-sky', 'x').then(() => hasLogged('End the wait')));
  const { resetsAt } = limit(box, 3 * DAY);
  const cut = await box.send('bees', 'one');
  const next = await box.send('bees', 'two');
  await knowsUntil(box, 'bees-sky', resetsAt);
  await box.croft('inbox', '--cancel', cut.id);
  await typing;
  await until(() => hasLogged('Close the menu'));

  lift(box);
  expect(await box.answer(next)).toMatchObject({ error: undefined });
  await until(async () => (await box.screen('bees-sky')).includes('my draft'));
});

it('fails a command that meets an outage, and has a message wait whatever the PATH of its agent', async () => {
  const box = await fleetBox({ projects: { bees: `${QUIET}\nenv: { PATH: /nowhere }` } });
  await box.up();
  await box.ask('bees', 'hi');
  box.claude.mock.options.outage = 529;
  expect((await box.run(['send', 'bees', '--command', '/compact', '--wait'])).exitCode).toBe(1);
  const sent = await box.send('bees', 'one');
  await box.reaches('bees-sky', 'queued');
  lift(box);
  expect(await box.answer(sent)).toMatchObject({ error: undefined });
});
