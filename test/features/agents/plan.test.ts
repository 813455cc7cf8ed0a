import { describe, expect, it } from 'vitest';
import { whoNeedsYou } from '../../../reconciler/features/agents/address.ts';
import type { Fleet, ObservedAgent } from '../../../reconciler/features/agents/fleet.ts';
import { planFleet } from '../../../reconciler/features/agents/plan.ts';
import { causeOf } from '../../../reconciler/features/agents/rules.ts';
import { sessionOf } from '../../../reconciler/features/agents/status.ts';
import { DEFAULT_TIMINGS } from '../../../schema/timings.ts';

const MINUTE = 60_000;
const NOW = 1000 * MINUTE;

type Parts = Record<string, object | string | boolean | undefined>;

function stopped(name: string, { project, config, ...rest }: Parts = {}) {
  return {
    id: `p-${name}`,
    key: 'p',
    name,
    project: { key: 'p', status: 'active', driveMode: 'session', ...(project as object) },
    config: { run: 'on-demand', ...(config as object) },
    record: {},
    signals: { hasTimers: false },
    openMessages: 0,
    ...rest,
  } as ObservedAgent;
}

function running(name: string, phase: string, minutes: number, { pane, label, record, ...rest }: Parts = {}) {
  return stopped(name, {
    pane: { pid: 1, dead: false, label: { startedAt: 0, ...(label as object) }, ...(pane as object) },
    activity: { phase, since: NOW - minutes * MINUTE },
    record: { running: true, ...(record as object) },
    ...rest,
  });
}

function fleetOf(agents: ObservedAgent[], more: object = {}) {
  const settings = { maxRunning: 2, idleMinutes: 30 };
  return { agents, settings, timings: DEFAULT_TIMINGS, machine: 'here', paused: false, ...more } as Fleet;
}

const always = { config: { run: 'always' } };
const woken = { record: { wake: { at: 1 } } };
const mail = (more = {}) => ({
  message: { id: 'm', state: 'pending', origin: 'person', attempts: 0, notBefore: 0, ...more },
});

function plan(agents: ObservedAgent[], more?: object) {
  return planFleet(fleetOf(agents, more), NOW).steps.map(({ kind, subject }) => `${kind} ${subject}`);
}

describe('starting', () => {
  it.each<[string, Parts, object, boolean]>([
    ['nobody asked', {}, {}, false],
    ['always', always, {}, true],
    ['always on another host', { ...always, project: { host: 'there' } }, {}, false],
    ['always in a paused project', { ...always, project: { status: 'paused' } }, {}, false],
    ['always under croft pause', always, { paused: true }, false],
    ['always during a rebase', { ...always, hold: { code: 'repository_busy' } }, {}, false],
    ['always after a suspend', { ...always, record: { suspended: true } }, {}, false],
    ['always before its chats are restored', { ...always, hold: { code: 'chats_arriving' } }, {}, false],
    [
      'a wake anywhere and at any time',
      { ...woken, project: { host: 'there', status: 'done' } },
      { paused: true, repoHold: 'a rebase' },
      true,
    ],
    ['a wake with run: never', { ...woken, config: { run: 'never' } }, {}, false],
    ['a wake in an archived project', { ...woken, project: { status: 'archived' } }, {}, false],
    ['a wake with a broken file', { ...woken, project: { held: 'typo' }, hold: { code: 'broken' } }, {}, false],
    ['a wake before the clone', { ...woken, hold: { code: 'not_cloned' } }, {}, false],
    ['a wake before its state has followed a move', { ...woken, awaitsMove: true }, {}, false],
    ['a wake in batch mode', { ...woken, project: { driveMode: 'batch' } }, {}, false],
    ["a person's message under croft pause", mail(), { paused: true }, true],
    ["an agent's message", mail({ origin: 'agent' }), {}, true],
    ["an agent's message under croft pause", { ...mail({ origin: 'agent' }), hold: { code: 'paused' } }, {}, false],
    ["an agent's message past the ceiling", { ...mail({ origin: 'agent' }), hold: { code: 'ceiling' } }, {}, false],
    ['a third failure 5 s ago', { ...always, record: { failures: 3, failure: { at: NOW - 5000 } } }, {}, false],
    ['a third failure 9 s ago', { ...always, record: { failures: 3, failure: { at: NOW - 9000 } } }, {}, true],
  ])('%s', (_, parts, fleet, starts) => {
    expect(plan([stopped('sky', parts)], fleet).includes('start p-sky')).toBe(starts);
  });
});

describe('what admit is asked', () => {
  const batch = { project: { driveMode: 'batch' } };
  const fromAgent = mail({ origin: 'agent' });
  it.each<[string, ObservedAgent, object | undefined]>([
    ['nobody asked', stopped('a'), undefined],
    ['a wake', stopped('a', woken), { work: 'session', unattended: false }],
    ['always', stopped('a', always), { work: 'session', unattended: true }],
    ["a person's message", stopped('a', mail()), { work: 'session', unattended: false, counts: false }],
    ["an agent's message", stopped('a', fromAgent), { work: 'session', unattended: true, counts: true }],
    [
      'the same in batch mode',
      stopped('a', { ...fromAgent, ...batch }),
      { work: 'batch', unattended: true, counts: true },
    ],
    ['the same while it runs', running('a', 'idle', 0, fromAgent), { work: 'turn', unattended: true, counts: true }],
    [
      'one that has been counted',
      running('a', 'idle', 0, mail({ origin: 'agent', charged: true })),
      { work: 'turn', unattended: true, counts: false },
    ],
  ])('%s', (_, agent, cause) => {
    const isForMessage = cause && 'counts' in cause ? true : undefined;
    expect(causeOf(agent, fleetOf([agent]))).toEqual(cause && { ...cause, isForMessage });
  });
});

describe('idle time and the cap', () => {
  const kept: [string, string, Parts][] = [
    ['active', 'working', {}],
    ['waiting', 'asking', {}],
    ['running a background command', 'background', {}],
    ['attached', 'idle', { pane: { attached: true } }],
    ['keeping a timer', 'idle', { signals: { hasTimers: true } }],
    ['always on', 'idle', always],
    ['in a project with a typo', 'idle', { project: { held: 'typo' } }],
  ];

  it.each(kept)('never suspends an agent that is %s', (_, phase, parts) => {
    const agents = [running('a', phase, 99, parts), running('b', 'working', 0), stopped('c', woken)];
    expect(plan(agents)).toEqual([]);
    expect(sessionOf(agents[2]!, fleetOf(agents), NOW).status).toBe('queued');
  });

  it('suspends after idleMinutes, and looks again at that moment', () => {
    expect(plan([running('a', 'idle', 30), running('b', 'idle', 29)])).toEqual(['suspend p-a']);
    expect(planFleet(fleetOf([running('a', 'idle', 30 - 1 / 60)]), NOW).recheckAt).toBe(NOW + 1000);
    expect(plan([running('a', 'idle', 999)], { settings: { maxRunning: 2, idleMinutes: 0 } })).toEqual([]);
  });

  it.each([
    ['just become idle', 0, {}, 10],
    ['been idle for a quarter of a minute', 0.25, {}, 30],
    ['long been idle', 10, {}, 60],
    ['long been idle, with a person attached', 10, { pane: { attached: true } }, 10],
  ])('paces its next look at an agent that has %s, and awaits the end of its process', (_, minutes, parts, seconds) => {
    expect(planFleet(fleetOf([running('a', 'idle', minutes, parts), stopped('b')]), NOW)).toMatchObject({
      recheckAt: NOW + seconds * 1000,
      pids: [1],
    });
  });

  it('evicts only the longest idle for one newcomer', () => {
    expect(plan([running('a', 'idle', 1), running('b', 'idle', 2), stopped('c', woken)])).toEqual(['suspend p-b']);
  });

  it('counts the place of one that is starting, and evicts nobody else while one is leaving', () => {
    const starting = stopped('b', { ...always, underWay: ['start'] });
    expect(plan([running('a', 'working', 0), starting, stopped('c', woken)])).toEqual([]);
    const leaving = running('a', 'idle', 2, { underWay: ['suspend'] });
    expect(plan([leaving, running('b', 'idle', 1), stopped('c', woken)])).toEqual([]);
    expect(plan([leaving, running('b', 'idle', 1), stopped('c', woken), stopped('d', woken)])).toEqual(['suspend p-b']);
  });

  it('gives the last place to a person before an always agent, and lets an attach pass the cap', () => {
    expect(plan([running('a', 'working', 0), stopped('b', always), stopped('c', woken)])).toEqual(['start p-c']);
    const attaching = stopped('c', { record: { wake: { at: 1, force: true } } });
    expect(plan([running('a', 'working', 0), running('b', 'working', 0), attaching])).toEqual(['start p-c']);
  });
});

describe('a running agent', () => {
  it.each<[string, string, Parts, string[]]>([
    ['takes a message when idle', 'idle', mail(), ['deliver p-a']],
    ['takes one beside a background command', 'background', mail(), ['deliver p-a']],
    ['takes one from before the clock was set back', 'idle', mail({ notBefore: NOW + 60 * MINUTE }), ['deliver p-a']],
    [
      'is not given again what its mod holds',
      'idle',
      { ...mail({ attempts: 1 }), pluginMessage: { state: 'held' } },
      [],
    ],
    [
      'takes a message in the chat that it was sent to, before it changes chat',
      'idle',
      { ...mail(), chat: 'own', record: { wake: { at: 1, chat: 'other' }, sentTo: { m: 'own' } } },
      ['deliver p-a'],
    ],
    [
      'leaves its chat for a message that was sent to another',
      'idle',
      { ...mail(), chat: 'own', record: { sentTo: { m: 'other' } } },
      ['suspend p-a'],
    ],
    [
      'does not leave it over a draft',
      'idle',
      { ...mail(), chat: 'own', hasDraft: true, record: { sentTo: { m: 'other' } } },
      [],
    ],
    [
      'changes chat while a message is held',
      'idle',
      {
        ...mail(),
        hold: { code: 'paused' },
        chat: 'own',
        record: { wake: { at: 1, chat: 'b' }, sentTo: { m: 'own' } },
      },
      ['suspend p-a'],
    ],
    ['takes none when busy', 'working', mail(), []],
    ['takes none at a dialog', 'asking', mail(), []],
    [
      'is not given again what went in before a crash',
      'idle',
      { ...mail({ attempts: 1 }), hasTaken: true },
      ['confirm p-a'],
    ],
    ['restarts for new settings before it takes a message', 'idle', { ...mail(), outdated: true }, ['restart p-a']],
    ['does not restart mid-turn', 'working', { outdated: true }, []],
    ['does not restart over a draft', 'idle', { outdated: true, hasDraft: true }, []],
    ['finishes its turn when its project.yaml vanishes', 'working', { project: { orphaned: true } }, []],
    ['finishes its turn when it is set to run: never', 'working', { config: { run: 'never' } }, []],
    ['stops mid-turn when its project is archived', 'working', { project: { status: 'archived' } }, ['suspend p-a']],
    [
      'can be suspended while its state is unreadable',
      'working',
      { fault: 'damaged', record: { suspended: true } },
      ['suspend p-a'],
    ],
    ['suspends when idle with no project.yaml', 'idle', { project: { orphaned: true } }, ['suspend p-a']],
    [
      'gives way to another host',
      'idle',
      { ...always, label: { always: true }, project: { host: 'there' } },
      ['suspend p-a'],
    ],
  ])('%s', (_, phase, parts, steps) => {
    expect(plan([running('a', phase, 1, parts)])).toEqual(steps);
  });

  it('is only erased once its chat is forgotten, whatever waits for it', () => {
    const record = { erasing: 'chat' };
    expect(plan([running('a', 'idle', 1, { ...mail(), record, unfiled: true })])).toEqual(['erase p-a']);
    expect(plan([stopped('a', { ...mail(), record })])).toEqual(['erase p-a']);
  });

  it('is left alone by what an old commit says in the middle of a rebase', () => {
    const agent = running('a', 'idle', 1, { outdated: true, project: { status: 'archived' } });
    expect(plan([agent], { repoHold: 'a rebase' })).toEqual([]);
  });
});

it('puts those that ask before those that failed, and those before a reply that nobody has seen', () => {
  const replied = { signals: { prompt: { at: 1 }, end: { at: 2 } } };
  const agents = [
    running('seen', 'idle', 1, { ...replied, record: { seenAt: 3 } }),
    running('unseen', 'idle', 1, replied),
    stopped('failed', { record: { failure: { at: 1, reason: 'no' } } }),
    running('recent', 'asking', 1),
    running('long', 'asking', 9),
  ];
  const sessions = agents.map((agent) => sessionOf(agent, fleetOf(agents), NOW));
  expect(whoNeedsYou(sessions).map(({ voice }) => voice)).toEqual(['long', 'recent', 'failed', 'unseen']);
});
