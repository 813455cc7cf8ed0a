import { mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { Branch, REACH_BYTES } from '../../../reconciler/adapters/claude/transcripts/branch.ts';
import { readDigest } from '../../../reconciler/adapters/claude/transcripts/digest.ts';
import { readPage } from '../../../reconciler/adapters/claude/transcripts/page.ts';
import { summarize } from '../../../reconciler/adapters/claude/transcripts/summary.ts';
import { hasPrompt, readLastTurn } from '../../../reconciler/adapters/claude/transcripts/turns.ts';
import {
  appendBulk,
  appendRecords,
  call,
  chain,
  reply,
  result,
  rewoundChat,
  sidechain,
  turn,
  user,
} from '../../support/transcript.ts';

const dir = mkdtempSync(join(tmpdir(), 'croft-branch-'));
afterAll(() => rmSync(dir, { recursive: true }));

let count = 0;
function transcript(...records: unknown[]) {
  const file = join(dir, `${count++}.jsonl`);
  appendRecords(file, ...records);
  return file;
}
const rewound = async (file: string) =>
  (await readPage(file)).messages.filter((message) => message.rewound).map(({ text }) => text);

const start = chain(null, ...turn('one'));
const end = start[1]!;
const second = chain(end, ...turn('two', 'Two.'));
const REWIND_NOTE = { type: 'last-prompt', explicit: true };
const firstTurn = (text: string) => user(text, { turnPosition: { turnIndex: 1 } });
const compaction = (compactMetadata: object) => ({
  uuid: 'c',
  type: 'system',
  subtype: 'compact_boundary',
  logicalParentUuid: end.uuid,
  compactMetadata,
});

describe('a rewind', () => {
  it.each([
    ['a new prompt', chain(end, user('three'))],
    ['a note and then a prompt', chain(end, { uuid: 'note' }, ...turn('three'))],
    ['/compact', chain(null, compaction({ trigger: 'manual' }), ...turn('three'))],
    ['a record whose parent is missing', [...chain(end, ...turn('three')), ...chain({ uuid: 'lost' }, user('four'))]],
  ])('is seen when it is followed by %s', async (_, records) => {
    expect(await rewound(transcript(...start, ...second, ...records))).toEqual(['two', 'Two.']);
  });

  it.each([
    ['has no parent', chain(null, ...turn('anew'))],
    ['is numbered as the first', [...chain(end, firstTurn('anew')), REWIND_NOTE]],
  ])('to the start takes the title with it, where the next prompt %s', async (_, records) => {
    const title = { type: 'ai-title', aiTitle: 'About one' };
    const file = transcript(...start, title, ...records, title);
    expect(await rewound(file)).toEqual(['one', 'Done.']);
    expect((await summarize(file)).title).toBe('anew');
  });

  it('leaves only the summaries of the live branch as titles', async () => {
    const third = chain(end, ...turn('three'));
    const summaries = Object.entries({ Live: third[1]!, Rewound: second[1]!, Elsewhere: { uuid: 'other' } }).map(
      ([summary, { uuid }]) => ({ type: 'summary', summary, leafUuid: uuid }),
    );
    expect((await summarize(transcript(...summaries, ...start, ...second, ...third))).title).toBe('Live');
  });

  it('gives the sweeper nothing', async () => {
    const { messages } = await readDigest(transcript(...rewoundChat()), 0, Infinity, 9000);
    expect(messages.map(({ text }) => text)).toEqual(['Hello', 'Hi.', 'Paint it white', 'White it is.']);
    const file = transcript(...start, ...second, ...chain(end, user('three')));
    const { offset } = (await readPage(file)).messages[2]!;
    expect(await readLastTurn(file, offset)).toBeUndefined();
  });

  it('reaches an old page that was read before it, from megabytes away', async () => {
    const file = transcript(...start, ...second, user('more'));
    const before = (await readPage(file)).messages.at(-1)!.offset;
    const marks = async () => (await readPage(file, { before })).messages.map((message) => message.rewound === true);
    appendBulk(file, 2);
    expect(await marks()).toEqual([false, false, false, false]);
    appendRecords(file, ...chain(end, user('three')));
    expect(await Promise.all([marks(), marks()])).toEqual(Array(2).fill([false, false, true, true]));
  });

  it('is seen on an old page of a file too large to follow from its end', async () => {
    const file = transcript(...rewoundChat());
    const before = statSync(file).size;
    appendBulk(file, 50);
    expect((await readPage(file, { before })).messages.filter((message) => message.rewound)).toHaveLength(3);
  });

  it('is marked the same on pages of any size, however rewinds nest', async () => {
    const steps = fc.array(fc.nat(3), { minLength: 1, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(steps, fc.integer({ min: 1, max: 5 }), async (backs, limit) => {
        const file = transcript();
        let live: { uuid: string; text: string }[] = [];
        for (const [at, back] of backs.entries()) {
          live = live.slice(0, Math.max(0, live.length - back));
          const records = chain(live.at(-1) ?? null, ...turn(`${at}`, `${at}`));
          appendRecords(file, ...records);
          live.push({ uuid: records[1]!.uuid, text: `${at}` });
        }
        const standing: string[] = [];
        for (let before: number | null = Infinity; before !== null;) {
          const page = await readPage(file, { before, limit });
          standing.unshift(...page.messages.flatMap((message) => (message.rewound ? [] : [message.text])));
          before = page.before;
        }
        expect(standing).toEqual(live.flatMap(({ text }) => [text, text]));
      }),
      { numRuns: 40, seed: 1 },
    );
  });
});

describe('no rewind', () => {
  const calls = chain(end, user('two'), call('a', 'Read', {}), call('b', 'Read', {}));
  const results = [...chain(calls[2]!, result('b', '')), ...chain(calls[1]!, result('a', ''), reply('Read.'))];
  const queued = { type: 'attachment', attachment: { type: 'queued_command', prompt: 'and this' } };

  it.each([
    ['results of parallel calls', [...calls, ...results]],
    ['a compaction', [...second, ...chain(null, compaction({ trigger: 'auto' }), ...turn('three'))]],
    [
      'a summary from a turn on',
      [...second, ...chain(null, compaction({ trigger: 'manual', messagesSummarized: 2 }), user('three'))],
    ],
    ['an old compaction', chain(null, user('summary', { isCompactSummary: true }), ...turn('two'))],
    ['a message with no id', [queued, ...second]],
    ["a subagent's lines", [...sidechain(...turn('aside')), ...second, ...sidechain(user('aside'))]],
    ['a missing parent', [...second, ...chain({ uuid: 'lost' }, ...turn('three'))]],
    ['a result that was filed late', [...second, ...chain(end, result('a', ''))]],
    ['turns that are numbered anew', chain(end, firstTurn('two'))],
  ])('is made of %s', async (_, records) => {
    expect(await rewound(transcript(...start, ...records))).toEqual([]);
  });

  it('is sought through the whole of a large file', () => {
    const branch = new Branch();
    const link = { id: 'a', parent: 'lost', opensTurn: true, mayBeNewest: true, restarts: false, isFirstTurn: false };
    branch.add({ entries: [], whole: true, start: 3 * REACH_BYTES, end: 3 * REACH_BYTES + 1, link });
    branch.add({ entries: [], whole: true, start: REACH_BYTES, end: 3 * REACH_BYTES });
    expect(branch.decidedFrom).toBe(REACH_BYTES);
  });
});

describe("a person's words", () => {
  const blocks = (...texts: string[]) => texts.map((text) => ({ type: 'text', text }));

  it.each([
    [blocks('<ide_opened_file>a.md</ide_opened_file>', 'Why so dry?'), 'Why so dry?'],
    ['<ide_selection>sand\nloam</ide_selection> And this?', 'And this?'],
    ['Thanks.\n<system-reminder>\nMoved.\n</system-reminder>', 'Thanks.'],
    ['What is <ide_selection>a</ide_selection>?', 'What is <ide_selection>a</ide_selection>?'],
    ['<system-reminder> is never closed', '<system-reminder> is never closed'],
  ])('in %j are %j', async (content, text) => {
    const file = transcript(user(content));
    expect((await readPage(file)).messages).toMatchObject([{ text }]);
    expect((await summarize(file)).title).toBe(text);
  });

  it('count as delivered even if they hold such a tag', async () => {
    const sent = 'See\n<system-reminder>this</system-reminder>';
    expect(await hasPrompt(transcript(user(sent)), sent)).toBe(true);
  });
});

describe('a tool call', () => {
  const companion = (file: string, name: string) => file.replace('.jsonl', `/subagents/${name}`);
  const workIn = async (file: string) => (await readPage(file)).messages[0]?.tool?.work;
  const named = (agentId: string) => [call('1', 'Agent', {}), { ...result('1', ''), toolUseResult: { agentId } }];

  it('has its result without colour escapes', async () => {
    const file = transcript(call('1', 'Bash', {}), result('1', '\u001b[32mPASS\u001b[0m all'));
    expect((await readPage(file)).messages[0]?.tool?.result).toBe('PASS all');
  });

  it('has the newest work of a subagent that is still running', async () => {
    const file = transcript(call('1', 'Agent', {}));
    appendRecords(
      companion(file, 'agent-a.jsonl'),
      ...sidechain(...Array.from({ length: 300 }, (_, i) => reply(`${i}`))),
    );
    writeFileSync(companion(file, 'agent-a.meta.json'), '{"toolUseId":"1"}');
    const work = await workIn(file);
    expect([work?.cut, work?.messages.length, work?.messages.at(-1)?.text]).toEqual([true, 200, '299']);
  });

  it('has the right one of two subagents whose lines are mixed into the chat', async () => {
    const a = sidechain(...turn('a', 'A'));
    const b = sidechain(...turn('b', 'B'));
    const file = transcript(
      call('1', 'Task', { prompt: 'a' }),
      call('2', 'Task', { prompt: 'b' }),
      b[0],
      a[0],
      b[1],
      a[1],
    );
    const { messages } = await readPage(file);
    expect(messages.map(({ tool }) => tool?.work?.messages.map(({ text }) => text).join())).toEqual(['a,A', 'b,B']);
  });

  it('leads to no file outside the chat, and not in a circle', async () => {
    const circle = transcript(...named('a'));
    appendRecords(companion(circle, 'agent-a.jsonl'), ...sidechain(...named('a')));
    expect((await workIn(circle))?.messages).toMatchObject([{ tool: { work: undefined } }]);

    const linked = transcript(...named('a'));
    mkdirSync(linked.replace('.jsonl', ''));
    symlinkSync(companion(circle, ''), companion(linked, '').slice(0, -1));
    expect(await workIn(linked)).toBeUndefined();
    expect(await workIn(transcript(...named(`/../${circle}`)))).toBeUndefined();
  });
});
