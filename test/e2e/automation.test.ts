import { describe, expect, it } from 'vitest';
import { automation } from '../support/automation.ts';
import { until } from '../support/sandbox.ts';
import { appendBulk, appendRecords, turn } from '../support/transcript.ts';

const NO_SWEEPER = { 'curate-overview': { enabled: false, trigger: { type: 'event', on: 'afterTurn' } } };
const deploy = (prompt: string) => ({
  enabled: true,
  trigger: { type: 'webhook', path: '/ci/deploy' },
  run: { prompt },
});

describe('with Croft up', () => {
  it('a schedule runs by itself, and its chat is swept, listed, shown and archived', async () => {
    const world = await automation({ settings: 'sweepMinutes: 0' });
    const { box } = world;
    const tick = { enabled: true, trigger: { type: 'schedule', interval: '1s' }, run: { prompt: 'Count the bees' } };
    const tidy = { enabled: true, trigger: { type: 'event', on: 'onArchive' }, run: { prompt: 'Tidy up' } };
    world.answer({ overview: 'Counted.' });
    world.project('.', { triggers: { tick, tidy } });
    const server = await box.up();
    await until(() => box.read('OVERVIEW.md') === 'Counted.\n');
    world.project('.', { triggers: { ...NO_SWEEPER, tick: { ...tick, enabled: false }, tidy } });

    const { id } = (await server.api('GET', '/api/root/chats')).body.chats.at(-1);
    expect((await server.api('GET', `/api/root/chats/${id}`)).body).toMatchObject({
      before: null,
      messages: [
        { role: 'user', text: 'Count the bees' },
        { role: 'assistant', text: 'echo: Count the bees' },
      ],
    });
    expect(await box.croft('chats', 'default', id.slice(0, 8))).toContain('assistant: echo: Count the bees');
    expect((await server.api('GET', '/api/root/chats/..%2Fcroft')).status).toBe(404);
    expect((await server.api('GET', `/api/root/chats/${id}?before=soon`)).status).toBe(400);
    expect((await server.api('POST', '/api/root/triggers/constructor/run')).status).toBe(404);

    expect((await server.api('POST', `/api/root/chats/${id}/archive`)).body).toMatchObject({ triggers: ['tidy'] });
    expect((await server.api('POST', '/api/root/triggers/tick/run')).status).toBe(202);
    await until(async () => {
      const { runs } = (await server.api('GET', '/api/root/triggers')).body;
      return ['onArchive', 'manual'].every((cause) => runs.some((run) => run.cause === cause && run.status === 'ok'));
    });
    expect(await box.croft('chats', 'default')).toContain('Count the bees (archived)');

    world.answer({ overview: 'Asked for.' });
    expect((await server.api('POST', '/api/root/sweep')).status).toBe(202);
    await until(() => box.read('OVERVIEW.md') === 'Asked for.\n');
  });

  it('a webhook needs the token, and a run that outlives kill -9 is neither overlapped nor repeated', async () => {
    const world = await automation();
    const { box } = world;
    world.project('bees', { triggers: { ...NO_SWEEPER, deploy: deploy('Report @@hold') } });
    const post = async (url: string, token: string, body = '{}', path = 'ci/deploy') => {
      const headers = { authorization: `Bearer ${token}` };
      return (await fetch(`${url}/api/projects/bees/webhooks/${path}`, { method: 'POST', headers, body })).status;
    };
    const open = await box.up();
    expect(await post(open.url, '')).toBe(401);
    await open.stop();

    const guarded = await box.up([], { CROFT_TOKEN: 'secret' });
    expect(await post(guarded.url, 'wrong')).toBe(401);
    expect(await post(guarded.url, 'secret', '{}', 'other')).toBe(404);
    expect(await post(guarded.url, 'secret', 'x'.repeat(70_000))).toBe(413);
    expect([await post(guarded.url, 'secret', 'first'), await post(guarded.url, 'secret', 'second')]).toEqual([
      202, 202,
    ]);
    await until(() => world.runs().length === 1);
    await guarded.stop('SIGKILL');

    const server = await box.up();
    const runs = async () => (await server.api('GET', '/api/projects/bees/triggers')).body.runs;
    expect(await runs()).toMatchObject([{ status: 'running' }]);
    world.mock.release();
    await until(() => world.runs().length === 2);
    world.mock.release();
    await until(async () => (await runs())[0].status === 'ok');
    expect((await runs())[1]).toMatchObject({ status: 'failed', error: 'Croft stopped during the run' });
    expect(world.runs().map(({ prompt }) => /<webhook_body>\n(\w+)/.exec(prompt)?.[1])).toEqual(['first', 'second']);
  });
});

describe('a 500 MB transcript with a half-written last line', () => {
  it('is listed, shown and swept in a small heap, reading about as much as for a 1 MB one', async () => {
    const world = await automation();
    const { box } = world;
    // Counts the bytes that the command reads through file handles, and reports its peak memory.
    box.write(
      '../meter.mjs',
      `import { open } from 'node:fs/promises';
       const handle = await open(process.execPath);
       const proto = Object.getPrototypeOf(handle);
       const { read } = proto;
       let bytes = 0;
       proto.read = function (...args) { bytes += args[2]; return read.apply(this, args); };
       await handle.close();
       process.on('exit', () => console.error(JSON.stringify({ bytes, kilobytes: process.resourceUsage().maxRSS })));`,
    );
    const measure = async (...args: string[]) => {
      const env = { NODE_OPTIONS: `--max-old-space-size=96 --import ${box.path('../meter.mjs')}` };
      const { stdout, stderr } = await box.run([...args, '--json'], { env });
      return { ...JSON.parse(stderr), value: JSON.parse(stdout) };
    };
    for (const [slug, megabytes] of [
      ['small', 1],
      ['large', 500],
    ] as const) {
      const file = box.path(`${slug}/.chats/chat.jsonl`);
      world.project(slug);
      appendRecords(file, ...turn('First words'));
      appendBulk(file, megabytes);
      appendRecords(file, ...turn('Last words'), '{"type":"assistant","mess');
    }

    const listed = await measure('chats', 'large');
    const shown = await measure('chats', 'large', 'chat');
    const swept = await measure('sweep', 'large');
    expect(listed.value.chats).toMatchObject([{ title: 'First words' }]);
    expect(shown.value.messages.at(-2)).toMatchObject({ text: 'Last words' });
    expect(swept.value).toMatchObject({ chats: 1, remaining: 0 });
    expect(world.sweeps()[0]?.prompt).toContain('Last words');
    expect(shown.bytes).toBeGreaterThan(0);
    expect(shown.bytes).toBeLessThan((await measure('chats', 'small', 'chat')).bytes * 1.5);
    for (const { bytes, kilobytes } of [listed, shown, swept]) {
      expect(bytes).toBeLessThan(20 * 2 ** 20);
      expect(kilobytes).toBeLessThan(250 * 1024);
    }
  });
});
