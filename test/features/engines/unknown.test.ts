import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tmuxEngine } from '../../../reconciler/features/engines/index.ts';
import { answerRequest } from '../../../reconciler/features/requests/index.ts';
import { packageDir } from '../../../reconciler/package.ts';
import { sandbox, until } from '../../support/sandbox.ts';
import { taskBox } from '../../support/tasks.ts';

const read = (file: string) => readFileSync(join(packageDir, file), 'utf8');
const [, FROM_THE_MANUAL] = /```yaml\n(engines:[^`]*)```/.exec(read('docs/engines.md'))!;

async function boxWithMine() {
  const settings = `sweepMinutes: 0\n${FROM_THE_MANUAL}`;
  const env = { MY_AGENT_KEY: 'made-up-4b7e1c9d3a' };
  const box = await taskBox({ settings, env, yaml: 'engine: Mine\ntasks: { check: "true" }', isConfined: true });
  box.env.PATH = `${box.home}/bin:${box.env.PATH}`;
  const logIn = (login: string) => box.write(`${box.home}/.my-agent/login.json`, login);
  function install() {
    box.write(`${box.home}/bin/my-agent`, read('test/support/my-agent.cjs'));
    chmodSync(`${box.home}/bin/my-agent`, 0o755);
  }
  logIn('fine');
  return Object.assign(box, { logIn, install });
}

it('has an agent of the manual ask, do a task, and go on from its work although it cannot resume', async () => {
  const box = await boxWithMine();
  box.install();
  await box.up();
  box.queue('a', '@@ask\n@@run test -n "$MY_AGENT_KEY" && touch ~/.my-agent/state && echo "$ANSWER" > colour');
  const engine = tmuxEngine(box.open());
  const request = (await until(async () => (await engine.requests())[0]))!;
  expect(await box.screen('app-task_a')).toContain('It waits for you');
  await answerRequest(engine, request.id, { decision: 'allow', answers: { 'Which colour?\nColour': 'Blue' } });
  expect(await box.arrives('a', 'review')).toMatchObject({ engine: 'mine', verdict: 'ready', usd: null });
  expect(box.source('a')).toContain('Tokens unknown, cost unknown. It would land as "Do it my way"');
  expect(box.exists(`${box.home}/.my-agent/state`)).toBe(false);

  box.write('app/tasks/a.md', box.source('a').replace('@@ask\n', 'In blue.\n'));
  await until(async () => (await box.session('app-task_a')).pid === null);
  box.mark('a', 'queued');
  await box.says('a', /mine could not resume its chat[^]*In review/);
  await until(async () => (await box.session('app-task_a')).pid === null);
  await box.croft('send', 'app/a', '@@run echo "$PROMPT" > told');
  await until(async () => (await box.changed('a'))?.includes('told'));
  await box.arrives('a', 'review');
  await box.croft('land', 'app/a');
  expect(await box.inRepo('show', 'main:told')).toMatch(/"git diff \w{40}"[^]*In blue\.[^]*Mine has done it\./);
});

it('says why an engine is no use, in the task and in doctor, and loses nothing by it', async () => {
  const box = await boxWithMine();
  const env = { CROFT_TIMINGS: 'settleMs=100,pollMs=200,backoffMs=50,redeliverMs=20,engineMs=5000' };
  await box.up([], env);
  box.queue('typo', 'Do it.', 'engine: mien');
  await box.waits('typo', /there is no engine "mien"/);
  box.mark('typo', 'dropped');
  box.queue('a', '@@run touch a');
  for (const [login, reason] of [
    ['', /the engine mine cannot start: "my-agent" was not found/],
    ['expired', /mine is not logged in/],
    ['dying', /mine exited with status 1\. It last said: .*out of memory/],
    ['chatty', /printed "Welcome to my-agent!", which is not the Agent Client Protocol/],
    ['silent', /mine has not answered in 5 s/],
  ] as const) {
    box.logIn(login);
    if (login === 'expired') box.install();
    const [, doctor] = await Promise.all([box.waits('a', reason), box.run(['doctor'], { env })]);
    expect([doctor.exitCode, doctor.all]).toEqual([1, expect.stringMatching(reason)]);
  }
  box.logIn('limited');
  await box.arrives('a', 'failed');
  expect(box.source('a')).toContain('You have reached your limit');
  box.logIn('fine');
  await until(async () => (await box.session('app-task_a')).pid === null);
  box.mark('a', 'queued');
  await box.arrives('a', 'review');
  expect(await box.changed('a')).toEqual(['a']);
});

it('has "croft check" name an engine that does not exist, wherever it is named', async () => {
  const box = await sandbox({ settings: 'defaults:\n  engine: codx' });
  box.write('app/project.yaml', 'name: App\ntasks:\n  review: { engine: open-code }\n');
  const { all } = await box.run(['check']);
  expect(all).toMatch(/croft\.yaml:2.*no engine "codx"[^]*codex/);
  expect(all).toMatch(/app\/project\.yaml:3.*no engine "open-code"[^]*opencode/);
});
