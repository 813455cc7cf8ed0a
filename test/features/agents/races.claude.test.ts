import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { openCroft } from '../../../reconciler/croft.ts';
import { readSession } from '../../../reconciler/features/agents/sessions.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

const WAIT_FOR_GO = 'touch "$HOME/stalled"; until [ -e "$HOME/go" ]; do sleep 0.05; done';

it('never shows a woken agent as suspended, though it starts in the middle of the look', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const first = await box.up();
  await box.ask('bees', 'hello');
  await box.suspend('bees-sky');
  await first.stop();
  box.write(`${box.dir}/bin/tmux`, `#!/bin/sh\nPATH=\${PATH#*:} tmux "$@"\n${WAIT_FOR_GO}\n`);
  chmodSync(`${box.dir}/bin/tmux`, 0o755);

  await box.wake('bees');
  const env = { ...box.env, PATH: `${box.dir}/bin:${box.env.PATH}` };
  const look = readSession(openCroft({ root: box.root, env }), 'bees-sky');
  await until(() => box.exists(`${box.home}/stalled`));
  await box.up();
  await box.reaches('bees-sky', 'ready');
  box.write(`${box.home}/go`, '');

  expect((await look)?.status).toBe('resuming');
});

it('keeps every other agent going while one is slow to start, and holds its place for it', async () => {
  const box = await fleetBox({ projects: { bees: '' }, settings: 'maxRunning: 3' });
  const repo = await box.repo('code');
  box.write(
    'app/project.yaml',
    `name: app\npath: ${repo}\nsandbox: { covers: none }\nworktree: { setup: ${JSON.stringify(WAIT_FOR_GO)} }`,
  );
  await box.claude.trust(repo);
  await box.up();
  const slow = await box.send('app/alloy', 'at last');
  await until(() => box.exists(`${box.home}/stalled`));

  expect(await box.ask('bees', 'next door')).toBe('echo: next door');
  expect(await box.ask('app/sky', 'same project')).toBe('echo: same project');
  expect(await box.ask('bees/echo', 'one too many')).toBe('echo: one too many');
  expect((await box.session('bees-sky')).status).toBe('suspended');
  expect((await box.session('app-alloy')).status).toBe('spawning');

  box.write(`${box.home}/go`, '');
  expect((await box.answer(slow)).reply).toBe('echo: at last');
});

it('starts no second process on the chat of an agent whose label cannot be read', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const first = await box.up();
  const held = await box.send('bees', '@@hold APPLE');
  await until(() => box.prompts().length === 1);
  const { pid, chat } = await box.reaches('bees-sky', 'active');
  await first.stop();
  await box.tmux(
    'set-option',
    '-p',
    '-t',
    '=bees-sky:',
    '@croft',
    Buffer.from('{"startedAt": "soon"}').toString('base64url'),
  );
  expect(await box.session('bees-sky')).toMatchObject({ status: 'active', pid, chat });
  await box.tmux('set-option', '-p', '-t', '=bees-sky:', '@croft', 'not even JSON');
  expect(await box.session('bees-sky')).toMatchObject({ status: 'active', pid, chat });

  const next = await box.send('bees', 'Which word?');
  await box.up();
  box.claude.mock.release();
  for (const message of [held, next]) expect((await box.answer(message)).error).toBeUndefined();
  expect(box.lastRequest()).toContain('echo: Message: @@hold APPLE');
  expect((await box.session('bees-sky')).chat).toBe(chat);
  expect(await box.tmux('list-panes', '-a', '-F', '#S')).toBe('bees-sky');
});
