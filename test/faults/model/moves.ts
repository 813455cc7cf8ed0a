import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { readLinks } from '../../../reconciler/adapters/claude/transcripts/links.ts';
import { listTranscripts } from '../../../reconciler/adapters/claude/transcripts/list.ts';
import { repairChat } from '../../../reconciler/adapters/claude/transcripts/repair.ts';
import { createAndFollow, syncAndErase } from '../../../reconciler/doors/actions.ts';
import { KEEPERS } from '../../../reconciler/doors/keepers.ts';
import { backUp } from '../../../reconciler/features/backup/back-up.ts';
import { backupStatus } from '../../../reconciler/features/backup/report/status.ts';
import { awaitedChats } from '../../../reconciler/features/backup/snapshots/restore.ts';
import { familyOf } from '../../../reconciler/features/chats/forks.ts';
import { forgetChat } from '../../../reconciler/features/forget/forget.ts';
import { followMoves } from '../../../reconciler/features/moves/follow.ts';
import { deleteProject, undeleteProject } from '../../../reconciler/features/projects/delete.ts';
import { appendRecords, reply, user } from '../../support/transcript.ts';
import { type Box, wordsOnDisk, type World } from './world.ts';

/** `pick` is a random whole number, for whatever choice the move has to make. */
type ModelMove = (world: World, box: Box, pick: number) => unknown;

const slugOn = (box: Box) => (box.exists('plot/project.yaml') ? 'plot' : 'garden');
const isPrivate = (box: Box) => box.read(`${slugOn(box)}/project.yaml`).includes('chats: false');
const chatsOf = (box: Box) =>
  listTranscripts(box.path(`${slugOn(box)}/.chats`)).toSorted((a, b) => a.id.localeCompare(b.id));

/** As a launch does, it waits for the chats to be in place. */
async function openChat(box: Box, pick: number) {
  if (await awaitedChats(box.open(), box.open().tree.require(slugOn(box)))) await box.pass();
  const chats = chatsOf(box);
  const id = chats[pick % (chats.length + 1)]?.id ?? `00000000-0000-4000-8000-${String(pick).padStart(12, '0')}`;
  const file = box.path(`${slugOn(box)}/.chats/${id}.jsonl`);
  if (existsSync(file)) await repairChat(file);
  const nodes = existsSync(file) ? (await readLinks(file)).filter(({ isNode }) => isNode).map((link) => link.id) : [];
  return { id, file, nodes };
}

function say(
  world: World,
  box: Box,
  { id, file }: { id: string; file: string },
  parentUuid: string | null,
  padding = 0,
) {
  const word = world.word();
  const prompt = user(word, { parentUuid, sessionId: id });
  const hook = {
    type: 'attachment',
    uuid: randomUUID(),
    parentUuid: prompt.uuid,
    sessionId: id,
    attachment: { type: 'hook' },
  };
  appendRecords(
    file,
    { type: 'queue-operation', sessionId: id },
    prompt,
    hook,
    reply(`Yes${'.'.repeat(padding)}`, { parentUuid: hook.uuid, sessionId: id }),
  );
  world.said.set(familyOf(id), [...(world.said.get(familyOf(id)) ?? []), word]);
  if (isPrivate(box)) world.secret.add(word);
}

function keep(world: World, box: Box, file: string) {
  const word = world.word();
  appendRecords(box.path(`${slugOn(box)}/.chats/${file}`), `${word}\n`);
  if (isPrivate(box)) world.secret.add(word);
}

/** Each machine writes in a note of its own, since a conflict is for a person to settle. */
function writeNote(world: World, box: Box) {
  const word = world.word();
  appendRecords(box.path(`${box.env.CROFT_MACHINE}.md`), `${word}\n`);
  return word;
}

function once(world: World, what: string) {
  return !world.done.has(what) && Boolean(world.done.add(what));
}

/** A push that another machine has got ahead of is refused, which is no fault. */
const unlessBehind = (error: Error) => {
  if (!/rejected|has commits that are not here/.test(error.message)) throw error;
};

async function pass(box: Box) {
  expect(await box.pass()).toEqual([]);
}

export const MODEL_MOVES: Record<string, ModelMove> = {
  async turn(world, box, pick) {
    const chat = await openChat(box, pick);
    say(world, box, chat, chat.nodes.at(-1) ?? null);
  },
  async longTurn(world, box, pick) {
    const chat = await openChat(box, pick);
    say(world, box, chat, chat.nodes.at(-1) ?? null, 200_000);
  },
  async rewind(world, box, pick) {
    const chat = await openChat(box, pick);
    say(world, box, chat, chat.nodes.at(-4) ?? null);
  },
  async suspend(_world, box, pick) {
    const { id, file, nodes } = await openChat(box, pick);
    if (nodes.length > 0)
      appendRecords(
        file,
        { type: 'last-prompt', leafUuid: nodes.at(-1), sessionId: id },
        { type: 'cost-state', at: pick },
      );
  },
  async killMidLine(_world, box, pick) {
    const { file, nodes } = await openChat(box, pick);
    if (nodes.length > 0) appendRecords(file, '{"type":"assistant","mess');
  },
  async cleanMidTurn(world, box, pick) {
    const chat = await openChat(box, pick);
    await box.git('clean', '-fdx');
    say(world, box, chat, chat.nodes.at(-1) ?? null);
  },
  remember: (world, box) => keep(world, box, 'memory/MEMORY.md'),
  attach: (world, box, pick) => keep(world, box, `attachments/${pick % 3}.txt`),
  async note(world, box) {
    const word = writeNote(world, box);
    await box.commit();
    world.saved.add(word);
  },
  pass: (_world, box) => pass(box),
  sync: async (_world, box) => expect((await syncAndErase(box.open(), {})).failures).toBeUndefined(),
  async backup(world, box) {
    await backUp(box.open(), KEEPERS).catch(unlessBehind);
    const { unprotected, unpushed } = await backupStatus(box.open());
    if (unprotected.length > 0 || unpushed.commits > 0 || unpushed.chats) return;
    const cloned = wordsOnDisk(await world.freshClone());
    const givenUp = givenUpWords(world);
    expect([...wordsOnDisk(box)].filter((word) => !cloned.has(word) && !givenUp.has(word))).toEqual([]);
  },
  push: (_world, box) => box.git('push').catch(unlessBehind),
  pull: (_world, box) => box.git('pull', '--no-rebase', '--no-edit'),
  async rebase(_world, box) {
    // A deletion that was undone merges cleanly with a rename, and conflicts when it is replayed.
    await box.git('pull', '--rebase').catch(async (error: Error) => {
      if (!error.message.includes('CONFLICT')) throw error;
      await box.git('rebase', '--abort');
    });
  },
  clean: (_world, box) => box.git('clean', '-fdx'),
  async stash(world, box) {
    const word = writeNote(world, box);
    await box.git('stash', '-u');
    await pass(box);
    await box.git('stash', 'pop');
    await box.commit();
    world.saved.add(word);
  },
  async oldCheckout(_world, box) {
    await pass(box);
    await box.git('checkout', 'HEAD~1');
    await box.pass();
    await box.git('checkout', 'main');
  },
  async reset(_world, box) {
    await pass(box);
    await box.git('reset', '--hard', 'HEAD~1');
    await box.pass();
    await box.git('reset', '--hard', 'ORIG_HEAD');
  },
  async rename(world, box) {
    if (!once(world, 'edit project')) return;
    await box.git('mv', 'garden', 'plot');
    await box.commit();
  },
  async renameAndReuse(world, box) {
    if (!once(world, 'edit project')) return;
    await box.git('mv', 'garden', 'plot');
    await box.commit();
    await followMoves(box.open(), () => KEEPERS);
    await createAndFollow(box.open(), { name: 'Successor', slug: 'garden' });
  },
  /** The shed is a second project, which may be deleted for good. */
  async shedTurn(world, box) {
    await followMoves(box.open(), () => KEEPERS);
    if (await awaitedChats(box.open(), box.open().tree.require('shed'))) await box.pass();
    const word = world.word();
    box.say(`shed/.chats/${word}.jsonl`, word);
    world.inShed[box.read('shed/project.yaml').includes('New shed') ? 'new' : 'old'].add(word);
  },
  async deleteAndRemake(world, box) {
    if (!once(world, 'remake')) return;
    await followMoves(box.open(), () => KEEPERS);
    await deleteProject(box.open(), KEEPERS, 'shed');
    await createAndFollow(box.open(), { name: 'New shed', slug: 'shed' });
  },
  async deleteAndUndelete(_world, box, pick) {
    // A deletion takes the chats out of the snapshot, and those of a private project rightly stay out.
    if (isPrivate(box)) return;
    const slug = slugOn(box);
    await pass(box);
    await deleteProject(box.open(), KEEPERS, slug);
    if (pick % 2 === 0) await pass(box);
    await undeleteProject(box.open(), slug);
    await pass(box);
  },
  async goPrivate(world, box, pick) {
    // Rarely, because little is saved afterwards.
    if (pick % 3 > 0 || !once(world, 'edit project')) return;
    box.write('garden/project.yaml', 'name: Garden\nbackup: { chats: false }\n');
    await box.commit();
  },
  async forget(world, box, pick) {
    const chat = chatsOf(box)[pick % 4];
    if (!chat) return;
    await forgetChat(box.open(), KEEPERS, slugOn(box), chat.id);
    world.forgotten.add(familyOf(chat.id));
  },
};

export function forgottenWords({ forgotten, said }: World) {
  return new Set([...forgotten].flatMap((family) => said.get(family) ?? []));
}

/** What a person has asked to be rid of. */
export function givenUpWords(world: World) {
  return new Set([...forgottenWords(world), ...(world.done.has('remake') ? world.inShed.old : [])]);
}
