import { renameSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readMessage } from '../../../reconciler/features/agents/messages/report.ts';
import { sendMessage } from '../../../reconciler/features/agents/messages/send.ts';
import { readChatIndex, updateChatIndex } from '../../../reconciler/features/chats/chat-index.ts';
import { machine, type Workspace, workspace } from '../../support/backup.ts';

/** A step is a git command or a function. Croft makes a pass after each. */
type Step = string | ((box: Workspace) => unknown);

const rename = (box: Workspace) => renameSync(box.path('garden'), box.path('plot'));
const retitle = (box: Workspace) => box.write('plot/project.yaml', 'name: Plot\n');
const commit = (box: Workspace) => box.commit();

async function play(steps: Step[], { isBackedUp = false } = {}) {
  const box = await workspace();
  if (!isBackedUp) box.write('croft.yaml', '');
  await box.git('commit', '--allow-empty', '-am', 'Settle');
  box.say('garden/.chats/a.jsonl', 'one');
  await updateChatIndex(box.path('garden'), (index) => {
    index.chats.a = { agent: 'sky' };
    index.current.sky = 'a';
  });
  const sent = await sendMessage(box.open(), { to: 'garden', message: 'Still wanted' });
  await box.pass();
  for (const step of steps) {
    await (typeof step === 'string' ? box.git(...step.split(' ')) : step(box));
    await box.pass();
  }
  return Object.assign(box, {
    /** The folders that have the chat, and whom the waiting message is for. */
    whereabouts: () => ({
      chat: ['garden', 'plot', 'field'].filter((key) => box.exists(`${key}/.chats/a.jsonl`)),
      message: readMessage(box.open(), sent.id).to,
    }),
  });
}

describe('the chat and the waiting message go with a rename that git undoes', () => {
  it.each<[string, Step[], string]>([
    ['a reset', ['mv garden plot', 'reset --hard'], 'garden'],
    [
      'a reset that Croft meets together with the rename',
      [(box) => box.git('mv', 'garden', 'plot').then(() => box.git('reset', '--hard'))],
      'garden',
    ],
    ['a reset of two renames', ['mv garden plot', 'mv plot field', 'reset --hard'], 'garden'],
    ['a reset of the commit', ['mv garden plot', retitle, commit, 'reset --hard HEAD~1'], 'garden'],
    ['a restore and a clean', [rename, 'restore .', 'clean -fd'], 'garden'],
    ['a stash and its pop', ['mv garden plot', retitle, 'stash', 'stash pop'], 'plot'],
    [
      'a reset of a rename that was pulled',
      [
        async (box) => {
          await box.gitIn(box.dir, 'clone', box.root, 'other');
          await box.gitIn('../other', 'mv', 'garden', 'plot');
          await box.gitIn('../other', 'commit', '-m', 'Rename');
        },
        'pull ../other main',
        'reset --hard ORIG_HEAD',
      ],
      'garden',
    ],
  ])('by %s', async (_, steps, key) => {
    const box = await play(steps);
    expect(box.whereabouts()).toEqual({ chat: [key], message: `${key}-sky` });
    expect(readChatIndex(box.path(key)).current).toEqual({ sky: 'a' });
    expect(
      box
        .open()
        .tree.all()
        .filter(({ orphaned }) => orphaned),
    ).toEqual([]);
  });

  it('in the backup too', async () => {
    const box = await play(['mv garden plot', 'reset --hard'], { isBackedUp: true });
    const remote = await box.publish();
    await box.pass();
    await box.git('push');
    const restored = await machine('new', remote);
    await restored.pass();
    for (const each of [box, restored]) expect(each.read('garden/.chats/a.jsonl')).toContain('"one"');
    expect((await box.snapshot()).filter((path) => path.startsWith('plot/'))).toEqual([]);
  });
});

it.each<[string, Step[]]>([
  ['after', [commit, 'rm -r plot', (box) => box.write('garden/project.yaml', 'name: Other\n')]],
  [
    'before',
    [
      commit,
      (box) => box.write('garden/project.yaml', 'name: Garden\n'),
      (box) => rmSync(box.path('plot/project.yaml')),
    ],
  ],
])('gives nothing to a new project that takes the old name %s the renamed one is removed', async (_, steps) => {
  const box = await play(['mv garden plot', ...steps]);
  expect(box.whereabouts()).toEqual({ chat: ['plot'], message: 'plot-sky' });
});
