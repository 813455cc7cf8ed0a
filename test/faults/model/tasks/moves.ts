/** What people do to tasks and around them, and what befalls their machines. */
import { randomUUID } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KEEPERS } from '../../../../reconciler/doors/keepers.ts';
import { keepHere, pack } from '../../../../reconciler/features/handover/pack.ts';
import { take } from '../../../../reconciler/features/handover/take.ts';
import { fetchSharedWork, requireTask, taskRange } from '../../../../reconciler/features/tasks/index.ts';
import { isOpen } from '../../../../reconciler/features/tasks/record.ts';
import { planOf } from '../../../support/task-model.ts';
import { linesOf } from './invariants.ts';
import { appOf, type Box, fileOf, projectYaml, succeeds, type TaskWorld } from './world.ts';

export const MAX_TASKS = 3;

/** `pick` is a random whole number, for whatever choice the move has to make. */
type Move = (world: TaskWorld, box: Box, pick: number) => unknown;

function choose(world: TaskWorld, box: Box, pick: number, ...statuses: string[]) {
  const tasks = world.tasks.filter((task) => statuses.includes(world.file(box, task)?.status ?? ''));
  return tasks[pick % tasks.length] as string | undefined;
}

const withStatus = (source: string, status: string) => source.replace(/^status: \w+/m, `status: ${status}`);

export function mark(world: TaskWorld, box: Box, task: string, status: string) {
  world.marked.add(`${box.name} ${task}`);
  return world.save(box, fileOf(task), withStatus(box.read(fileOf(task)), status));
}

/** Reads the diff of the head that the file names, as its page shows it. Says whether there is one. */
export async function read(world: TaskWorld, box: Box, task: string) {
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
export async function catchUp(world: TaskWorld, box: Box) {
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
  removable.set(world, await publish(world, box));
}

/** Gives the person's latest commit. */
export async function publish(world: TaskWorld, box: Box) {
  if (world.settings.push) await world.inApp(box, 'push');
  const commit = world.tipIn(join(appOf(box), '.git'));
  world.known.add(commit);
  return commit;
}

function nameTask(world: TaskWorld, after: string[]) {
  const task = `t${world.tasks.push(`t${world.tasks.length + 1}`)}`;
  world.parents.set(task, after);
  return task;
}

export const MOVES = {
  async queue(world, box, pick) {
    if (world.tasks.length === MAX_TASKS) return;
    const after = [[], world.tasks.slice(-1), [], world.tasks.slice(-1), [...world.tasks]][pick % 5];
    const task = nameTask(world, after);
    await world.save(box, fileOf(task), `---\nstatus: queued\nafter: [${after.join()}]\n---\n# Do ${task}\n`);
    for (const each of new Set([box, ...world.boxes])) await world.sync(each);
  },
  /** The first time it asks for a plan of two tasks. Later it approves that. */
  async plan(world, box) {
    if (world.file(box, 'plan')?.status === 'review') return mark(world, box, 'plan', 'approved');
    if (world.tasks.length > MAX_TASKS - 2) return;
    const first = nameTask(world, []);
    const tasks = [first, nameTask(world, [first])].map((name) => ({
      name,
      text: `# Do ${name}`,
      after: world.parents.get(name),
    }));
    await world.save(box, fileOf('plan'), `---\nstatus: queued\nsplit: true\n---\n${planOf(...tasks)}\n`);
    for (const each of new Set([box, ...world.boxes])) await world.sync(each);
  },
  async approveAll(world, box) {
    for (const task of world.tasks)
      if (world.file(box, task)?.status === 'review' && (await read(world, box, task)))
        await mark(world, box, task, 'approved');
  },
  async revert(world, box, pick) {
    const task = choose(world, box, pick, 'done');
    if (task === undefined) return;
    world.unwanted.add(task);
    await mark(world, box, task, 'reverted');
  },
  async revertByHand(world, box, pick) {
    if (world.landed.size === 0 || world.cutOff.has(box)) return;
    const [task, { commit }] = [...world.landed][pick % world.landed.size];
    await catchUp(world, box);
    const conflict = await world.inApp(box, 'revert', '--no-edit', '-m1', commit).then(
      () => false,
      () => true,
    );
    if (conflict) return world.inApp(box, 'reset', '--hard');
    await publish(world, box);
    world.landed.delete(task);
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
    const task = choose(world, box, pick, 'failed', 'dropped', 'review', 'reverted');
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

export async function reconnect(world: TaskWorld, box: Box) {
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
