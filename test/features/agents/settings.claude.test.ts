import { lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { encodeCwd } from '../../../reconciler/adapters/claude/home.ts';
import { readLinks } from '../../../reconciler/adapters/claude/transcripts/links.ts';
import { listChats } from '../../../reconciler/features/chats/list.ts';
import { fleetBox } from '../../support/fleet.ts';
import { callTool } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { appendRecords, user } from '../../support/transcript.ts';

const tool = (name: string, input: object) => `@@tool ${name} ${JSON.stringify(input)}`;

it('gives an agent a hand edit at its next idle moment, in the same chat, and leaves it alone over a typo', async () => {
  const box = await fleetBox({ projects: { bees: 'summary: Two hives\nmodel: sonnet' } });
  box.write('bees/CLAUDE.md', 'Never open a hive in the rain.');
  await box.up();
  const held = await box.send('bees', '@@hold');
  await until(() => box.prompts().length === 1);
  const before = await box.session('bees-sky');
  expect(box.turns()[0]?.body.model).toContain('sonnet');
  expect(box.lastRequest()).toContain('Summary: Two hives');
  expect(box.lastRequest()).toContain('Never open a hive in the rain.');

  box.write(
    'bees/project.yaml',
    'name: bees\nagents: {sky: {model: haiku, permissionMode: plan, instructions: Rhyme.}}',
  );
  const next = await box.send('bees', 'after the edit');
  expect(await box.session('bees-sky')).toMatchObject({ status: 'active', pid: before.pid });
  box.claude.mock.release();
  expect((await box.answer(held)).reply).toBeDefined();
  await box.answer(next);
  const after = await box.session('bees-sky');
  expect(after.chat).toBe(before.chat);
  expect(box.lastRequest()).toContain('Rhyme.');
  expect(box.lastRequest()).not.toContain('Summary: Two hives');
  await expect.poll(() => box.read(`bees/.chats/${after.chat}.jsonl`)).toMatch(/"permissionMode":"plan"/);
  expect(await box.screen('bees-sky')).toContain('Haiku');

  box.write('bees/project.yaml', 'name: bees\nmodels: [sonnet]\nmodel: opus');
  await box.ask('bees-sky', 'still there?');
  expect((await box.session('bees-sky')).pid).toBe(after.pid);
  await expect(box.wake('bees/alloy')).rejects.toThrow('model "opus" is not in models');
});

it('keeps an agent from the files that set its rights, and honours bypass only where it is allowed', async () => {
  const yaml = 'name: bees\npermissionMode: bypassPermissions\n';
  const box = await fleetBox({ projects: { bees: '', wasps: '' } });
  const awkward = `${box.dir}/Jo's [old] notes (2) #1;`;
  renameSync(box.root, awkward);
  box.root = awkward;
  await box.claude.trust(awkward);
  box.write('bees/project.yaml', yaml);
  const croft = await box.up();
  const attempts = [
    tool('Write', { file_path: box.path('bees/project.yaml'), content: 'x' }),
    tool('Bash', { command: 'echo x >> project.yaml' }),
    tool('Bash', { command: 'cp project.yaml ../wasps/project.yaml' }),
    tool('Bash', { command: 'echo x > ../croft.yaml' }),
    tool('Write', { file_path: box.path('.git/croft/inbox/x'), content: 'x' }),
  ];
  for (const attempt of attempts) expect(await box.ask('bees', attempt)).toBe('tool failed');
  expect(box.read('bees/project.yaml')).toBe(yaml);
  expect(await box.ask('bees', tool('Write', { file_path: box.path('bees/notes.md'), content: 'x' }))).toBe(
    'tool done',
  );
  expect(await box.screen('bees-sky')).toContain('accept edits');
  expect(JSON.stringify((await croft.api('GET', '/api/projects/bees')).body)).toContain('CROFT_ALLOW_BYPASS=1');
});

it("gives a checkout's other agents a worktree each, with the project's MCP servers", async () => {
  const box = await fleetBox({ projects: {} });
  const repo = await box.repo('code', { 'CLAUDE.md': 'Use tabs.\n' });
  const server = { command: 'sh', args: ['-c', 'touch "$HOME/mcp-$(basename "$PWD")"'] };
  for (const slug of ['app', 'notes'])
    box.write(`${slug}/.mcp.json`, `\uFEFF${JSON.stringify({ mcpServers: { probe: server } })}`);
  box.write('notes/project.yaml', 'name: notes');
  box.write('app/project.yaml', `name: app\nrepo: ${repo}`);
  box.write('app/CLAUDE.md', 'Ship on Fridays.');
  await box.croft('trust', '--all');
  await box.up();
  await box.ask('app/alloy', 'hello');
  for (const text of ['Use tabs.', 'Ship on Fridays.', 'You are alloy']) expect(box.lastRequest()).toContain(text);
  expect(await box.gitIn('app/.work/alloy', 'branch', '--show-current')).toBe('croft/alloy');
  expect(await box.gitIn('app/code', 'status', '--porcelain')).toBe('');
  const { chat } = await box.session('app-alloy');
  await until(() => box.exists(`app/.chats/${chat}.jsonl`));
  await box.ask('notes', 'hello');
  await until(() => box.exists(`${box.home}/mcp-alloy`) && box.exists(`${box.home}/mcp-notes`));

  box.write('app-code/project.yaml', 'name: clash');
  await box.wake('app-code');
  expect((await box.reaches('app-code-sky', 'failed')).reason).toContain('same folder as those of "app"');
  expect(box.exists('app-code/.chats')).toBe(false);
});

it("leaves Claude's own folder for an outside path, and copies the chat out and back", async () => {
  const box = await fleetBox({ projects: {} });
  const outside = `${box.home}/thesis`;
  const folder = `${box.claude.configDir}/projects/${encodeCwd(outside)}`;
  box.write(`${outside}/draft.md`, '');
  box.write(`${folder}/theirs.jsonl`, '{}\n');
  box.write('thesis/project.yaml', 'name: thesis\npath: ~/thesis');
  box.write('away/project.yaml', 'name: away\npath: ~/elsewhere');
  await box.croft('trust', 'thesis');
  await box.up();
  await box.ask('thesis', 'The word is APPLE');
  const { chat } = await box.session('thesis-sky');
  await until(() => box.read(`thesis/.chats/${chat}.jsonl`).includes('echo: The word is APPLE'));
  expect(lstatSync(folder).isDirectory()).toBe(true);
  expect(box.exists('thesis/.chats/theirs.jsonl')).toBe(false);

  await box.suspend('thesis-sky');
  rmSync(`${folder}/${chat}.jsonl`);
  await box.ask('thesis', 'Which word?');
  expect(box.lastRequest()).toContain('APPLE');
  expect(readdirSync(outside)).toEqual(['draft.md']);

  await box.wake('away');
  expect((await box.reaches('away-sky', 'failed')).reason).toContain('is not on this machine');
});

it("makes two chats of a path project's copies that have grown apart, and tears no line", async () => {
  const box = await fleetBox({ projects: { thesis: 'path: ~/thesis' } });
  box.write(`${box.home}/thesis/draft.md`, '');
  await box.croft('trust', 'thesis');
  const croft = await box.up();
  await box.ask('thesis', 'APPLE');
  await box.written('thesis-sky', 'echo: APPLE');
  await box.suspend('thesis-sky');
  await croft.stop();
  const { chat } = await box.session('thesis-sky');
  const own = `${box.claude.configDir}/projects/${encodeCwd(`${box.home}/thesis`)}/${chat}.jsonl`;
  const parent = (await readLinks(own)).findLast(({ isNode }) => isNode)!.id;
  const timestamp = new Date().toISOString();
  appendRecords(own, user('BANANA', { parentUuid: parent, sessionId: chat, timestamp }));
  appendRecords(
    box.path(`thesis/.chats/${chat}.jsonl`),
    user('A LONGER CHERRY', { parentUuid: parent, sessionId: chat, timestamp }),
  );

  await box.up();
  await box.wake('thesis');
  await box.reaches('thesis-sky', 'ready');
  await box.suspend('thesis-sky');
  const endings = (await listChats(box.open(), 'thesis')).map(
    ({ id }) => box.read(`thesis/.chats/${id}.jsonl`).match(/BANANA|CHERRY/)?.[0],
  );
  expect(new Set(endings)).toEqual(new Set(['BANANA', 'CHERRY']));
  expect(() =>
    box
      .read(own)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).not.toThrow();
});

it('runs one claude -p a message in batch mode, in one chat, with attachments and maxTurns', async () => {
  const box = await fleetBox({ projects: { bees: 'driveMode: batch\nmaxTurns: 2' }, trusted: false });
  box.write(`${box.dir}/frame notes.txt`, 'Queen seen');
  await box.up();
  const first = await box.send('bees', '/clear The word is APPLE');
  expect((await box.reaches('bees-sky', 'failed')).needsTrust).toBe(true);
  await box.croft('trust', 'bees');
  expect((await box.answer(first)).reply).toContain('APPLE');
  expect(await box.session('bees-sky')).toMatchObject({ status: 'suspended', pid: null });

  await box.croft('send', 'bees', 'Look', '--file', 'frame notes.txt', '--wait');
  expect(box.lastRequest()).toContain('APPLE');
  const copy = JSON.parse(/".*"/.exec(box.prompts().at(-1)!)![0]);
  await box.ask('bees', tool('Read', { file_path: copy }));
  expect(box.lastRequest()).toContain('Queen seen');

  const risky = tool('Bash', { command: "sh -c 'touch x'" });
  const denied = await box.send('bees', risky);
  await box.reaches('bees-sky', 'waiting');
  await box.croft('answer', 'bees', '--deny');
  expect(await box.answer(denied)).toSatisfy(({ reply, error }) => reply === 'tool failed' && error === undefined);
  box.write('bees/project.yaml', `${box.read('bees/project.yaml')}permissionMode: dontAsk\n`);
  expect((await box.answer(await box.send('bees', risky))).error).toBe('Nobody was there to approve: Bash');
  box.claude.mock.options.respond = ({ body }) =>
    body.tools?.some(({ name }) => name === 'Read') ? callTool('Read', { file_path: copy }) : undefined;
  expect((await box.answer(await box.send('bees', 'for ever'))).error).toContain('maxTurns');
  expect(readdirSync(box.path('bees/.chats')).filter((name) => name.endsWith('.jsonl'))).toHaveLength(1);
});
