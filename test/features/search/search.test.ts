import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readChat } from '../../../reconciler/features/chats/list.ts';
import { search, type SearchOptions } from '../../../reconciler/features/search/search.ts';
import { sandbox, type Sandbox } from '../../support/sandbox.ts';
import {
  appendBulk,
  appendRecords,
  call,
  chain,
  result,
  rewoundChat,
  sidechain,
  turn,
  user,
} from '../../support/transcript.ts';

async function workspace(files: Record<string, string | Buffer> = {}) {
  const box = await sandbox({ init: false });
  for (const [file, content] of Object.entries({ 'bees/project.yaml': 'name: Apiary\n', ...files }))
    box.write(file, content);
  return box;
}

async function find(box: Sandbox, query: string, options: Partial<SearchOptions> = {}) {
  const hits = [];
  for await (const hit of search(box.open(), query, { limit: 100, ...options })) hits.push(hit);
  return hits;
}

describe('search', () => {
  it.each([
    ['a colour escape', user('Zep\u001b[1mpelin'), 'zeppelin'],
    ['a JSON escape', `${JSON.stringify(user('Zeppelin')).replace('Z', '\\u005a')}\n`, 'zeppelin'],
    ['a pasted part', user('Zep<pasted_content>pelin</pasted_content>'), 'zeppelin'],
    ['an old letter', user('Ro\u017Fe of \u212Aent'), 'rose kent'],
    ['a separate accent', user('Cafe\u0301s'), 'cafés'],
    ['another script', user('Дирижабль'), 'дирижабль'],
    ["Croft's own words", { type: 'system', subtype: 'compact_boundary' }, 'compacted'],
  ])('finds a word that is written with %s, amid lines that it passes over', async (_how, record, query) => {
    const box = await workspace();
    const file = box.path('bees/.chats/one.jsonl');
    appendBulk(file, 0.3);
    appendRecords(file, record);
    appendBulk(file, 0.3);
    expect(await find(box, query)).toMatchObject([{ chat: 'one', offset: expect.any(Number) }]);
  });

  it('finds a sentence that is wrapped, but joins no two items of a list and no lines of code', async () => {
    const text = 'Intro.\r\n\r\n> The old queen\r\n> left in\r\n> the spring.\r\n\r\n- queen\r\n- spring\r\n';
    const box = await workspace({ 'bees/log.md': text, 'bees/count.py': 'queen = 1\nspring = 2\n' });
    for (const query of ['"queen left in the spring"', 'spring queen'])
      expect(await find(box, query)).toMatchObject([
        { file: 'log.md', line: 3, text: expect.stringContaining('queen left in') },
      ]);
  });

  it('says that checkouts are left out', async () => {
    const box = await sandbox();
    box.write('app/project.yaml', `path: ${await box.repo('code')}\n`);
    expect((await box.run(['search', 'zeppelin'])).stderr).toContain('Checkouts are left out');
  });

  it('gives names, then notes, files and chats, each once and under its own project', async () => {
    const box = await workspace({
      'queens/project.yaml': 'name: Rearing\n',
      'bees/OVERVIEW.md': '# Now\nThe Queen is marked.\n',
      'bees/logs/queen.txt': 'nothing\n',
      'ideas/list.md': 'requeen in May',
    });
    appendRecords(box.path('bees/.chats/one.jsonl'), ...turn('hello', 'A queen lays eggs.'), ...turn('thanks'));
    const hits = await find(box, 'queen');
    expect(hits).toMatchObject([
      { key: 'queens', kind: 'project', text: 'Rearing' },
      { key: 'bees', kind: 'note', file: 'OVERVIEW.md', line: 2, text: 'The Queen is marked.' },
      { key: '', kind: 'file', file: 'ideas/list.md', line: 1 },
      { key: 'bees', kind: 'file', file: 'logs/queen.txt' },
      { key: 'bees', kind: 'chat', chat: 'one', title: 'hello', text: 'A queen lays eggs.' },
    ]);
    const page = await readChat(box.open(), 'bees', 'one', { before: hits[4]!.before });
    expect(page.messages.at(-1)!.text).toBe('A queen lays eggs.');
    expect(await find(box, 'queen', { key: '' })).toHaveLength(1);
  });

  it('marks hits in rewound turns, as "croft chats" marks the turns', async () => {
    const box = await sandbox();
    box.write('bees/project.yaml', 'name: Apiary\n');
    appendRecords(box.path('bees/.chats/one.jsonl'), ...rewoundChat());
    expect((await find(box, 'paint')).map(({ rewound }) => rewound)).toEqual([true, undefined]);
    expect(await box.croft('search', 'paint')).toMatch(
      /one \(rewound\): Paint it purple\nbees chat one: Paint it white/,
    );
    expect(await box.croft('chats', 'bees', 'one')).toMatch(
      /user \(rewound\): Paint it purple[^]*user: Paint it white/,
    );
    expect((await box.json('chats', 'bees', 'one')).messages[2]).toMatchObject({ rewound: true });
  });

  it.each(['its own file', "the chat's file"])(
    "finds a subagent's work in %s, and leads to its call",
    async (place) => {
      const box = await workspace();
      const file = box.path('bees/.chats/one.jsonl');
      const work = sidechain(...turn('Count them', 'Nine wombats.'));
      const asked = chain(null, user('Go'), call('1', 'Task', { prompt: 'Count them' }));
      const answer = { ...result('1', 'Nine'), toolUseResult: { agentId: 'a1' } };
      appendRecords(file, ...asked);
      appendRecords(place === 'its own file' ? box.path('bees/.chats/one/subagents/agent-a1.jsonl') : file, ...work);
      appendRecords(file, ...chain(asked[1]!, answer, ...turn('Thanks')));
      const hits = await find(box, 'wombats');
      expect(hits).toMatchObject([{ chat: 'one', subagent: true, text: 'Nine wombats.' }]);
      const { messages } = await readChat(box.open(), 'bees', 'one', { before: hits[0]!.before });
      expect(messages.at(-1)?.tool?.work?.messages).toMatchObject([{ text: 'Count them' }, { text: 'Nine wombats.' }]);
    },
  );

  it.each([
    ['hive cold', [1, 2]],
    ['"cold hive"', [2]],
    ['(a+b).*', [3]],
    ['CAFÉ', [4]],
    ['  ', []],
  ])('matches %j as plain words in any order and case', async (query, lines) => {
    const box = await workspace({ 'bees/a.md': 'the hive is cold\na cold  hive\n(a+b).*\ncafe\u0301\nhive\n' });
    expect((await find(box, query)).map(({ line }) => line)).toEqual(lines);
  });

  it('reads files as editors save them, and leaves binary ones alone', async () => {
    const box = await workspace({
      'bees/a.md': '\uFEFFwax\r\nmore\r\n',
      'bees/b.md': Buffer.from('\uFEFFwax\r\n', 'utf16le'),
      'bees/c.bin': '\0wax',
    });
    expect(await find(box, 'wax')).toMatchObject(['a.md', 'b.md'].map((file) => ({ file, line: 1, text: 'wax' })));
  });

  it('enters no dot folder, checkout, outside path or symlink', async () => {
    const box = await workspace({
      'api/project.yaml': 'repo: https://example.com/code.git\n',
      'api/code/a.md': 'secret',
      'blog/project.yaml': 'path: ~/blog\n',
      '../home/blog/a.md': 'secret',
      'bees/.env': 'secret',
      'bees/.work/sky/a.md': 'secret',
      'bees/vendor/.git/HEAD': 'secret',
      'bees/vendor/a.md': 'secret',
    });
    symlinkSync(box.path('../home/blog'), box.path('bees/out'));
    symlinkSync(box.path('bees/.env'), box.path('bees/OVERVIEW.md'));
    expect(await find(box, 'secret')).toEqual([]);
  });

  it('numbers lines across blocks, and cuts a long one to the match', async () => {
    const box = await workspace({ 'bees/big.txt': `${'pad\n'.repeat(600_000)}${'x '.repeat(1_500_000)}drone\ndrone` });
    const hits = await find(box, 'drone');
    expect(hits.map(({ line }) => line)).toEqual([600_001, 600_002]);
    expect(hits[0]!.text).toMatch(/^….{1,70}drone$/);
  });

  it('stops at the limit, or when it is told to', async () => {
    const box = await workspace({ 'bees/a.md': 'wax\n'.repeat(50) });
    expect(await find(box, 'wax', { limit: 3 })).toHaveLength(3);
    const stop = new AbortController();
    const hits = search(box.open(), 'wax', { limit: 100, signal: stop.signal });
    await hits.next();
    stop.abort();
    expect((await hits.next()).done).toBe(true);
  });

  it('searches a transcript that is larger than its memory', async () => {
    const box = await workspace();
    const file = box.path('bees/.chats/long.jsonl');
    appendBulk(file, 120);
    appendRecords(file, ...turn('varroa count'), '{"type":"us');
    const { stdout } = await box.run(['search', 'varroa'], { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
    expect(stdout).toBe('bees chat long: varroa count');
  });

  it('prints places that an editor can open, and says what it left out', async () => {
    const box = await workspace({ 'bees/a.md': 'wax \x1b[2J\nwax\n', 'bees/.chats/index.json': '{' });
    appendRecords(box.path('bees/.chats/one.jsonl'), ...turn('wax'));
    const first = await box.run(['search', 'wax', '--limit', '1']);
    expect(first).toMatchObject({ stdout: 'bees/a.md:1: wax [2J', stderr: expect.stringContaining('raise --limit') });
    expect((await box.run(['search', 'wax'])).stderr).toMatch(/Left out .*index.json is damaged/);
    expect(await box.json('search', 'wax', '--project', 'bees')).toMatchObject({
      hits: [{ project: 'bees', line: 1 }, { line: 2 }],
      more: false,
    });
    expect((await box.run(['search', 'wax', '--project', 'bee'])).stderr).toContain('Did you mean "bees"');
    expect((await box.run(['search', ' '])).exitCode).toBe(2);
  });
});
