/** `croft review`: each task that waits is shown, and the person says what becomes of it. */
import { keyOf } from '../../../../schema/names.ts';
import { inReviewOrder, needsYou } from '../../../../schema/task-status.ts';
import { showRange } from '../../../adapters/git/diff.ts';
import type { Croft } from '../../../croft.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { listAllTasks, placeTask, refreshLooks } from '../../../features/peers/index.ts';
import {
  rangeSince,
  readTaskLog,
  requireTask,
  sendRemarks,
  type Task,
  type TaskDetail,
  taskRange,
} from '../../../features/tasks/index.ts';
import { loadTask } from '../../pages/elsewhere.ts';
import { type Ask, askLines } from '../ask.ts';
import { ensureUp } from '../background.ts';
import { DEFAULT_TIMEOUT_SECONDS, impliedKey, openToWrite, requirePerson, type RootOptions } from '../command.ts';
import { forwardTo } from '../machines/forward.ts';
import { paint, plain, print, remark } from '../output.ts';
import { askAnywhere, awaitAll, type Pending, tellingFailure } from './land.ts';
import { printTask } from './show.ts';

const CHOICES = {
  l: 'land',
  a: 'ask for changes',
  d: 'diff',
  n: 'new since last time',
  o: 'output of the check',
  s: 'skip',
  x: 'drop',
  q: 'quit',
};
type Choice = keyof typeof CHOICES;

interface Sitting {
  croft: Croft;
  ask: Ask;
  /** Landings go on while the person reads, and are waited for at the end. */
  pending: Pending[];
}

function choicesFor({ status, head, branch, split, since, check, session_id }: TaskDetail): Choice[] {
  const isOffered: Partial<Record<Choice, unknown>> = {
    l: status !== 'approved' && (head !== null || branch === null || split),
    a: session_id !== null,
    d: branch !== null && !split,
    n: since !== null,
    o: check !== null,
  };
  return (Object.keys(CHOICES) as Choice[]).filter((choice) => isOffered[choice] ?? true);
}

async function choose({ ask }: Sitting, task: TaskDetail): Promise<Choice> {
  const choices = choicesFor(task);
  for (;;) {
    const line = await ask(`\n${choices.map((choice) => `[${choice}] ${CHOICES[choice]}`).join('  ')} >`);
    if (line === undefined) return 'q';
    const typed = line.toLowerCase();
    const choice = choices.find((each) => each === typed || CHOICES[each].split(' ')[0] === typed);
    if (choice) return choice;
  }
}

async function read({ croft }: Sitting, { project, name, address }: Task, choice: 'd' | 'n' | 'o'): Promise<void> {
  const peer = await placeTask(croft, croft.tree.require(keyOf(project)), name);
  const flags = { d: [], n: ['--since'], o: ['--log'] }[choice];
  if (peer) {
    await forwardTo(croft, peer, choice === 'o' ? 'show' : 'diff', flags, [address]);
    return;
  }
  const taskState = await requireTask(croft, tmuxEngine(croft), keyOf(project), name);
  if (choice === 'o') return print(plain(readTaskLog(croft, taskState)));
  const whole = await taskRange(croft, taskState);
  const found = whole && choice === 'n' ? await rangeSince(taskState.task, whole) : whole;
  if (!found || !(await showRange(found.repo, found.range, []))) remark('Nothing has changed.');
}

/** Says whether a message was sent. */
async function askForChanges({ croft, ask }: Sitting, { project, name, address }: Task): Promise<boolean> {
  const text = await ask('What should the agent do?');
  if (!text) return false;
  const peer = await placeTask(croft, croft.tree.require(keyOf(project)), name);
  if (peer) return (await forwardTo(croft, peer, 'send', [], [address, text])) === 0;
  await sendRemarks(croft, tmuxEngine(croft), keyOf(project), name, { remarks: [{ text }] });
  await ensureUp(croft);
  print(`${address} goes back to its agent.`);
  return true;
}

/** Says whether the status was set. An approval names the head that was shown. */
async function decide({ croft, ask, pending }: Sitting, task: Task, status: 'approved' | 'dropped'): Promise<boolean> {
  const { project, name, address, head, verdict } = task;
  const anyway = status === 'approved' && verdict === 'unfinished';
  const question = anyway ? 'It is unfinished. Land it anyway?' : `Drop ${address}? Its work stays on its branch.`;
  if ((anyway || status === 'dropped') && !/^y(es)?$/i.test((await ask(`${question} [y/N]`)) ?? '')) return false;
  const request = status === 'dropped' ? { status } : { status, head: head ?? undefined, anyway };
  pending.push(await askAnywhere(croft, { key: keyOf(project), name }, request, { timeout: DEFAULT_TIMEOUT_SECONDS }));
  print(`${address} is ${status}.`);
  return true;
}

/** Says whether to go on to the next. */
async function reviewOne(sitting: Sitting, task: TaskDetail): Promise<boolean> {
  printTask(task);
  for (;;) {
    const choice = await choose(sitting, task);
    if (choice === 's' || choice === 'q') return choice === 's';
    const isDecided = await tellingFailure(async () => {
      if (choice === 'a') return askForChanges(sitting, task);
      if (choice === 'l' || choice === 'x') return decide(sitting, task, choice === 'l' ? 'approved' : 'dropped');
      await read(sitting, task, choice);
      return false;
    });
    if (isDecided) return true;
  }
}

export async function reviewCommand(slug: string | undefined, options: RootOptions): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'review work');
  await refreshLooks(croft);
  const engine = tmuxEngine(croft);
  const key = slug === undefined ? undefined : await impliedKey(croft, slug);
  const waiting = inReviewOrder((await listAllTasks(croft, engine, key)).filter(needsYou));
  if (waiting.length === 0) return print('No task waits for you.');
  const pending: Pending[] = [];
  await askLines(async (ask) => {
    for (const [at, { project, name }] of waiting.entries()) {
      const task = await loadTask({ croft, engine }, croft.tree.require(keyOf(project)), name);
      if (!needsYou(task)) continue;
      print(paint('dim', `${at === 0 ? '' : '\n'}${at + 1} of ${waiting.length}`));
      if (!(await reviewOne({ croft, ask, pending }, task))) return;
    }
  });
  await awaitAll(pending);
}
