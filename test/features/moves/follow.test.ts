import { rm } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { suspend } from '../../../reconciler/features/agents/actions.ts';
import { findAgent } from '../../../reconciler/features/agents/address.ts';
import { readMessage } from '../../../reconciler/features/agents/messages/report.ts';
import { sendMessage } from '../../../reconciler/features/agents/messages/send.ts';
import { readRecord } from '../../../reconciler/features/agents/records.ts';
import { workspace } from '../../support/backup.ts';

const CHAT = 'garden/.chats/a.jsonl';

it.each([
  ['a rebase', [['rebase', '--force-rebase', 'HEAD~1']]],
  [
    'an old commit',
    [
      ['checkout', 'HEAD~1'],
      ['checkout', 'main'],
    ],
  ],
])('keeps the messages and suspends of a project with no chats yet through %s', async (_, commands) => {
  const box = await workspace();
  await box.pass();
  const sent = await sendMessage(box.open(), { to: 'garden', message: 'hi' });
  await suspend(box.open(), findAgent(box.open(), 'garden/echo'));
  for (const command of commands) {
    await box.git(...command);
    await box.pass();
  }
  expect(readMessage(box.open(), sent.id)).toMatchObject({ state: 'pending', to: 'garden-sky' });
  expect(readRecord(box.open().stateDir, 'garden-echo').suspended).toBe(true);
});

it.each<[string, (box: Awaited<ReturnType<typeof workspace>>) => unknown, string[]]>([
  [
    'moved, and made again',
    (box) => box.git('mv', 'garden', 'plot').then(() => box.croft('new', 'garden')),
    ['plot/.chats/a.jsonl'],
  ],
  [
    'removed, and made again by command',
    (box) => rm(box.path('garden'), { recursive: true }).then(() => box.croft('new', 'garden')),
    [],
  ],
  [
    'removed, and made again by hand',
    (box) => rm(box.path('garden'), { recursive: true }).then(() => box.write('garden/project.yaml', 'name: New')),
    [],
  ],
  [
    'removed, and put back by git',
    (box) => rm(box.path('garden'), { recursive: true }).then(() => box.git('restore', '.')),
    [CHAT],
  ],
])('gives the backed-up chats to the right project when one is %s', async (_, change, chats) => {
  const box = await workspace();
  box.say(CHAT, 'one');
  await box.pass();
  await change(box);
  await box.pass();
  expect([CHAT, 'plot/.chats/a.jsonl'].filter(box.exists)).toEqual(chats);
});
