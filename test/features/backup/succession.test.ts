import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { suspend } from '../../../reconciler/features/agents/actions.ts';
import { findAgent } from '../../../reconciler/features/agents/address.ts';
import { readRecord } from '../../../reconciler/features/agents/records.ts';
import { backupStatus } from '../../../reconciler/features/backup/report/status.ts';
import { listChats } from '../../../reconciler/features/chats/list.ts';
import { pair, sync, type Workspace } from '../../support/backup.ts';

type Change = (box: Workspace) => Promise<unknown>;

const chatsIn = async (box: Workspace, slug: string) => (await listChats(box.open(), slug)).map(({ id }) => id).sort();
const isSuspended = (box: Workspace, id: string) => readRecord(box.open().stateDir, id).suspended === true;
const remove = (box: Workspace) => rmSync(box.path('garden'), { recursive: true });
const byHand = (box: Workspace) => box.write('garden/project.yaml', 'name: Another\n');

/** The second machine has a chat and a suspend of its own, and has pushed the chat. */
async function usedOnBoth() {
  const machines = await pair();
  const { here, there } = machines;
  there.say('garden/.chats/b.jsonl', 'two');
  await suspend(there.open(), findAgent(there.open(), 'garden'));
  await sync(there, here);
  await here.pass();
  return machines;
}

it.each<[string, Change]>([
  ['by command', (box) => box.croft('delete', 'garden', '--yes').then(() => box.croft('new', 'Garden'))],
  ['by command, then by hand', (box) => box.croft('delete', 'garden', '--yes').then(() => byHand(box))],
  ['by hand', async (box) => [remove(box), byHand(box)]],
  [
    'by hand, in two commits while Croft is down',
    async (box) => {
      remove(box);
      await box.commit();
      byHand(box);
      await box.commit();
    },
  ],
])('starts a project empty on every machine when its name was deleted and taken again %s', async (_, remake) => {
  const { here, there, clone } = await usedOnBoth();
  await remake(here);
  await here.pass();
  expect(await chatsIn(here, 'garden')).toEqual([]);
  here.say('garden/.chats/c.jsonl', 'three');
  await here.croft('backup');
  expect(await chatsIn(await clone(), 'garden')).toEqual(['c']);

  await sync(there, here);
  for (const box of [here, there, await clone()]) expect(await chatsIn(box, 'garden')).toEqual(['c']);
  expect(isSuspended(there, 'garden-sky')).toBe(false);
  expect(await chatsIn(there, 'garden-deleted')).toEqual(['a', 'b']);
});

it.each<[string, Change]>([
  ['committed first', (box) => box.commit()],
  ['committed with it', async () => {}],
])(
  'sends chats and state after a project whose rename is %s, and not to a new one of its old name',
  async (_, then) => {
    const { here, there, clone } = await usedOnBoth();
    there.say('garden/.chats/late.jsonl', 'unheard of');
    await here.git('mv', 'garden', 'plot');
    await then(here);
    await here.croft('new', 'garden');
    await here.croft('backup');

    await there.git('pull');
    await there.pass();
    await sync(there, here);
    for (const box of [here, there, await clone()]) {
      expect([await chatsIn(box, 'garden'), await chatsIn(box, 'plot')]).toEqual([[], ['a', 'b', 'late']]);
    }
    expect([isSuspended(there, 'garden-sky'), isSuspended(there, 'plot-sky')]).toEqual([false, true]);
  },
);

it('leaves the earlier project alone on a machine that has fetched, and not merged', async () => {
  const { here, there } = await usedOnBoth();
  await here.croft('delete', 'garden', '--yes');
  await here.croft('new', 'Garden');
  here.say('garden/.chats/c.jsonl', 'three');
  await sync(here);
  await there.git('fetch');
  await there.pass();
  expect(await chatsIn(there, 'garden')).toEqual(['a', 'b']);
});

it.each<[string, Change]>([
  ['undeleted', (box) => box.croft('undelete', 'garden')],
  ['brought back by git revert', (box) => box.git('revert', '--no-edit', 'HEAD')],
])('keeps the chats of a project that is deleted and %s', async (_, undo) => {
  const { here, there, clone } = await usedOnBoth();
  await here.croft('delete', 'garden', '--yes');
  await sync(here, there);
  await undo(here);
  await here.pass();
  await sync(here, there);
  for (const box of [here, there, await clone()]) expect(await chatsIn(box, 'garden')).toEqual(['a', 'b']);
});

it.each<[string, Change]>([
  ['deleted', (box) => box.croft('delete', 'garden', '--yes')],
  ['renamed', (box) => box.git('mv', 'garden', 'plot').then(() => box.commit())],
])('gives a project its chats again when it was %s, its name was taken, and a reset undid both', async (_, free) => {
  const { here, there, clone } = await usedOnBoth();
  await free(here);
  await here.croft('new', 'GARDEN');
  await here.git('reset', '--hard', 'origin/main');
  await here.git('push');
  await sync(there);
  for (const box of [there, await clone()]) expect(await chatsIn(box, 'garden')).toEqual(['a', 'b']);

  here.say('garden/.chats/c.jsonl', 'three');
  expect((await backupStatus(here.open())).unprotected).toContainEqual(
    expect.objectContaining({ projects: ['garden'] }),
  );
  await here.croft('backup');
  await sync(there);
  for (const box of [here, there, await clone()]) expect(await chatsIn(box, 'garden')).toEqual(['a', 'b', 'c']);
  expect(there.exists('garden-deleted')).toBe(false);
});

it('takes a project that has come by git, and is edited before Croft has seen it, for the same one', async () => {
  const { here, there } = await usedOnBoth();
  remove(there);
  await there.git('checkout', 'garden');
  there.write('garden/project.yaml', 'name: Orchard\n');
  await there.croft('backup');
  await sync(here);
  for (const box of [here, there]) expect(await chatsIn(box, 'garden')).toEqual(['a', 'b']);
});

it("sets a deleted project's checkout and private chats aside, and keeps those private", async () => {
  const { here, there, remote } = await pair();
  const repo = await here.repo('code');
  here.write('garden/project.yaml', `name: Garden\nrepo: ${repo}\nbackup: { chats: false }\n`);
  await here.commit();
  await sync(here, there);
  await there.croft('reconcile');
  there.say('garden/.chats/b.jsonl', 'swordfish');
  there.write('garden/code/draft.txt', 'Work');
  await sync(there, here);
  await here.croft('delete', 'garden', '--yes');
  await here.croft('new', 'Garden', '--repo', repo);
  await here.croft('backup');

  await there.git('pull');
  await there.croft('backup');
  expect([there.exists('garden/code'), there.exists('garden-deleted/code/draft.txt')]).toEqual([false, true]);
  there.write('garden-deleted/project.yaml', 'name: Old garden\n');
  await there.croft('backup');
  expect(await there.gitIn(remote, 'log', '--all', '-p')).not.toContain('swordfish');
});
