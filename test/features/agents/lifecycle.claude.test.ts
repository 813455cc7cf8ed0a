import { chmodSync, copyFileSync, readFileSync, renameSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MIN_CLAUDE_VERSION } from '../../../reconciler/adapters/claude/version.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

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
  expect(await box.croft('send', 'bees/sky', 'hello', '--wait')).toBe('echo: hello');
  expect(box.prompts()).toEqual(['early words', 'hello']);
  await box.reaches('bees-sky', 'idle');
  await box.written('bees-sky', 'echo: hello');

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
  await box.suspend('api-sky');
  await box.ask('api/sky', 'And now?');
  expect(box.lastRequest()).toContain('CHERRY');
  expect(box.lastRequest()).not.toContain('APPLE');

  await box.suspend('api-sky');
  renameSync(box.path(`api/.chats/${cleared.chat}.jsonl`), `${box.dir}/lost.jsonl`);
  const lost = await box.run(['wake', 'api/sky']);
  expect(lost.exitCode).toBe(1);
  expect(lost.stderr).toMatch(/transcript .* is missing.*--new/);

  expect((await box.run(['wake', 'api/sky', '--chat', neighbour.chat!])).stderr).toContain('current chat of api/sky2');
  expect(await box.json('wake', 'api/sky', '--chat', first.chat!.slice(0, 8))).toMatchObject({
    status: 'ready',
    chat: first.chat,
  });
  const fresh = await box.json('wake', 'api/sky', '--new');
  expect(fresh.status).toBe('ready');
  expect([first.chat, cleared.chat]).not.toContain(fresh.chat);
  expect(readFileSync(box.path(`api/.chats/${first.chat}.jsonl`), 'utf8')).toContain('APPLE');
});

it('evicts the longest idle at the cap, queues where all are busy, and suspends the idle', async () => {
  const projects = Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((slug) => [slug, '']));
  const box = await fleetBox({ projects, settings: 'maxRunning: 2' });
  const croft = await box.up();
  await box.ask('a/sky', 'The word is APPLE');
  await box.ask('a/alloy', 'hello');
  const all = (await croft.api('GET', '/api/sessions?all=1')).body;
  expect(all).toHaveLength(6 * 7);
  expect(all.filter(({ pid }) => pid).map(({ session_id }) => session_id)).toEqual(['a-sky', 'a-alloy']);
  expect(JSON.stringify((await croft.api('GET', '/api/root')).body.project.problems)).toContain('2 of the 2 agents');

  const held = [await box.send('a/alloy', '@@hold'), await box.send('a/sarah', '@@hold')];
  await until(() => box.prompts().filter((prompt) => prompt.includes('@@hold')).length === 2);
  expect((await box.session('a-sky')).status).toBe('suspended');
  const queued = await box.send('a/sky', 'Which word?');
  expect((await box.reaches('a-sky', 'queued')).reason).toContain('maxRunning');

  box.claude.mock.release();
  for (const message of [...held, queued]) expect((await box.answer(message)).reply).toBeDefined();
  expect(box.lastRequest()).toContain('APPLE');

  box.write('croft.yaml', 'idleMinutes: 0.01');
  for (const id of ['a-sky', 'a-alloy', 'a-sarah']) await box.reaches(id, 'suspended');
});

it('says why Claude Code will not start, backs off, and still lets the agent be removed', async () => {
  const box = await fleetBox({ projects: { bees: 'agents: {sky: {run: always}}' } });
  const fake = `${box.dir}/claude`;
  const install = (script: string) => {
    box.write(fake, `#!/bin/sh\n${script}\n`);
    chmodSync(fake, 0o755);
  };
  const failure = async () => {
    await box.wake('bees');
    return box.reaches('bees-sky', 'failed');
  };
  install('echo "2.1.100 (Claude Code)"');
  await box.up([], { CROFT_CLAUDE: fake });
  expect((await failure()).reason).toContain(`2.1.100 is too old; Croft needs Claude Code ${MIN_CLAUDE_VERSION}`);

  // tmux can drop what a program prints in the instant before it exits, so this one waits for the terminal's answer.
  const dies = (words: string, code: number) =>
    install(
      `echo "${words}" >&2; if [ -t 0 ]; then stty raw -echo; printf '\\033[c'; head -c1 >/dev/null; fi; exit ${code}`,
    );
  dies('out of cheese', 3);
  expect(await failure()).toMatchObject({ reason: expect.stringContaining('Claude Code e'), screen: 'out of cheese' });
  dies("error: unknown option '--name'", 1);
  expect((await failure()).reason).toContain(`no --name; Croft needs Claude Code ${MIN_CLAUDE_VERSION}`);
  renameSync(fake, `${fake}.gone`);
  expect((await failure()).reason).toContain('npm install -g @anthropic-ai/claude-code');

  box.write('bees/project.yaml', 'name: bees\nstatus: archived');
  await box.reaches('bees-sky', 'stopped');
  expect((await box.run(['wake', 'bees'])).stderr).toContain('croft unarchive bees');
});

it('tells a logged-out person what to do, for either Claude home, and keeps the message', async () => {
  const box = await fleetBox({ projects: { bees: '' }, env: { ANTHROPIC_AUTH_TOKEN: '' } });
  const refused = await box.run(['send', 'bees', 'hello', '--wait']);
  expect(refused.stderr).toContain('Started Croft in the background');
  expect(refused.stderr).toContain('not logged in. Run "claude auth login"');
  expect(refused.exitCode).toBe(1);

  box.write('croft.yaml', 'claudeHome: private');
  const home = box.path('.git/croft/claude-home');
  await until(async () => (await box.run(['wake', 'bees'])).stderr.includes(`CLAUDE_CONFIG_DIR='${home}'`));

  await box.croft('down');
  box.write(`${home}/.claude.json`, '{"hasCompletedOnboarding": true}');
  await box.croft('trust', '--all');
  await box.up([], { ANTHROPIC_AUTH_TOKEN: 'made-up' });
  await box.wake('bees');
  const { chat } = await box.reaches('bees-sky', 'idle');
  expect(box.prompts()).toEqual(['hello']);
  await until(() => box.exists(`bees/.chats/${chat}.jsonl`));
  expect(box.exists(`${box.claude.configDir}/projects`)).toBe(false);
});
