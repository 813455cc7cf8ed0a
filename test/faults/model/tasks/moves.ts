/** What people do to tasks and around them, and what befalls their machines. */
import { randomUUID } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { KEEPERS } from '../../../../reconciler/doors/keepers.ts';
import { keepHere, pack } from '../../../../reconciler/features/handover/pack.ts';
import { take } from '../../../../reconciler/features/handover/take.ts';
import { fetchSharedWork, requireTask, taskRange } from '../../../../reconciler/features/tasks/index.ts';
import { isOpen } from '../../../../reconciler/features/tasks/record.ts';
import { auditWork, linesOf } from './invariants.ts';
import { appOf, type Box, fileOf, projectYaml, succeeds, type TaskWorld } from './world.ts';

const MAX_TASKS = 3;

/** `pick` is a random whole number, for whatever choice the move has to make. */
type Move = (world: TaskWorld, box: Box, pick: number) => unknown;

function choose(world: TaskWorld, box: Box, pick: number, ...statuses: string[]) {
  const tasks = world.tasks.filter((task) => statuses.includes(world.file(box, task)?.status ?? ''));
  return tasks[pick % tasks.length] as string | undefined;
}

const withStatus = (source: string, status: string) => source.replace(/^status: \w+/m, `status: ${status}`);

function mark(world: TaskWorld, box: Box, task: string, status: string) {
  world.marked.add(`${box.name} ${task}`);
  return world.save(box, fileOf(task), withStatus(box.read(fileOf(task)), status));
}

/** Reads the diff of the head that the file names, as its page shows it. Says whether there is one. */
async function read(world: TaskWorld, box: Box, task: string) {
  const croft = world.open(box);
  await succeeds(fetchSharedWork(croft, croft.tree.require('app'), task));
  const { range } = (await taskRange(croft, await requireTask(croft, box.engine, 'app', task))) ?? {};
  const { head } = world.file(box, task)!;
  if (head === undefined || range?.to !== head) return false;
  const shown = linesOf(await world.inApp(box, 'diff', '--no-renames', '--unified=0', range.from!, head));
  world.approvals.set(task, [...(world.approvals.get(task) ?? []), shown]);
  return true;
}

/** A task on this machine whose worktree is there. */
function withWorktree(world: TaskWorld, box: Box, pick: number) {
  const tasks = world.tasks.filter((task) => box.exists(`app/.work/task-${task}/.git`));
  return tasks[pick % tasks.length] as string | undefined;
}

/** As a person does before they commit to the base or rewrite it. */
async function catchUp(world: TaskWorld, box: Box) {
  await world.inApp(box, 'checkout', '.');
  if (world.settings.push) await world.inApp(box, 'pull', '--rebase');
}

/** By task, a copy of its file that an editor has open. */
const buffers = new WeakMap<TaskWorld, Map<string, string>>();
/** The commits that a person has made, while nothing is on top of them. */
const removable = new WeakMap<TaskWorld, string>();

async function commitToBase(world: TaskWorld, box: Box, pick: number) {
  if (world.cutOff.has(box)) return;
  await catchUp(world, box);
  const word = world.word();
  const file = join(appOf(box), pick % 2 === 0 ? 'shared.txt' : word);
  box.write(file, `${pick % 2 === 0 ? box.read(file) : ''}${word}\n`);
  await world.inApp(box, 'add', file);
  await world.inApp(box, 'commit', '-m', 'Commit by the person');
  if (world.settings.push) await world.inApp(box, 'push');
  const commit = world.tipIn(join(appOf(box), '.git'));
  world.known.add(commit);
  removable.set(world, commit);
}

export const MOVES = {
  async queue(world, box, pick) {
    if (world.tasks.length === MAX_TASKS) return;
    const after = pick % 5 === 4 && world.tasks.length > 0 ? `after: ${world.tasks.at(-1)}\n` : '';
    const task = `t${world.tasks.push(`t${world.tasks.length + 1}`)}`;
    await world.save(box, fileOf(task), `---\nstatus: queued\n${after}---\n# Do ${task}\n`);
    for (const each of new Set([box, ...world.boxes])) await world.sync(each);
  },
  async approve(world, box, pick) {
    const task = choose(world, box, pick, 'review', 'failed');
    if (task !== undefined && (await read(world, box, task))) await mark(world, box, task, 'approved');
  },
  /** The first time it opens the file in an editor. The second time it saves that copy, approved. */
  async approveLate(world, box, pick) {
    const open = buffers.get(world) ?? new Map<string, string>();
    buffers.set(world, open);
    const task = choose(world, box, pick, 'running', 'review', 'failed');
    if (task === undefined || world.isShared) return;
    if (open.has(task)) box.write(fileOf(task), withStatus(open.get(task)!, 'approved'));
    if (open.delete(task)) return;
    await read(world, box, task);
    open.set(task, box.read(fileOf(task)));
  },
  async withdraw(world, box, pick) {
    const task = choose(world, box, pick, 'approved');
    if (task !== undefined) await mark(world, box, task, 'review');
  },
  async drop(world, box, pick) {
    const task = choose(world, box, pick, 'running', 'review', 'failed', 'approved');
    if (task === undefined) return;
    world.excused.add(task);
    await mark(world, box, task, 'dropped');
  },
  async queueAgain(world, box, pick) {
    const task = choose(world, box, pick, 'failed', 'dropped', 'review');
    if (task !== undefined && world.record(box, task)) await mark(world, box, task, 'queued');
  },
  message(world, box, pick) {
    const task = choose(world, box, pick, 'running', 'review', 'failed', 'approved');
    // A message goes to the machine that has the task.
    if (task === undefined || world.record(box, task)?.moving) return;
    if (box.engine.has(`app-task_${task}`)) void box.engine.send(`app-task_${task}`, 'Do some more.');
  },
  async editWorktree(world, box, pick) {
    const task = withWorktree(world, box, pick);
    if (task === undefined) return;
    const word = world.word();
    box.write(`app/.work/task-${task}/${word}`, `${word}\n`);
    world.work.set(word, { task, isByPerson: true });
    if (pick % 3 > 0) return;
    await box.gitIn(`app/.work/task-${task}`, 'add', word);
    await box.gitIn(`app/.work/task-${task}`, 'commit', '-m', 'Commit in the worktree');
  },
  /** The next check on this machine edits a worktree, or changes the check, as a person might while it runs. */
  meanwhile(world, box, pick) {
    const script = join(box.home, 'meanwhile');
    if (box.exists(script)) return;
    const word = world.word();
    const edit = `for dir in ../task-*; do echo ${word} > "$dir/${word}-\${dir#../}" && echo ${word} >> "$HOME/edits"; done`;
    const yaml = box.path('app/project.yaml');
    const change = `sed 's/bad-1/bad-2/' '${yaml}' > "$HOME/next" && cat "$HOME/next" > '${yaml}'`;
    box.write(script, `rm "$HOME/meanwhile"; ${pick % 2 === 0 || world.isShared ? edit : change}\n`);
  },
  commitToBase,
  /** Removes the person's latest commit, here or from another clone. */
  async rewriteBase(world, box, pick) {
    const commit = removable.get(world);
    const { push } = world.settings;
    if (world.cutOff.has(box) || commit !== world.tipIn(push ? world.origin : join(appOf(box), '.git'))) return;
    if (push && pick % 2 === 1) await box.gitIn(world.origin, 'update-ref', 'refs/heads/main', 'main~');
    else {
      await catchUp(world, box);
      await world.inApp(box, 'reset', '--hard', 'HEAD~');
      if (push) await world.inApp(box, 'push', '--force');
    }
    world.removed.add(commit);
    world.reached.add('rewritten');
  },
  dirtyCheckout: (_world, box) => box.write(join(appOf(box), 'shared.txt'), 'unsaved\n'),
  cleanCheckout: (world, box) => world.inApp(box, 'checkout', '.'),
  async changeSettings(world, box, pick) {
    const { settings } = world;
    if (pick % 4 === 0) settings.land = settings.land === 'merge' ? 'squash' : 'merge';
    else if (pick % 4 === 1) settings.hasSetup = !settings.hasSetup;
    else settings.check = settings.check === 1 ? 2 : 1;
    // On one machine alone, since two people's edits to one line conflict.
    await world.save(world.boxes[0], 'app/project.yaml', projectYaml(settings));
  },
  /** What the step has pushed or written stays, and what it would have noted of that is lost. */
  async dieInStep(world, box, pick) {
    const notes = ['.git/croft/tasks', '.git/refs/remotes'].filter(box.exists);
    const kept = notes.map((path) => [box.path(path), join(box.dir, randomUUID())]);
    for (const [path, copy] of kept) cpSync(path, copy, { recursive: true });
    await world.step(box, pick);
    for (const [path, copy] of kept) {
      rmSync(path, { recursive: true, force: true });
      cpSync(copy, path, { recursive: true });
    }
  },
  wait() {},
} satisfies Record<string, Move>;

const otherThan = (world: TaskWorld, box: Box, pick: number) =>
  world.boxes.filter((each) => each !== box)[pick % (world.boxes.length - 1)];

function underWay(world: TaskWorld, box: Box) {
  return world.tasks.find((task) => {
    const record = world.record(box, task);
    return record && isOpen(record) && !['landing', 'failed'].includes(record.phase.kind);
  });
}

/** The reconciler that runs beside a move clears away an earlier stay. */
async function readyToTake(world: TaskWorld, box: Box) {
  await world.sync(box);
  await world.run(box, 0);
}

async function reconnect(world: TaskWorld, box: Box) {
  if (world.cutOff.delete(box)) await box.git('config', '--global', '--remove-section', 'url./nowhere/');
}

export const SHARED_MOVES = {
  sync: (world, box) => world.sync(box),
  async cutOff(world, box) {
    if (world.cutOff.has(box)) return reconnect(world, box);
    world.cutOff.add(box);
    await box.git('config', '--global', 'url./nowhere/.insteadOf', `${world.boxes[0].dir}/`);
  },
  /** One in four is cut short after its first half, and is left so until the end. */
  async move(world, box, pick) {
    const to = otherThan(world, box, pick);
    const archive = join(box.dir, 'parcel.tgz');
    if (underWay(world, box) === undefined) return;
    await readyToTake(world, to);
    while (await box.engine.work());
    const cargo = { key: 'app', task: underWay(world, box) };
    const isPacked = await succeeds(pack(world.open(box), box.engine, KEEPERS, cargo, to.name, archive));
    if (pick % 4 === 0) return;
    if (!isPacked || !(await succeeds(take(world.open(to), to.engine, KEEPERS, cargo, { archive }))))
      await succeeds(keepHere(world.open(box), box.engine, cargo));
  },
  /** From a machine that only sleeps. */
  async seize(world, box, pick) {
    const from = otherThan(world, box, pick);
    const task = underWay(world, from);
    if (task === undefined) return;
    await readyToTake(world, box);
    if ((world.file(box, task)?.machine ?? box.name) === box.name) return;
    world.excused.add(task);
    await succeeds(take(world.open(box), box.engine, KEEPERS, { key: 'app', task }, { gone: from.name }));
  },
} satisfies Record<string, Move>;

/** The agents behave from here on, and the person clears every obstacle. All must then come to an end. */
export async function finish(world: TaskWorld) {
  const { boxes, tasks } = world;
  world.habits.length = 0;
  for (const box of boxes) {
    await reconnect(world, box);
    rmSync(join(box.home, 'meanwhile'), { force: true });
    for (const task of tasks)
      if (world.record(box, task)?.moving) await keepHere(world.open(box), box.engine, { key: 'app', task });
  }
  const isOver = (box: Box, task: string) => ['done', 'dropped'].includes(world.file(box, task)?.status ?? '');
  const areOver = () => boxes.every((box) => tasks.every((task) => isOver(box, task)));
  for (let round = 0; round < 6 * MAX_TASKS && (round === 0 || !areOver()); round++)
    for (const box of boxes) {
      await world.sync(box);
      await world.run(box, round);
      for (const task of tasks) {
        const { status, after = [], machine } = world.file(box, task) ?? {};
        if (world.record(box, task)?.wait) await catchUp(world, box);
        if (status === 'review' && machine === box.name && (await read(world, box, task)))
          await mark(world, box, task, 'approved');
        if (status === 'failed' && machine === box.name) await mark(world, box, task, 'queued');
        if (status === 'queued' && world.file(box, after[0])?.status === 'dropped')
          await mark(world, box, task, 'dropped');
      }
      await world.run(box, round);
      await world.sync(box);
    }
  for (const box of boxes) await world.run(box, 0);
  const files = () => boxes.flatMap((box) => tasks.map((task) => box.read(fileOf(task)))).join('\n');
  expect(areOver(), files()).toBe(true);

  const twice = (names: string[]) => names.filter((name, at) => names.indexOf(name) !== at && !world.excused.has(name));
  expect(twice(world.starts), 'a task has started twice').toEqual([]);
  expect(twice(world.landings), 'a task has landed twice').toEqual([]);
  for (const box of boxes.filter((each) => each.exists(join(each.home, 'edits'))))
    for (const word of box.read(join(box.home, 'edits')).trim().split('\n'))
      world.work.set(word, { task: '', isByPerson: true });
  await auditWork(world);
}
