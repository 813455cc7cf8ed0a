/** The features that must work with any engine, given one that is not Claude Code. */
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { ChatReader } from '../../reconciler/adapters/engine/chats.ts';
import { catchUp, listChats, readChat } from '../../reconciler/features/chats/index.ts';
import { describeLimit, noteLimit, readLimit } from '../../reconciler/features/limits/index.ts';
import { readUsage } from '../../reconciler/features/usage/index.ts';
import { sandbox } from '../support/sandbox.ts';

const CHAT = '11111111-1111-4111-8111-111111111111';

/** Each line of its transcripts is one word, which cost one token. */
function wordsIn(file: string) {
  return [...readFileSync(file, 'utf8').matchAll(/(.+)\n/g)].map(({ 0: line, 1: id = '', index: start }) => ({
    id,
    start,
    end: start + line.length,
    isNode: true,
    isSaid: true,
    isSidechain: false,
  }));
}

const WORDS: Partial<ChatReader> = {
  summarize: async ({ file }) => ({ title: wordsIn(file).at(-1)!.id }),
  readPage: async (file) => ({
    messages: wordsIn(file).map(({ id, start }) => ({ role: 'assistant', text: id, offset: start })),
    before: null,
  }),
  async readSpending(file, from, each) {
    const tokens = { input: 0, output: 1, cacheRead: 0, cacheWrite: 0 };
    for (const { id } of wordsIn(file).filter(({ start }) => start >= from))
      each({ kind: 'tokens', message: id, model: 'other', at: Date.now(), tokens });
    return wordsIn(file).at(-1)!.end;
  },
  readLinks: async (file) => wordsIn(file),
  async *linesOfLinks(_, links) {
    for (const { id } of links) yield `${id}\n`;
  },
};

it("lists, shows, compares and counts chats that are in another engine's format", async () => {
  const box = await sandbox();
  box.write('bees/project.yaml', 'name: Bees');
  box.write(`bees/.chats/${CHAT}.jsonl`, 'hive\nhoney\n');
  box.write(`${box.dir}/copy.jsonl`, 'hive\nwax\n');
  const plain = box.open();
  const croft = {
    ...plain,
    chats: { ...plain.chats, ...WORDS },
    accounts: { ...plain.accounts, readCost: (_: unknown, chat: string) => (chat === CHAT ? 2 : undefined) },
  };

  await catchUp(croft.chats, box.path(`bees/.chats/${CHAT}.jsonl`), `${box.dir}/copy.jsonl`);
  expect((await listChats(croft, 'bees')).map(({ title }) => title).sort()).toEqual(['honey', 'wax']);
  expect((await readChat(croft, 'bees', CHAT)).messages.map(({ text }) => text)).toEqual(['hive', 'wax']);
  // The word that both sides of the fork share was paid for once.
  expect((await readUsage(croft, {})).total).toMatchObject({ output: 3, usd: 2 });
});

it("holds only the projects that the same key pays for, with the engine's own advice", async () => {
  const box = await sandbox();
  const envs = { bees: 'OTHER_KEY: one', hens: 'OTHER_KEY: one, ANTHROPIC_API_KEY: unused', ducks: 'OTHER_KEY: two' };
  for (const [key, env] of Object.entries(envs)) box.write(`${key}/project.yaml`, `env: { ${env} }`);
  const plain = box.open();
  const accounts = {
    ...plain.accounts,
    choosesPayer: (variable: string) => variable === 'OTHER_KEY',
    loginAdvice: () => 'Run "other login".',
  };
  const croft = { ...plain, accounts };

  await noteLimit(croft, croft.tree.require('bees'), { kind: 'login', text: 'Expired' }, undefined);
  expect(readLimit(croft, croft.tree.require('ducks'))).toBeUndefined();
  expect(describeLimit(croft, readLimit(croft, croft.tree.require('hens'))!).hint).toContain('Run "other login".');
});
