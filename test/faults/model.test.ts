import fc from 'fast-check';
import { expect, it, onTestFailed } from 'vitest';
import { forgottenWords, givenUpWords, MODEL_MOVES } from './model/moves.ts';
import { finish } from './model/tasks/finish.ts';
import { MOVES, SHARED_MOVES } from './model/tasks/moves.ts';
import { openTaskWorld, projectYaml, seedApp } from './model/tasks/world.ts';
import { type Box, openWorld, wordsIn, wordsInSnapshot, wordsOnDisk, type World } from './model/world.ts';

/** MODEL_SEEDS=100-199 runs other sequences, or more. */
const [FIRST = 1, LAST = 4] = process.env.MODEL_SEEDS?.split('-').map(Number) ?? [];
const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, index) => FIRST + index);
/** In this one, a project's restore runs while another's name is cleared for its successor. */
if (process.env.MODEL_SEEDS === undefined) SEEDS.push(1622);
const LENGTH = 24;

const COMMON = ['turn', 'turn', 'turn', 'sync', 'sync', 'sync', 'pass', 'remember', 'suspend'];
const COMMON_TO_TASKS = ['queue', 'steps', 'steps', 'steps', 'run', 'run', 'sync', 'sync', 'approve', 'dieInStep'];
const BESIDE_TASKS = ['turn', 'pass', 'note', 'stash', 'push', 'backup'];

const among = (words: Set<string>, wanted: (word: string) => boolean) => [...words].filter(wanted);

async function play(
  world: World,
  names: string[],
  { seed, length }: { seed: number; length: number },
  move: (name: string, box: Box, pick: number) => unknown,
) {
  onTestFailed(() => console.error(world.log.join('\n')));
  const step = fc.noBias(fc.tuple(fc.constantFrom(...names), fc.nat(5), fc.nat(999)));
  for (const [name, which, pick] of fc.sample(step, { seed, numRuns: length })) {
    const box = world.machines[which % world.machines.length]!;
    world.log.push(`${box.env.CROFT_MACHINE}: ${name} ${pick}`);
    await move(name, box, pick);
    for (const word of await wordsInSnapshot(box)) world.saved.add(word);
  }
}

async function expectAllSafe(world: World) {
  for (const box of [...world.machines, ...world.machines]) {
    await MODEL_MOVES.sync!(world, box, 0);
    await MODEL_MOVES.pass!(world, box, 0);
  }

  const forgotten = forgottenWords(world);
  const onRemote = wordsIn(await world.machines[0]!.gitIn(world.remote, 'log', '--all', '-p', '-m', '--text'));
  expect(among(onRemote, (word) => world.secret.has(word) || forgotten.has(word))).toEqual([]);
  const givenUp = givenUpWords(world);
  for (const box of [...world.machines, await world.freshClone()]) {
    const present = wordsOnDisk(box);
    expect(among(world.saved, (word) => !present.has(word) && !givenUp.has(word))).toEqual([]);
    expect(among(forgotten, (word) => present.has(word))).toEqual([]);
    expect(among(wordsOnDisk(box, 'shed'), (word) => givenUp.has(word))).toEqual([]);
    if (box.exists('plot') && box.exists('garden/project.yaml')) expect([...wordsOnDisk(box, 'garden')]).toEqual([]);
  }
}

it.each(SEEDS)('loses nothing, leaks nothing and claims nothing false in sequence %i', async (seed) => {
  const world = await openWorld(2 + (seed % 2));
  await play(world, [...Object.keys(MODEL_MOVES), ...COMMON], { seed, length: LENGTH }, (name, box, pick) =>
    MODEL_MOVES[name]!(world, box, pick),
  );
  await expectAllSafe(world);
});

it.each(process.env.MODEL_SEEDS ? SEEDS : [1, 2])(
  'runs and lands each task once beside chats and backups, in sequence %i',
  async (seed) => {
    const world = await openWorld(2 + (seed % 2));
    const [first] = world.machines;
    const settings = { land: 'squash', push: true, hasSetup: false, check: 0 } as const;
    first.write('croft.yaml', 'defaults: { backup: { chats: true } }\nmachines: { here: {} }\n');
    first.write('app/project.yaml', projectYaml(settings));
    first.write('app/.gitignore', '/.chats/\n/.work/\n');
    await first.commit();
    await first.git('push');
    for (const box of world.machines) await box.git('pull');
    const tasks = await openTaskWorld(world.machines, await seedApp(world.machines), settings, world.log);
    const moves = { ...MOVES, ...SHARED_MOVES };
    await moves.queue(tasks, tasks.boxes[0], 1);
    const names = ['queue', 'approve', 'dieInStep', ...Object.keys(SHARED_MOVES), ...COMMON_TO_TASKS, ...BESIDE_TASKS];
    await play(world, names, { seed, length: 30 }, async (name, box, pick) => {
      if (name === 'steps' || name === 'run') return tasks.run(box, pick, name === 'run' ? 80 : 1 + (pick % 6));
      if (name in moves) return moves[name](tasks, box, pick);
      // A stash that holds Croft's uncommitted writes can conflict with what is pulled meanwhile, as any stash can.
      if (name === 'stash') await box.pass();
      return tasks.cutOff.has(box) || MODEL_MOVES[name]!(world, box, pick);
    });
    await finish(tasks);
    expect([...tasks.landed.keys()].toSorted()).toEqual(tasks.tasks);
    await expectAllSafe(world);
  },
  400_000,
);
