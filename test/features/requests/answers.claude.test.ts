import { execa } from 'execa';
import { expect, it } from 'vitest';
import { cliScript } from '../../../reconciler/package.ts';
import { callTool, say } from '../../support/mock-api.ts';
import { askingBox, bash, TWO_QUESTIONS, use } from '../../support/requests.ts';
import { until } from '../../support/sandbox.ts';

const ALLOW = { decision: 'allow' };

it('lists a request as data, keeps it over a restart, and takes only the first of two answers', async () => {
  const box = await askingBox();
  const first = await box.up();
  const { message, request, route } = await box.provoke(bash('echo once >> log'));
  await first.stop('SIGKILL');

  const { api } = await box.up();
  expect((await api('GET', '/api/requests')).body.requests).toMatchObject([
    {
      id: request.id,
      session_id: 'bees-sky',
      kind: 'permission',
      tool: 'Bash',
      input: { command: 'echo once >> log' },
    },
  ]);
  for (const unfit of [{}, { decision: 'yes' }, { ...ALLOW, message: 'But' }, { ...ALLOW, answers: { 'Why?': 'So' } }])
    expect((await api('POST', route, unfit)).status).toBe(400);

  const both = await Promise.all([api('POST', route, ALLOW), api('POST', route, ALLOW)]);
  expect(both.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
  expect((await box.answer(message)).reply).toBe('tool done');
  expect(box.read('bees/log')).toBe('once\n');
});

it('ends with a Yes or an Esc in the terminal, and lets no late answer reach that request or the next', async () => {
  const box = await askingBox();
  const { api } = await box.up();

  const slow = 'touch begun; until [ -e go ]; do sleep 0.1; done; touch ended';

  const approved = await box.provoke(bash(slow));
  await box.answerDialog('Enter');
  await until(() => box.exists('bees/begun'));
  await box.asks(0);
  expect((await api('POST', approved.route, { decision: 'deny' })).status).toBe(409);
  box.write('bees/go', '');
  expect((await box.answer(approved.message)).reply).toBe('tool done');
  expect(box.exists('bees/ended')).toBe(true);

  const refused = await box.provoke(bash('touch second'));
  expect((await api('POST', approved.route, ALLOW)).status).toBe(409);
  await box.answerDialog('Escape');
  await box.asks(0);
  expect((await api('POST', refused.route, ALLOW)).status).toBe(409);
  await box.reaches('bees-sky', 'idle');
  expect(box.exists('bees/second')).toBe(false);
});

it('grants for the session what it said it would, and writes no settings file', async () => {
  const box = await askingBox();
  const { api } = await box.up();
  const { message, request, route } = await box.provoke(bash('git init one'));
  expect(request.grants).toEqual(['Use Bash(git init *)']);
  await api('POST', route, { decision: 'allow-session' });
  await box.answer(message);

  expect(await box.ask('bees', bash('git init two'))).toBe('tool done');
  expect([box.exists('bees/two/.git'), box.exists('bees/.claude'), box.exists('.claude/settings.local.json')]).toEqual([
    true,
    false,
    false,
  ]);
  await box.provoke(bash('touch other'));
});

it('carries two requests of one agent at once, in either order', async () => {
  const box = await askingBox();
  const files = ['first', 'second'].map((name) => `${box.dir}/elsewhere/${name}`);
  for (const file of files) box.write(file, `the text of ${file}`);
  const [one, other] = files.map((file_path) => callTool('Read', { file_path }));
  box.claude.mock.options.respond = ({ prompt }) =>
    prompt === 'Read both' ? { ...one!, alongside: [other!.block!] } : undefined;
  const { api } = await box.up();

  const message = await box.send('bees', 'Read both');
  const open = await box.asks(2);
  const routeOf = (file?: string) => `/api/requests/${open.find(({ input }) => input.file_path === file)?.id}`;
  expect((await api('POST', routeOf(files[1]), ALLOW)).status).toBe(200);
  expect(await box.asks(1)).toMatchObject([{ input: { file_path: files[0] } }]);
  expect((await api('POST', routeOf(files[0]), { decision: 'deny', message: 'Not that one' })).status).toBe(200);
  await box.answer(message);
  expect(box.lastRequest()).toMatch(/Not that one/);
  expect(box.lastRequest().match(/the text of [^"\\]*/g)).toEqual([`the text of ${files[1]}`]);
});

it("carries a subagent's request, and a batch agent's", async () => {
  const box = await askingBox();
  box.write('hive/project.yaml', 'permissionMode: default\ndriveMode: batch\n');
  box.claude.mock.options.respond = ({ prompt }) => (prompt.includes('task-notification') ? say('Noted.') : undefined);
  const { api } = await box.up();

  const delegated = use('Agent', {
    description: 'Help',
    subagent_type: 'general-purpose',
    prompt: bash('touch helped'),
  });
  const { message, request, route } = await box.provoke(delegated);
  expect(request).toMatchObject({ subagent: 'general-purpose', input: { command: 'touch helped' } });
  await box.answer(message);
  await box.reaches('bees-sky', 'waiting');
  expect((await api('POST', '/api/sessions/bees-sky/stop')).body.error).toContain('Only a subagent');
  await api('POST', route, ALLOW);
  await until(() => box.exists('bees/helped'));

  const batch = await box.provoke(bash('touch batched'), 'hive');
  await box.reaches('hive-sky', 'waiting');
  await api('POST', batch.route, ALLOW);
  expect((await box.answer(batch.message)).reply).toBe('tool done');
  expect(box.exists('hive/batched')).toBe(true);
});

it('drops the request of an agent that is killed', async () => {
  const box = await askingBox();
  const { api } = await box.up();
  const { route } = await box.provoke(bash('touch never'));
  process.kill((await box.session('bees-sky')).pid!, 'SIGKILL');
  await box.asks(0);
  expect((await api('POST', route, ALLOW)).status).toBe(409);
});

it('answers by command, with Croft down too, and refuses to guess which request is meant', async () => {
  const box = await askingBox();
  const server = await box.up();
  const { message, request } = await box.provoke(bash('touch safe #\u202Egnp.exe \u26A0\uFE0F\uFE0F'));
  await box.send('bees/alloy', TWO_QUESTIONS);
  await box.asks(2);
  await server.stop();

  expect(await box.croft('answer')).toMatch(
    /│ touch safe #⟨U\+202E⟩gnp.exe \u26A0\uFE0F⟨U\+FE0F⟩\n[^]*│ Which sizes\?\n│ {3}1\. S: The S one/,
  );
  expect((await box.run(['answer', '--allow'])).stderr).toMatch(/2 requests are open/);
  expect((await box.run(['answer', 'bees/alloy', '--text', 'Red'])).stderr).toMatch(/It asks 2 questions/);
  expect(await box.croft('answer', 'bees/alloy', '--text', 'Green', '--text', 'S, L')).toMatch(
    /^Answered: Which colour/,
  );
  expect((await box.run(['answer', '--deny', 'bees/alloy'])).stderr).toContain('Put the name first');
  expect(await box.croft('answer', request.id, '--deny', 'Ask me tomorrow')).toMatch(/^Denied: touch safe.*bees-sky/);
  expect(await box.run(['answer', request.id, '--allow'])).toMatchObject({ exitCode: 1 });

  await box.up();
  await box.answer(message);
  await until(() => box.results().length >= 2);
  expect(box.results().join()).toContain('Ask me tomorrow');
  expect(box.results().join()).toMatch(/Which colour\?.{1,6}Green.*Which sizes\?.{1,6}S, L/);
});

it('asks at a terminal, where only the word for it allows anything', async () => {
  const box = await askingBox();
  await box.up();
  const { message } = await box.provoke(bash('touch asked'));
  const answer = `${process.execPath} ${cliScript} answer --root ${box.root}`;
  const tmux = (...args: string[]) =>
    execa('tmux', ['-u', '-L', 'person', ...args], { env: box.env, extendEnv: false });
  const shows = (text: RegExp) => until(async () => text.test((await tmux('capture-pane', '-p')).stdout));

  const answers = async (round: number, prompt: string, ...keys: string[]) => {
    await tmux('new-session', '-d', '-s', `round${round}`, '-y', '50', `${answer}; echo exit $?; cat`);
    await shows(new RegExp(prompt));
    await tmux('send-keys', ...keys);
    await shows(/exit 0/);
  };
  await answers(1, 'Type allow', 'Enter');
  await answers(2, 'Type allow', 'C-d');
  expect(await box.requests()).toHaveLength(1);
  await answers(3, 'Type allow', 'no, leave it', 'Enter');
  await box.answer(message);
  expect([box.results().at(-1), box.exists('bees/asked')]).toEqual([expect.stringContaining('leave it'), false]);

  const again = await box.provoke(bash('touch asked'));
  await answers(4, 'Type allow', 'Allow', 'Enter');
  expect((await box.answer(again.message)).reply).toBe('tool done');

  const asked = await box.provoke(TWO_QUESTIONS, 'bees/alloy');
  expect((await box.json('answer', 'bees')).requests).toEqual([asked.request]);
  await tmux('new-session', '-d', '-s', 'last', '-y', '50', `${answer}; cat`);
  await shows(/A number, your own/);
  await tmux('send-keys', 'Lilac', 'Enter');
  await shows(/Numbers, your own/);
  await tmux('send-keys', '1, 3', 'Enter');
  await box.answer(asked.message);
  expect(box.results().at(-1)).toMatch(/Which colour\?.{1,6}Lilac.*Which sizes\?.{1,6}S, L/);
});

it('gives CROFT_NOTIFY the command itself and a link to it, once', async () => {
  const box = await askingBox('', { CROFT_NOTIFY: 'echo "$CROFT_EVENT|$CROFT_TEXT|$CROFT_LINK" >> ../told' });
  const { url, api } = await box.up();
  const { message, request, route } = await box.provoke(bash('touch "$(id -u)"'));
  await until(() => box.exists('../told'));
  await api('POST', route, ALLOW);
  await box.answer(message);
  await expect
    .poll(() => box.read('../told').split('\n'))
    .toEqual([
      `waiting|touch "$(id -u)"|${url}/requests/${request.id}/`,
      `finished|tool done|${url}/p/bees/agents/sky/`,
      '',
    ]);
});
