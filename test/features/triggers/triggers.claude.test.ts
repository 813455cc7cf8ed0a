import { describe, expect, it } from 'vitest';
import { listChats } from '../../../reconciler/features/chats/list.ts';
import { setPaused } from '../../../reconciler/features/machines/pause.ts';
import { readBudget } from '../../../reconciler/features/runs/budget.ts';
import { runNow } from '../../../reconciler/features/triggers/fire.ts';
import { listRuns, listTriggers } from '../../../reconciler/features/triggers/list.ts';
import { archiveChat } from '../../../reconciler/features/triggers/on-archive.ts';
import { runTrigger } from '../../../reconciler/features/triggers/run.ts';
import { automation, HOUR, MINUTE, toolsOf } from '../../support/automation.ts';
import { callTool } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';

const NO_SWEEPER = { 'curate-overview': { enabled: false, trigger: { type: 'event', on: 'afterTurn' } } };
const on = (trigger: object, run: object) => ({ enabled: true, trigger, run });
const hourly = (run: object) => on({ type: 'schedule', interval: '1h' }, run);
const only = (triggers: object, keys: object = {}) => ({ ...keys, triggers: { ...NO_SWEEPER, ...triggers } });

async function bees(triggers: object, keys: object = {}, settings = '{}') {
  const world = await automation({ settings });
  world.now = new Date(2031, 5, 2, 8, 0).getTime();
  world.project('bees', only(triggers, keys));
  return Object.assign(world, {
    prompts: () => world.runs().map(({ prompt }) => prompt),
    status: async (name: string) => (await listTriggers(world.open(), 'bees')).find((each) => each.name === name),
  });
}

describe('a schedule', () => {
  it('fires on time across restarts, and once after a long sleep', async () => {
    const world = await bees({ morning: on({ type: 'schedule', cron: '0 9 * * *' }, { prompt: 'Count the bees' }) });
    await world.pass();
    await world.pass(59 * MINUTE);
    expect(world.prompts()).toEqual([]);
    expect(await world.status('morning')).toMatchObject({
      state: 'ready',
      nextRun: new Date(2031, 5, 2, 9).toISOString(),
    });
    await world.pass(MINUTE);
    await world.pass(MINUTE);
    expect(world.prompts()).toEqual(['Count the bees']);
    await world.pass(30 * 24 * HOUR);
    await world.pass(HOUR);
    expect(world.prompts()).toHaveLength(2);
    expect(await world.status('morning')).toMatchObject({
      nextRun: new Date(2031, 6, 3, 9).toISOString(),
      lastRun: { status: 'ok', cause: 'schedule', summary: 'echo: Count the bees' },
    });
    const chat = { origin: 'trigger:morning', agent: null, title: 'Count the bees' };
    expect(await listChats(world.open(), 'bees')).toMatchObject([chat, chat]);
  });

  it('fires in no paused, archived, broken or other-host project, and none of them stops a neighbour', async () => {
    const world = await bees({
      off: { ...hourly({ prompt: 'disabled' }), enabled: false },
      nonsense: on({ type: 'schedule', cron: 'often' }, { prompt: 'nonsense' }),
      fine: hourly({ prompt: 'bees' }),
    });
    const held = {
      paused: { status: 'paused' },
      done: { status: 'done' },
      archived: { status: 'archived' },
      broken: { permissionMode: 'acept' },
      absent: { path: world.box.path('../nowhere') },
      away: { host: 'elsewhere' },
    };
    const write = (slug: string, keys = {}) => world.project(slug, only({ tick: hourly({ prompt: slug }) }, keys));
    for (const slug of Object.keys(held)) write(slug);
    await world.pass();
    for (const [slug, keys] of Object.entries(held)) write(slug, keys);
    expect(await world.pass(HOUR)).toEqual([]);
    expect(world.prompts()).toEqual(['bees']);
    expect((await listTriggers(world.open(), 'away'))[1]).toMatchObject({
      state: 'held',
      reason: 'it runs on elsewhere',
    });
    await expect(runNow(world.open(), 'archived', 'tick')).rejects.toThrow('archived is archived');
    await expect(runNow(world.open(), 'bees', 'nonsense')).rejects.toThrow('is not a cron schedule');

    write('paused');
    await world.pass();
    expect(world.prompts()).toEqual(['bees']);
  });

  it('waits for croft resume, and visibly for the next day at the ceiling, where a person can still run it', async () => {
    const world = await bees({ tick: hourly({ prompt: 'Tick' }) }, {}, 'maxUnattendedRuns: 1');
    await world.pass();
    await setPaused(world.open(), true);
    await world.pass(HOUR);
    expect(world.prompts()).toHaveLength(0);
    await setPaused(world.open(), false);
    await world.pass();
    expect(await world.pass(HOUR)).toEqual([expect.stringMatching(/trigger tick is waiting.*maxUnattendedRuns/)]);
    expect(world.prompts()).toHaveLength(1);
    expect(await world.box.croft('run', 'bees', 'tick')).toBe('echo: Tick');
    expect(await world.pass(14 * HOUR)).toEqual([]);
    expect(world.prompts()).toHaveLength(3);
  });

  it('is switched off by repeated failures, until it is edited or run by hand', async () => {
    const world = await bees({ tick: hourly({ promptFile: 'tick.md' }) });
    const failFiveTimes = async () => {
      for (let i = 0; i < 4; i++)
        expect(await world.pass(HOUR)).toEqual([expect.stringMatching(/tick failed: promptFile/)]);
      expect(await world.pass(HOUR)).toEqual([expect.stringMatching(/tick is off after 5 failures/)]);
    };
    await world.pass();
    await failFiveTimes();
    await world.pass(HOUR);
    expect(listRuns(world.open(), 'bees')).toHaveLength(5);
    await runNow(world.open(), 'bees', 'tick');
    expect(await world.status('tick')).toMatchObject({ state: 'ready' });

    world.project('bees', only({ tick: hourly({ promptFile: 'other.md' }) }));
    expect(await world.pass()).toEqual([]);
    await failFiveTimes();
    world.box.write('bees/.paddock/triggers/other.md', '\ufeffFrom a file\r\n');
    await world.pass();
    expect(await world.pass(HOUR)).toEqual([]);
    expect(world.prompts()).toEqual(['From a file']);
  });

  it("fails once when its chat cannot be chosen, and leaves the day's other runs to its neighbours", async () => {
    const world = await bees({ tick: hourly({ prompt: 'Tick', session: 'resume' }) });
    await world.pass();
    world.box.write('bees/.chats/index.json', '{');
    await world.pass(HOUR);
    await world.pass(MINUTE);
    expect(listRuns(world.open(), 'bees')).toMatchObject([{ error: expect.stringContaining('is damaged') }]);
    expect(readBudget(world.open()).used).toBe(1);
  });
});

it('lets a trigger write whose only tool is Write(./**), in the default mode', async () => {
  const prompt = '@@tool Write {"file_path":"count.md","content":"12"}';
  const world = await bees({ count: hourly({ prompt, tools: ['Write(./**)'], permissionMode: 'default' }) });
  await world.pass();
  await world.pass(HOUR);
  expect(world.box.read('bees/count.md')).toBe('12');
});

describe('an event', () => {
  it('fires once when a chat is archived; the older blocks run through the same code', async () => {
    const capabilities = { allowedTools: ['Read', 'Bash'], deniedTools: ['Bash'] };
    const world = await bees(
      {},
      {
        hooks: { tidy: { enabled: true, event: 'onArchive', prompt: 'Tidy up', capabilities } },
        schedules: { old: { enabled: true, type: 'interval', interval: '1h', prompt: 'Old style' } },
      },
    );
    world.chat('bees', 'Hello');
    expect(await archiveChat(world.open(), 'bees', 'chat')).toMatchObject({ triggers: ['tidy'] });
    expect(await archiveChat(world.open(), 'bees', 'chat')).toMatchObject({ triggers: [] });
    await world.pass();
    await world.pass(HOUR);
    expect(world.prompts()).toEqual([expect.stringMatching(/^Tidy up\n\nThe chat chat .* archived/), 'Old style']);
    expect(toolsOf(world.runs()[0]!.body)).toEqual(['Read']);
  });

  it("fires after a turn, but not after an earlier one or a trigger's own", async () => {
    const world = await bees({ review: on({ type: 'event', on: 'afterTurn' }, { prompt: 'Review it' }) });
    world.chat('bees', 'Before', 'early');
    world.now = Date.now();
    await world.pass();
    world.chat('bees', 'After', 'late');
    await world.pass(MINUTE);
    await world.pass(MINUTE);
    expect(world.prompts()).toEqual(['Review it\n\nA turn has ended in the chat late.']);
  });
});

describe('a run', () => {
  it('has the tools, model and chat that it names, and by default no tools', async () => {
    const world = await bees(
      {
        bare: hourly({ prompt: 'Bare' }),
        full: hourly({ prompt: '@@tool Bash {"command":"touch made"}', tools: ['Bash'], model: 'haiku' }),
        diary: hourly({ prompt: 'Dear diary', session: 'resume' }),
      },
      { model: 'sonnet' },
    );
    const run = (name: string) => runNow(world.open(), 'bees', name);
    await run('bare');
    await run('full');
    const seen = world.runs().map(({ body }) => [body.model, toolsOf(body)]);
    expect(seen).toEqual([
      [expect.stringContaining('sonnet'), []],
      [expect.stringContaining('haiku'), ['Bash']],
    ]);
    expect(world.box.exists('bees/made')).toBe(true);

    const { chat } = await run('diary');
    expect((await run('diary')).chat).toBe(chat);
    expect(JSON.stringify(world.runs().at(-1)?.body.messages)).toContain('echo: Dear diary');
  });

  it('fails when its permissionMode refuses a tool, or at maxTurns', async () => {
    const write = { prompt: '@@tool Write {"file_path":"note.md","content":"x"}', tools: ['Write(./other/**)'] };
    const world = await bees({
      asks: hourly({ ...write, permissionMode: 'default' }),
      accepts: hourly(write),
      loops: hourly({ prompt: 'Go', tools: ['Bash'], maxTurns: 2 }),
    });
    const { exitCode, stderr } = await world.box.run(['run', 'bees', 'asks']);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('Permission to use Write was refused')]);
    expect(world.box.exists('bees/note.md')).toBe(false);
    expect(await runNow(world.open(), 'bees', 'accepts')).toMatchObject({ status: 'ok' });
    expect(world.box.exists('bees/note.md')).toBe(true);

    let steps = 0;
    world.mock.options.respond = () => callTool('Bash', { command: `echo ${++steps}` });
    expect((await runNow(world.open(), 'bees', 'loops')).error).toContain('maxTurns');
    expect(steps).toBe(2);
  });

  it("follows its project's path, maxTurns and docker", async () => {
    const world = await bees({});
    const { box } = world;
    const triggers = { loops: hourly({ promptFile: 'go.md', tools: ['Bash'] }) };
    box.write('../code/.paddock/triggers/go.md', 'Go');
    world.project('bees', only(triggers, { path: box.path('../code'), maxTurns: 1 }));
    await box.claude.trust(box.path('../code'));
    world.mock.options.respond = () => callTool('Bash', { command: 'echo step >> steps' });
    const { chat, error } = await runNow(world.open(), 'bees', 'loops');
    expect(error).toContain('maxTurns');
    expect(box.read('../code/steps')).toBe('step\n');
    expect(box.exists(`bees/.chats/${chat}.jsonl`)).toBe(true);

    world.project('bees', only({ boxed: hourly({ prompt: 'Go' }) }, { docker: true }));
    expect((await runNow(world.open(), 'bees', 'boxed')).error).toContain('docker is on');
    expect(world.runs()).toHaveLength(1);
  });

  it('never overlaps another, even from a second process, and has a timeout', async () => {
    const world = await bees({ slow: hourly({ prompt: '@@hold' }) });
    await world.pass();
    const first = world.box.run(['run', 'bees', 'slow']);
    await until(() => world.runs().length === 1);
    await expect(runNow(world.open(), 'bees', 'slow')).rejects.toThrow('running already');
    await world.pass(HOUR);
    expect(await world.status('slow')).toMatchObject({ state: 'running' });
    world.mock.release();
    expect((await first).exitCode).toBe(0);
    expect(world.runs()).toHaveLength(1);

    const croft = world.open();
    const project = croft.tree.require('bees');
    const start = {
      name: 'slow',
      trigger: project.triggers.slow!,
      firing: { cause: 'manual' as const },
      timeoutMs: 1000,
    };
    expect(await runTrigger(croft, project, start)).toMatchObject({ status: 'failed', error: 'Timed out after 1 s' });
  });
});
