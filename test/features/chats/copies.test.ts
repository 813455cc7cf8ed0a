import { appendFileSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { repairChat } from '../../../reconciler/adapters/claude/transcripts/repair.ts';
import { catchUp, takeTranscript } from '../../../reconciler/features/chats/forks.ts';
import { sandbox } from '../../support/sandbox.ts';

const ID = '11111111-1111-4111-8111-111111111111';

/** A small letter is something said, a digit is an exit line, and `^x` names the parent of the next record. */
function transcript(shape: string) {
  let parent: string | null = null;
  const lines = [...shape.matchAll(/(?:\^(.))?(.)/g)].map(([, named = parent, name]) => {
    if (/\d/.test(name!)) return { type: 'last-prompt', exit: name, sessionId: ID };
    parent = name!;
    return { type: 'user', uuid: name, parentUuid: named, sessionId: ID, message: { content: name!.repeat(20_000) } };
  });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

const shapeOf = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .map(({ uuid, exit }) => uuid ?? exit)
    .join('');

async function folder(local: string) {
  const box = await sandbox({ init: false });
  box.write(`chats/${ID}.jsonl`, transcript(local));
  return Object.assign(box, {
    local: box.path(`chats/${ID}.jsonl`),
    take(shape: string, id = ID) {
      box.write(`in/${id}.jsonl`, transcript(shape));
      return takeTranscript(box.open().chats, box.path(`in/${id}.jsonl`), id, box.path('chats'));
    },
    /** The chat itself, then its forks. */
    shapes: () =>
      readdirSync(box.path('chats'))
        .map((name) => [name.startsWith(ID) ? 0 : 1, shapeOf(box.read(`chats/${name}`))])
        .sort((a, b) => String(a).localeCompare(String(b)))
        .map(([, shape]) => shape),
  });
}

it.each([
  ['the same', 'ab', 'ab', ['ab']],
  ['an older one', 'ab', 'a', ['ab']],
  ['a longer one', 'ab', 'abc', ['abc']],
  ['one with other exit lines', 'ab1', 'ab2', ['ab1']],
  ['a turn that came after our exit lines', 'ab1', 'ab2c3', ['ab12c3']],
  ['an older one that ends in exit lines', 'abc', 'ab2', ['abc']],
  ['a rewind', 'abc1', 'abc^bd', ['abc1d']],
  ['the beginning of a chat that was wiped', '^bcd', 'ab', ['abcd']],
  ['the same, where records were lost between', '^xcd', 'ab', ['abcd']],
  ['the rest of a chat that was wiped there', 'ab', '^bcd', ['abcd']],
  ['a real fork', 'abc', 'abd', ['abc', 'abd']],
  ['another chat under the same id', 'ab', 'cd', ['ab', 'cd']],
])('takes in %s, once', async (_, local, incoming, shapes) => {
  const box = await folder(local);
  expect((await box.take(incoming)).grew).toBe(shapes.join() !== local);
  expect(box.shapes()).toEqual(shapes);
  expect((await box.take(incoming)).grew).toBe(false);
  expect(box.shapes()).toEqual(shapes);
});

it('lets each side of a fork grow, and makes no third chat of our own side when that comes back', async () => {
  const here = await folder('abc');
  const there = await folder('abd');
  const theirs = await here.take('abd');
  const ours = await there.take('abc');
  await here.take('abde');
  await here.take('abc', ours.chat);
  expect(here.shapes()).toEqual(['abc', 'abde']);
  expect(here.read(`chats/${theirs.chat}.jsonl`)).not.toContain(ID);
});

it('keeps both sides whole where a copy and its source have grown apart', async () => {
  const box = await folder('ax');
  box.write('source.jsonl', transcript('abc'));
  await catchUp(box.open().chats, box.local, box.path('source.jsonl'));
  expect(box.shapes()).toEqual(['abc', 'ax']);
});

it('adds nothing to half a line', async () => {
  const box = await folder('ab1');
  appendFileSync(box.local, '{"type":"us');
  await box.take('abc');
  expect(JSON.parse(box.read(box.local).split('\n').at(-2)!).uuid).toBe('c');
});

it('links a record whose parent is missing to the last one that is there, and moves no byte', async () => {
  const box = await folder('ab1^xcd');
  expect(await repairChat(box.local)).toBe(1);
  expect(box.read(box.local)).toBe(transcript('ab1cd'));
  expect(await repairChat(box.local)).toBe(0);
});
