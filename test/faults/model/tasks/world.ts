/** Machines with a project `app`, on which Croft takes one step at a time. All is Croft's own but the engine. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { syncAndErase } from '../../../../reconciler/doors/actions.ts';
import { trust } from '../../../../reconciler/features/agents/index.ts';
import { planTasks, observeTaskStates } from '../../../../reconciler/features/tasks/controller.ts';
import { readTaskRecord, unclaimedFile } from '../../../../reconciler/features/tasks/record.ts';
import { CroftError } from '../../../../schema/error.ts';
import { parseTask } from '../../../../schema/task.ts';
import { fakeEngine, type FakeEngine } from '../../../support/fake-engine.ts';
import type { Machine } from '../../../support/machine.ts';
import { playAgent } from './agent.ts';
import { auditLandings, auditReviews } from './invariants.ts';

export interface Settings {
  land: 'squash' | 'merge';
  push: boolean;
  hasSetup: boolean;
  rehearse: boolean;
  /** The check fails on a file named `bad-<check>`, and where `left` and `right` are both there. With 0 there is none. */
  check: number;
}

/** All that `setup`, the check and .worktreeinclude put in a worktree holds the word "junk". */
const SETUP = 'echo junk >> deps.lock; echo junk > generated.txt; mkdir -p deps; echo junk > deps/lib';
const checkOf = (version: number) =>
  `echo junk > check.log; echo junk >> deps.lock; if test -f "$HOME/meanwhile"; then . "$HOME/meanwhile"; fi; test ! -e bad-${version} && ! test -e left -a -e right`;

export function projectYaml({ land, push, hasSetup, rehearse, check }: Settings) {
  const tasks = {
    land,
    push,
    rehearse,
    maxParallel: 2,
    maxAttempts: 2,
    check: check === 0 ? undefined : checkOf(check),
  };
  return `path: ~/app\nsandbox: { covers: none }\ntasks: ${JSON.stringify(tasks)}\n${hasSetup ? `worktree: { setup: '${SETUP}' }\n` : ''}`;
}

export const appOf = (box: Machine) => join(box.home, 'app');

/** Makes the project's repository, with a clone for each machine. Gives the path of its remote. */
export async function seedApp(boxes: Machine[]) {
  const [first] = boxes;
  const origin = join(first.dir, 'origin.git');
  const files = {
    '.gitignore': '.env\ndeps/\nreports/\n',
    '.worktreeinclude': '.env\n',
    'shared.txt': 'first\n',
    'deps.lock': 'v1\n',
  };
  await first.gitIn(await first.repo('seed', files), 'clone', '--template=', '--bare', '.', origin);
  for (const box of boxes) {
    box.write(join(box.home, '.gitconfig'), '[maintenance]\nauto = false\n[receive]\nautogc = false\n');
    await box.gitIn(box.home, 'clone', '--template=', origin, 'app');
    box.write(join(appOf(box), '.env'), 'junk\n');
  }
  return origin;
}

export type Box = Machine & { name: string; engine: FakeEngine };

export const fileOf = (task: string) => `app/tasks/${task}.md`;

/** A refusal in Croft's own words is no fault. */
export const succeeds = (attempt: Promise<unknown>) =>
  attempt.then(
    () => true,
    (error: unknown) => {
      if (error instanceof CroftError) return false;
      throw error;
    },
  );

export async function openTaskWorld(machines: Machine[], origin: string, settings: Settings, log: string[]) {
  let words = 0;
  let skipped = 0;
  const tipIn = (gitDir: string) => {
    try {
      return readFileSync(join(gitDir, 'refs/heads/main'), 'utf8').trim();
    } catch {
      return /^(\w+) refs\/heads\/main$/m.exec(readFileSync(join(gitDir, 'packed-refs'), 'utf8'))![1];
    }
  };
  const boxes: Box[] = machines.map((machine) => {
    const engine = fakeEngine(machine.open, { isManual: true, act: (turn) => playAgent(world, machine, turn) });
    return Object.assign(machine, { name: machine.env.CROFT_MACHINE, engine });
  });

  const world = {
    boxes,
    origin,
    settings,
    log,
    isShared: boxes.length > 1,
    tasks: [] as string[],
    /** What the agent is to do in its coming turns. With none left it behaves. */
    habits: [] as number[],
    /** By task, those that it is after. */
    parents: new Map<string, string[]>(),
    /** Every start of a task from its text. */
    starts: [] as string[],
    /** By task, the commit that it has landed as and the lines of that, until it is reverted. */
    landed: new Map<string, { commit: string; lines: string[] }>(),
    /** The tasks whose revert a person has asked for. */
    unwanted: new Set<string>(),
    /** Everything that is written is one word of this form, so that it can be looked for anywhere. */
    word: () => `work${++words}x`,
    /** Words that an agent or a person has written in a worktree, and not taken back. */
    work: new Map<string, { task: string; isIgnored?: boolean; isByPerson?: boolean }>(),
    /** By task, the lines of the diff that the person was shown for each head that they have approved. */
    approvals: new Map<string, string[][]>(),
    /** Commits of the base that a person made or that have been audited, and those that a person has removed. */
    known: new Set([tipIn(origin)]),
    removed: new Set<string>(),
    reviewed: new Set<string>(),
    /** Tasks whose work need not land: they were dropped, or taken from a machine by force. */
    excused: new Set<string>(),
    cutOff: new Set<Box>(),
    /** Each machine and task for which a person has set a status. */
    marked: new Set<string>(),
    /** What the histories have reached, so that a test can tell that they reach it. */
    reached: new Set<string>(),

    tipIn,
    inApp: (box: Box, ...args: string[]) => box.gitIn(appOf(box), ...args),
    file: (box: Box, task: string) => (box.exists(fileOf(task)) ? parseTask(task, box.read(fileOf(task))) : undefined),
    record: (box: Box, task: string) => readTaskRecord(box.open(), 'app', task),
    /** Each look is a minute after the last, so that no retry is still being waited for. */
    open(box: Box) {
      const ahead = (skipped += 60_000);
      return box.open(() => Date.now() + ahead);
    },

    /** Taken by a Croft that has just started. A step that only waits again is passed over. Says whether there was one. */
    async step(box: Box, pick: number, waiting = new Set<string>(), key = 'app') {
      const croft = world.open(box);
      const survey = await observeTaskStates(croft, box.engine, croft.tree.require(key));
      const leisure = { from: 0, isWanted: () => true };
      const steps = survey ? planTasks(box.engine, survey, leisure, croft.now()).steps : [];
      const free = steps.filter(({ description }) => !waiting.has(description));
      const chosen = free[pick % free.length];
      if (!chosen) return false;
      log.push(`  ${box.name}: ${chosen.description}`);
      const ran = Promise.resolve(chosen.run(croft));
      const isDone = await (world.cutOff.has(box) ? succeeds(ran) : ran.then(() => true));
      const tasks = chosen.also ?? [chosen.subject!];
      const waits = tasks.flatMap(
        (task) => world.record(box, task)?.wait ?? unclaimedFile(croft, key, task).read() ?? [],
      );
      for (const { reason } of waits) log.push(`    waits: ${reason}`);
      if (waits.length > 0 || !isDone || chosen.kind === 'claim') waiting.add(chosen.description);
      await auditLandings(world, box);
      for (const task of tasks) await auditReviews(world, box, task);
      return true;
    },

    /** Steps and turns, until there is nothing more to do or `most` have been taken. */
    async run(box: Box, pick: number, most = 80, key = 'app') {
      const waiting = new Set<string>();
      for (let taken = 0; taken < most; taken++)
        if (!(await world.step(box, pick + taken, waiting, key)) && !(await box.engine.work())) return;
    },

    async sync(box: Box) {
      if (!world.isShared) return;
      const synced = syncAndErase(box.open(), {}).catch(async (error: unknown) => {
        // A person who has set two statuses on two machines is asked to choose, and takes the remote's.
        const [, task] = /conflict with origin\/main in app\/tasks\/(\w+)\.md/.exec(String(error)) ?? [];
        if (!boxes.every((each) => world.marked.has(`${each.name} ${task}`))) throw error;
        await box.git('merge', '--strategy-option=theirs', 'origin/main');
        await syncAndErase(box.open(), {});
      });
      await (world.cutOff.has(box) ? succeeds(synced) : synced);
    },

    /** Where there are several machines, a person commits what they have changed. */
    async save(box: Box, file: string, text: string) {
      box.write(file, text);
      if (!world.isShared) return;
      await box.git('add', file);
      await box.git('commit', '--allow-empty', '-m', 'Edit by hand');
    },
  };
  for (const box of boxes) await trust(box.open(), [box.open().tree.require('app')]);
  return world;
}

export type TaskWorld = Awaited<ReturnType<typeof openTaskWorld>>;
