import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { tmuxEngine } from '../../../reconciler/features/engines/index.ts';
import { answerRequest } from '../../../reconciler/features/requests/index.ts';
import { usageOfChat } from '../../../reconciler/features/usage/index.ts';
import { installEngines } from '../../support/engines.ts';
import { bearer } from '../../support/login.ts';
import { sandbox, until } from '../../support/sandbox.ts';
import { planOf } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

it('lands what Codex wrote and Claude Code sent back, and keeps its chat like any other', async () => {
  const yaml = 'engine: codex\nbackup: { chats: true }\ntasks: { check: test -f a, review: { engine: claude } }';
  const box = await taskBox({ yaml, isConfined: true });
  installEngines(box);
  box.write(join(box.home, '.codex/auth.json'), '{"OPENAI_API_KEY": "made-up-8c2f6a1e9b7d"}');
  const { url } = await box.up();
  const renew = 'cat ~/.codex/auth.json > "$TMPDIR/login" && sed s/made/MADE/ "$TMPDIR/login" > ~/.codex/auth.json';
  box.queue(
    'a',
    `@@run echo marmalade > a; ${renew}\n@@remark a:1 Say more.\n@@mend echo more >> a\n@@commit Add made-up-8c2f6a1e9b7d`,
  );
  const { chat, verdict, findings } = await box.arrives('a', 'review');
  expect([verdict, findings]).toEqual(['ready', []]);
  expect(box.source('a')).toMatch(/The reviewer has 1 remark[^]*\d tokens/);
  expect(box.read(join(box.home, '.codex/auth.json'))).toContain('MADE-up');
  await box.croft('land', 'app/a');
  expect([await box.inRepo('show', 'main:a'), await box.subjects()]).toEqual(['marmalade\nmore', ['Add [masked]']]);
  expect([existsSync(join(box.home, '.codex/sessions')), box.exists('.git/croft/sandboxes/app/runs/tasks+a')]).toEqual([
    false,
    false,
  ]);

  const page = await fetch(`${url}/p/app/chats/${chat}/`, { headers: bearer(url) });
  expect(await page.text()).toMatch(/echo marmalade[^]*Say more[^]*<strong>Codex/);
  expect(await box.croft('search', 'marmalade', '--json')).toContain(chat);
  const remote = join(box.dir, 'backup.git');
  await box.git('init', '--bare', '-b', 'main', remote);
  await box.git('remote', 'add', 'origin', remote);
  await box.croft('backup');
  const other = await sandbox({ init: false, env: { CROFT_MACHINE: 'there' } });
  await other.gitIn(other.dir, 'clone', remote, other.root);
  await other.croft('reconcile');
  expect(other.read(`app/.chats/${chat}.jsonl`)).toBe(box.read(`app/.chats/${chat}.jsonl`));
});

it('goes on from its diff when its engine is changed by hand, in a turn and in review', async () => {
  const box = await taskBox({ isConfined: true });
  installEngines(box);
  await box.up();
  box.queue('a', '@@run echo claude > a; exec tail -f /dev/null');
  await until(() => box.exists('app/.work/task-a/a'));
  const chats = [(await box.task('a')).chat];
  box.write('app/tasks/a.md', box.source('a').replace('status: running', 'status: running\nengine: opencode'));
  const { chat } = await box.arrives('a', 'review');
  expect(box.source('a')).toContain('It goes on with opencode, in a new chat, from its work so far.');
  expect(box.lastRequest()).toMatch(/git diff \w{40}.*# Do a/);
  expect([await box.changed('a'), chats.includes(chat)]).toEqual([['a'], false]);
  expect((await usageOfChat(box.open(), box.open().tree.require('app'), chat!)).usd).toBeGreaterThan(0);

  box.write('app/tasks/a.md', box.source('a').replace('opencode', 'claude'));
  await box.says('a', 'It goes on with claude');
  await box.arrives('a', 'review');
  await until(async () => (await box.detail('a')).session_id);
  await box.croft('send', 'app/a', '@@run echo again >> a');
  await box.says('a', /It goes on with claude[^]*In review/);
  expect(box.lastRequest()).toMatch(/git diff \w{40}.*# Do a/);
  await box.croft('land', 'app/a');
  expect(await box.inRepo('show', 'main:a')).toBe('claude\nagain');
});

it('has Codex plan without a change, and tells it why a command was denied', async () => {
  const box = await taskBox({ yaml: 'engine: codex', isConfined: true });
  installEngines(box);
  await box.up();
  box.queue(
    'plan',
    `${planOf({ name: 'one', text: '# Do one\n@@run touch one' })}\n@@run touch made`,
    'split: true\npermissionMode: default',
  );
  await box.arrives('plan', 'review');
  await box.ask('app-task_plan', '@@run touch made');
  expect([box.exists('app/.work/task-plan/made'), box.lastRequest().includes('Read-only file system')]).toEqual([
    false,
    true,
  ]);
  await box.says('plan', /In review[^]*In review/);

  await box.croft('land', 'app/plan');
  const engine = tmuxEngine(box.open());
  const request = (await until(async () => (await engine.requests())[0]))!;
  await answerRequest(engine, request.id, { decision: 'deny', message: 'Not that name.' });
  expect((await box.arrives('one', 'review')).findings).toContainEqual(expect.objectContaining({ code: 'refused' }));
  expect([box.prompts().at(-1), await box.changed('one')]).toEqual([expect.stringContaining('Not that name.'), []]);
});

it('takes no error of its API for an answer of Codex, waits out a refused login, and hands waiting messages to the next engine', async () => {
  const box = await taskBox({ yaml: 'engine: codex\ntasks: { check: "true" }', isConfined: true });
  installEngines(box);
  const { options } = box.claude.mock;
  const work = options.respond!;
  options.respond = (asked) => (asked.toolResult ? { kind: 'error', status: 429 } : work(asked));
  await box.up();
  box.queue('a', '@@run echo half > a', 'model: gpt-nope');
  await box.waits('a', /codex has no model "gpt-nope"/);
  box.write('app/tasks/a.md', box.source('a').replace('model: gpt-nope\n', ''));
  expect(await box.waits('a', /answered with an error.*429/)).toMatchObject({ status: 'running' });

  options.outage = 401;
  await box.waits('a', /codex is not logged in.*codex login/);
  const message = await box.send('app-task_a', '@@run echo whole > a');
  box.write('app/tasks/a.md', box.source('a').replace('status: running', 'status: running\nengine: claude'));
  await box.says('a', 'It goes on with claude');
  Object.assign(options, { outage: undefined, respond: work });
  expect((await box.answer(message)).error).toBeUndefined();
  await box.arrives('a', 'review');
  expect(box.read('app/.work/task-a/a')).toBe('whole\n');
});

it('ends the command of a Codex that is stopped, and takes a paste in its pane as one message', async () => {
  const box = await taskBox({ yaml: 'engine: codex', isConfined: true });
  installEngines(box);
  await box.up();
  box.queue('a', '@@run exec flock held tail -f /dev/null');
  const isHeld = async () =>
    (await execa('flock', ['-n', join(box.root, 'app/.work/task-a/held'), 'true'], { reject: false })).exitCode === 1;
  await until(
    async () => (await box.screen('app-task_a')).includes('· ') && box.exists('app/.work/task-a/held') && isHeld(),
  );
  await tmuxEngine(box.open()).cancel('app-task_a');
  await box.waits('a', /its turn was interrupted/);
  await until(async () => !(await isHeld()));

  await box.tmux(
    'set-buffer',
    'Do two things:\n@@run touch one two',
    ';',
    'paste-buffer',
    '-p',
    '-t',
    '=app-task_a:',
    ';',
    'send-keys',
    '-t',
    '=app-task_a:',
    'Enter',
  );
  await box.arrives('a', 'review');
  expect(box.prompts().at(-1)).toContain('Do two things:\n@@run touch one two');
});
