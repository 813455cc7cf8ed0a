import { execaSync } from 'execa';
import { expect, it } from 'vitest';
import { wake, type WakeOptions } from '../../../reconciler/features/agents/actions.ts';
import { findAgent } from '../../../reconciler/features/agents/address.ts';
import { listMessages } from '../../../reconciler/features/agents/messages/manage.ts';
import { sendMessage } from '../../../reconciler/features/agents/messages/send.ts';
import { observeFleet } from '../../../reconciler/features/agents/observe.ts';
import { setPaused } from '../../../reconciler/features/machines/index.ts';
import { cliScript } from '../../../reconciler/package.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

async function bees(yaml = '') {
  const box = await fleetBox({ projects: { bees: yaml } });
  await box.up();
  return Object.assign(box, {
    switchChat: (options: WakeOptions, agent = 'bees') => wake(box.open(), findAgent(box.open(), agent), options),
    /** The fruits that the model was shown along with this prompt, which tell what chat it went into. */
    shownWith(prompt: string) {
      const { body } = box.turns().find((turn) => turn.prompt.includes(prompt))!;
      return [...new Set(JSON.stringify(body.messages).match(/APPLE|PEAR/g))];
    },
  });
}

it.each(['session', 'batch'])(
  'delivers a waiting message to the chat that it was sent to, in %s mode',
  async (mode) => {
    const box = await bees(`driveMode: ${mode}`);
    await box.ask('bees', 'APPLE');
    const { chat: earlier } = await box.session('bees-sky');
    await box.switchChat({ fresh: true });
    await box.send('bees', '@@hold PEAR');
    await until(() => box.prompts().length === 2);

    const waiting = await box.send('bees', 'Sent before');
    await box.switchChat({ chat: earlier! });
    const later = await box.send('bees', 'Sent after');
    box.claude.mock.release();
    for (const message of [waiting, later]) expect((await box.answer(message)).error).toBeUndefined();
    expect(box.shownWith('Sent before')).toEqual(['PEAR']);
    expect(box.shownWith('Sent after')).toEqual(['APPLE']);
  },
);

it('opens a new chat while a message is held, delivers that to its own chat later, and comes back', async () => {
  const box = await bees();
  await box.ask('bees', 'APPLE');
  const { chat: earlier } = await box.session('bees-sky');
  await setPaused(box.open(), true);
  const held = await sendMessage(box.open(), { to: 'bees', message: 'Held', sender: 'bees/alloy', byAgent: true });
  await box.switchChat({ fresh: true });
  await box.ask('bees', 'PEAR');
  expect(await listMessages(box.open())).toMatchObject([{ reason: expect.stringContaining(earlier!.slice(0, 8)) }]);
  await expect(box.switchChat({ chat: earlier! }, 'bees/alloy')).rejects.toThrow('bees/sky is about to go on');

  await setPaused(box.open(), false);
  expect((await box.answer(held)).error).toBeUndefined();
  await box.ask('bees', 'Back again');
  expect(box.shownWith('Held')).toEqual(['APPLE']);
  expect(box.shownWith('Back again')).toEqual(['PEAR']);
});

it('never sees a message without the new chat that was asked for before it', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const look = observeFleet(box.open(), 'bees-sky');
  // Synchronous, so that both happen while the look waits for tmux.
  for (const args of [
    ['wake', 'bees', '--new'],
    ['send', 'bees', 'PEAR'],
  ])
    execaSync(process.execPath, [cliScript, ...args], { cwd: box.root, env: box.env, extendEnv: false });

  const [{ record, message }] = (await look).agents;
  expect({ record, message }).toEqual({ record: {}, message: undefined });
});
