import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Machine, scratchMachine } from '../support/machine.ts';
import { HABITS } from './model/tasks/agent.ts';
import { finish } from './model/tasks/finish.ts';
import { TURNS_OF_EVENTS } from './model/tasks/invariants.ts';
import { MOVES, SHARED_MOVES } from './model/tasks/moves.ts';
import { openTaskWorld, projectYaml, seedApp, type Settings } from './model/tasks/world.ts';

/** `TASK_HISTORIES=1000 TASK_SEED=7` runs more histories, or others. `TASK_PATH` starts at the path that a failure names. */
const HISTORIES = Number(process.env.TASK_HISTORIES ?? 50);
const SEED = Number(process.env.TASK_SEED ?? 1);

const ALL_MOVES = { ...MOVES, ...SHARED_MOVES };
type MoveName = keyof typeof ALL_MOVES;

const COMMON: MoveName[] = [
  'queue',
  'queue',
  'approve',
  'approve',
  'approveAll',
  'approveAll',
  'revert',
  'revertByHand',
  'commitToBase',
  'rewriteBase',
  'changeSettings',
];

function historyOn(machines: number, names: MoveName[]) {
  const move = fc.record({
    name: fc.constantFrom(...new Set<MoveName>(['wait']), ...names),
    machine: fc.nat(machines - 1),
    pick: fc.nat(59),
    /** How many steps and turns Croft gets before the next move. */
    steps: fc.constantFrom(0, 1, 2, 3, 5, 80, 80, 80),
  });
  return fc.record({
    machines: fc.constant(machines),
    settings: fc.record<Settings>({
      land: fc.constantFrom('squash', 'merge'),
      push: machines > 1 ? fc.constant(true) : fc.boolean(),
      hasSetup: fc.boolean(),
      rehearse: fc.boolean(),
      check: fc.constantFrom(0, 1, 1, 1),
    }),
    /** The first task starts from a commit of the person's, which they may remove. */
    startsOnOwnCommit: fc.boolean(),
    habits: fc.array(fc.nat(HABITS.length - 1), { minLength: 3, maxLength: 8 }),
    firstSteps: fc.constantFrom(80, 80, 4, 7),
    moves: fc.array(move, { maxLength: 12, size: 'max' }),
  });
}

const own = [...(Object.keys(MOVES) as MoveName[]), ...COMMON];
const shared = Object.keys(SHARED_MOVES) as MoveName[];
const history = fc.oneof(
  { arbitrary: historyOn(1, own), weight: 6 },
  { arbitrary: historyOn(2, [...own, ...shared, ...shared, 'sync']), weight: 1 },
);
type History = typeof history extends fc.Arbitrary<infer Value> ? Value : never;

/** Two machines that are set up once. Each history has copies of them. */
let templates: Machine[] = [];

beforeAll(async () => {
  const first = await scratchMachine({ settings: 'defaults: { backup: { chats: false } }\nmachines: { here: {} }\n' });
  const second = await scratchMachine({ init: false });
  templates = [first, second];
  await seedApp(templates);
  rmSync(first.path('.git/hooks'), { recursive: true });
  first.write('app/.gitignore', '/.chats/\n/.work/\n');
  await first.git('add', '-A');
  await first.git('commit', '-m', 'Begin');
  await first.git('clone', '--template=', '--bare', '.', join(first.dir, 'workspace.git'));
  await first.git('remote', 'add', 'origin', join(first.dir, 'workspace.git'));
  await first.git('push', '-u', 'origin', 'main');
  await second.gitIn(second.dir, 'clone', '--template=', join(first.dir, 'workspace.git'), second.root);
});

afterAll(() => Promise.all(templates.map((box) => box.close())));

async function copyMachines(count: number) {
  const boxes: Machine[] = [];
  for (const [at, template] of templates.slice(0, count).entries()) {
    // The time zone keeps two machines from making the very same commit in the same second.
    const box = await scratchMachine({ init: false, env: { CROFT_MACHINE: ['here', 'there'][at], TZ: `UTC+${at}` } });
    boxes.push(box);
    const parts = [
      'root',
      'home',
      ...(at === 0 ? ['origin.git'] : []),
      ...(at === 0 && count > 1 ? ['workspace.git'] : []),
    ];
    for (const part of parts) cpSync(join(template.dir, part), join(box.dir, part), { recursive: true });
    for (const config of ['root', 'home/app'].map((repo) => join(box.dir, repo, '.git/config')))
      writeFileSync(config, readFileSync(config, 'utf8').replaceAll(templates[0].dir, boxes[0].dir));
  }
  return boxes;
}

async function configure([first, ...others]: Machine[], settings: Settings) {
  first.write('app/project.yaml', projectYaml(settings));
  if (others.length === 0) {
    first.write('croft.yaml', '');
    return first.write('.git/config', first.read('.git/config').replace(/\[remote [^]*/, ''));
  }
  await first.git('add', '-A');
  await first.git('commit', '-m', 'Add app');
  await first.git('push');
  for (const box of others) await box.git('pull');
}

const reached = new Set<string>();

async function play({ machines, settings, startsOnOwnCommit, habits, firstSteps, moves }: History) {
  const boxes = await copyMachines(machines);
  const log: string[] = [];
  try {
    await configure(boxes, settings);
    const world = await openTaskWorld(boxes, join(boxes[0].dir, 'origin.git'), { ...settings }, log);
    world.habits.push(...habits);
    const opening = [
      ...(startsOnOwnCommit ? [{ name: 'commitToBase', machine: 0, pick: habits[0], steps: 0 } as const] : []),
      { name: 'queue', machine: 0, pick: 0, steps: firstSteps } as const,
    ];
    for (const { name, machine, pick, steps } of [...opening, ...moves]) {
      const box = world.boxes[machine];
      log.push(`${box.name}: ${name} ${pick}`);
      await ALL_MOVES[name](world, box, pick);
      await world.run(box, pick, steps);
    }
    log.push('finish');
    await finish(world);
    for (const each of world.reached) reached.add(each);
  } catch (error) {
    throw new Error(`${log.join('\n')}\n\n${String(error)}`, { cause: error });
  } finally {
    await Promise.all(boxes.map((box) => box.close()));
  }
}

it(
  `lands only what was reviewed and checked, and destroys no work, in ${HISTORIES} histories`,
  async () => {
    await fc.assert(fc.asyncProperty(history, play), {
      seed: SEED,
      path: process.env.TASK_PATH,
      numRuns: HISTORIES,
      unbiased: true,
      endOnFailure: Boolean(process.env.TASK_NO_SHRINK),
    });
    expect([...reached]).toEqual(expect.arrayContaining([...TURNS_OF_EVENTS, 'rewritten', 'batch']));
  },
  // Shrinking a failure takes many more histories.
  (HISTORIES + 200) * 20_000,
);
