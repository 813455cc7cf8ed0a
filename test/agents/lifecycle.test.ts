import { copyFileSync, readFileSync, renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fleetBox } from '../support/fleet.ts';
import { until } from '../support/sandbox.ts';

it('runs an always agent once its folder is trusted, with no trace of an enclosing Claude or tmux', async () => {
  const box = await fleetBox({ projects: { bees: 'agents: {sky: {run: always}}' }, trusted: false });
  await box.up([], {
    CLAUDECODE: '1',
    CLAUDE_CODE_CHILD_SESSION: '1',
    TMUX: `${box.dir}/none,1,0`,
    KEPT: "it's $here",
  });

  const refused = await box.run(['send', 'bees', 'early words', '--wait']);
  expect(refused.exitCode).toBe(1);
  expect(refused.stderr).toContain('croft trust bees');
  expect(await box.session('bees-sky')).toMatchObject({ status: 'waiting', needsTrust: true, pending: 1 });

  await box.croft('trust', 'bees');
  expect(await box.ask('bees/sky', 'hello')).toBe('echo: hello');
  expect(box.prompts()).toEqual(['early words', 'hello']);
  const { chat } = await box.reaches('bees-sky', 'idle');
  expect(box.read(`bees/.chats/${chat}.jsonl`)).toContain('hello');

  await box.type('bees-sky', '!echo "$KEPT, [$TMUX]"');
  await box.press('bees-sky', 'Enter');
  await until(async () => (await box.screen('bees-sky')).includes("it's $here, []"));
});

it('resumes each agent in its own chat, follows /clear, and tells of a chat that is lost', async () => {
  const box = await fleetBox({ projects: { api: 'agents: {sky: {}, sky2: {}}' } });
  await box.up();
  await box.ask('api/sky', 'The word is APPLE');
  await box.ask('api/sky2', 'The word is BANANA');
  const first = await box.session('api-sky');
  const neighbour = await box.session('api-sky2');

  await box.croft('suspend', 'api-sky');
  expect(await box.session('api-sky')).toMatchObject({ status: 'suspended', pid: null });
  expect((await box.tmux('list-sessions', '-F', '#S')).split('\n')).toEqual(['api-sky', 'api-sky2']);
  expect(await box.session('api-sky2')).toMatchObject({ status: 'idle', pid: neighbour.pid });

  copyFileSync(box.path(`api/.chats/${neighbour.chat}.jsonl`), box.path(`api/.chats/${crypto.randomUUID()}.jsonl`));
  await box.ask('api/sky', 'Which word?');
  expect(box.lastRequest()).toContain('APPLE');
  expect(box.lastRequest()).not.toContain('BANANA');

  await box.reaches('api-sky', 'idle');
  await box.type('api-sky', '/clear');
  await box.press('api-sky', 'Enter');
  await until(async () => (await box.session('api-sky')).chat !== first.chat);
  await box.ask('api/sky', 'The word is CHERRY');
  const cleared = await box.session('api-sky');
  await box.croft('suspend', 'api/sky');
  await box.ask('api/sky', 'And now?');
  expect(box.lastRequest()).toContain('CHERRY');
  expect(box.lastRequest()).not.toContain('APPLE');

  await box.croft('suspend', 'api/sky');
  renameSync(box.path(`api/.chats/${cleared.chat}.jsonl`), `${box.dir}/lost.jsonl`);
  const lost = await box.run(['wake', 'api/sky']);
  expect(lost.exitCode).toBe(1);
  expect(lost.stderr).toMatch(/transcript .* is missing.*--new/);

  expect((await box.run(['wake', 'api/sky', '--chat', neighbour.chat!])).stderr).toContain('current chat of api/sky2');
  expect(await box.json('wake', 'api/sky', '--chat', first.chat!)).toMatchObject({ status: 'ready', chat: first.chat });
  const fresh = await box.json('wake', 'api/sky', '--new');
  expect(fresh.status).toBe('ready');
  expect([first.chat, cleared.chat]).not.toContain(fresh.chat);
  expect(readFileSync(box.path(`api/.chats/${first.chat}.jsonl`), 'utf8')).toContain('APPLE');
});
