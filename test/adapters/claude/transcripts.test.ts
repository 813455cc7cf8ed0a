import { mkdtempSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { readDigest } from '../../../reconciler/adapters/claude/transcripts/digest.ts';
import {
  CHUNK_BYTES,
  linesBackward,
  linesForward,
  MAX_LINE_BYTES,
} from '../../../reconciler/adapters/claude/transcripts/lines.ts';
import { listTranscripts } from '../../../reconciler/adapters/claude/transcripts/list.ts';
import { findTranscript } from '../../../reconciler/adapters/engine/chat-files.ts';
import { readPage } from '../../../reconciler/adapters/claude/transcripts/page.ts';
import { summarize } from '../../../reconciler/adapters/claude/transcripts/summary.ts';
import { hasTurnEnded, readReply } from '../../../reconciler/adapters/claude/transcripts/turns.ts';
import { appendBulk, appendRecords, call, reply, result, turn, user } from '../../support/transcript.ts';

const dir = mkdtempSync(join(tmpdir(), 'croft-transcripts-'));
afterAll(() => rmSync(dir, { recursive: true }));

let count = 0;
function transcript(...records: unknown[]) {
  const file = join(dir, `${count++}.jsonl`);
  appendRecords(file, ...records);
  return file;
}
const said = async (file: string) => (await readPage(file)).messages.map(({ role, text }) => `${role}: ${text}`);

async function collect<T>(items: AsyncIterable<T>) {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

describe('lines', () => {
  it('are the same from either end, wherever a chunk ends', async () => {
    const line = fc.tuple(
      fc.constantFrom('a', 'é', '🐝'),
      fc.constantFrom(0, 1, CHUNK_BYTES / 4, CHUNK_BYTES / 2 - 1, CHUNK_BYTES - 1, CHUNK_BYTES),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(line, { maxLength: 5 }), async (shapes) => {
        const text = shapes.map(([character, times]) => character.repeat(times)).join('\n');
        const file = transcript(text);
        const forward = await collect(linesForward(file));
        expect(forward.map((one) => one.text).join('\n')).toBe(text.replace(/\n$/, ''));
        expect((await collect(linesBackward(file))).reverse()).toEqual(forward);
      }),
      { numRuns: 40 },
    );
  });
});

describe('messages', () => {
  it('pairs a tool call with its result', async () => {
    const file = transcript(user('go'), call('1', 'Bash', { command: 'ls' }), result('1', 'no such file', true));
    expect((await readPage(file)).messages[1]).toMatchObject({
      role: 'tool',
      text: 'Bash ls',
      tool: { name: 'Bash', result: 'no such file', failed: true },
    });
  });

  it("shows as the user's only what the user said", async () => {
    const file = transcript(
      user('<pasted_content id="1">\nfour\nlines\n</pasted_content>'),
      user('expanded skill', { isMeta: true }),
      user('summary', { isCompactSummary: true }),
      user('a subagent', { isSidechain: true }),
      user('<command-name>/model</command-name><command-args>haiku</command-args>'),
      user('<local-command-stdout>ok</local-command-stdout>'),
      { type: 'attachment', attachment: { type: 'queued_command', prompt: 'and this' } },
      user([{ type: 'text', text: '[Request interrupted by user]' }]),
    );
    expect(await said(file)).toEqual([
      'user: four\nlines',
      'system: /model haiku',
      'user: and this',
      'system: Interrupted',
    ]);
  });

  it('skips unknown, damaged, overlong and half-written lines', async () => {
    const junk = ['42\n', 'null\n', '{"type":"user"}\n', '{"type":"new-kind"}\n', '\0\0{\n', '\n'];
    const first = `\ufeff${JSON.stringify(user('one'))}\r\n`;
    const file = transcript(first, ...junk, user('x'.repeat(MAX_LINE_BYTES)), reply('two'), '{"type":"user","mes');
    expect(await said(file)).toEqual(['user: one', 'assistant: two']);
  });

  it('reads a last line that lacks its newline', async () => {
    expect(await said(transcript(JSON.stringify(user('one'))))).toEqual(['user: one']);
  });

  it('pages through a chat without losing, repeating or parting anything', async () => {
    const steps = Array.from({ length: 9 }, (_, i) => [user(`${i}`), call(`${i}`, 'Read', {}), result(`${i}`, `${i}`)]);
    const file = transcript({ type: 'mode' }, ...steps.flat());
    const all = [];
    for (let before: number | null = Infinity; before !== null;) {
      const page = await readPage(file, { before, limit: 3 });
      expect(page.messages.length).toBeGreaterThan(0);
      all.unshift(...page.messages);
      before = page.before;
    }
    expect(all).toEqual((await readPage(file)).messages);
    expect(all).toHaveLength(18);
  });
});

describe('a summary', () => {
  const generated = { type: 'ai-title', aiTitle: 'Generated' };
  const chosen = { type: 'custom-title', customTitle: 'Chosen' };

  it.each([
    ['the first prompt', [user('<command-name>/clear</command-name>'), ...turn('Plan\nthe hive')], 'Plan the hive'],
    ["Claude Code's title", [...turn('a'), generated], 'Generated'],
    ["the person's title", [chosen, ...turn('a'), generated], 'Chosen'],
    ['the request after a Paddock preamble', turn('<project-context>x</project-context>\n\nMy request:\nSow'), 'Sow'],
    ['no word that Croft put in front', turn('Message from bees/sky: @Sow'), '@Sow'],
    ['no terminal escapes', turn('a\u001b[2Jb\u0008c'), 'ab c'],
  ])('is titled with %s', async (_, records, title) => {
    expect((await summarize(transcript(...records))).title).toBe(title);
  });

  it('takes the title from the start of a long chat and the tokens from its end', async () => {
    const file = transcript(...turn('a'), generated);
    appendBulk(file, 2);
    expect(await summarize(file)).toMatchObject({ title: 'Generated', tokens: 1015, model: 'test' });
  });
});

describe('a turn', () => {
  it.each([
    ['a prompt', false, [user('a')]],
    ['a tool call', false, [user('a'), call('1', 'Bash', {})]],
    ['a tool result', false, [call('1', 'Bash', {}), result('1', '')]],
    ['a reply and bookkeeping', true, [...turn('a'), { type: 'last-prompt' }, '{"ty']],
    ['an interruption', true, [user('a'), user('[Request interrupted by user]')]],
    ['an API error', true, [user('a'), reply('Overloaded', { isApiErrorMessage: true })]],
  ])('after %s has ended: %j', async (_, ended, records) => {
    expect(await hasTurnEnded(transcript(...records))).toBe(ended);
  });

  it('has a reply only once the model has spoken since the offset', async () => {
    const file = transcript(...turn('a', 'old'));
    const { size } = statSync(file);
    appendRecords(file, user('b'));
    expect(await readReply(file, size)).toBeUndefined();
    appendRecords(file, reply('new'));
    expect(await readReply(file, size)).toEqual({ text: 'new', failed: false });
  });
});

describe('a digest', () => {
  it('says which tool calls failed, and leaves out their results', async () => {
    const file = transcript(call('1', 'Write', { file_path: 'a' }), result('1', 'secret', true));
    expect((await readDigest(file, 0, Infinity, 300)).messages).toMatchObject([{ text: 'Write a (failed)' }]);
  });

  it('keeps the newest messages, and ends before a half-written line', async () => {
    const file = transcript(...turn('x'.repeat(500)), ...turn('newest'));
    const { size } = statSync(file);
    appendRecords(file, '{"type":');
    const digest = await readDigest(file, 0, Infinity, 300);
    expect(digest).toMatchObject({ cut: true, end: size });
    expect(digest.messages.map(({ text }) => text)).toEqual(['Done.', 'newest', 'Done.']);
  });
});

describe('a chats folder', () => {
  it('holds no chat that is a link, or that lies outside it', () => {
    const chats = join(dir, 'chats');
    appendRecords(join(chats, 'real.jsonl'), user('a'));
    writeFileSync(join(dir, 'outside.jsonl'), '');
    symlinkSync(join(dir, 'outside.jsonl'), join(chats, 'link.jsonl'));
    expect(listTranscripts(chats).map(({ id }) => id)).toEqual(['real']);
    expect(findTranscript(chats, '../outside')).toBeUndefined();
  });
});
