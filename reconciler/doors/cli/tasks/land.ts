/** `land` and `drop`, for tasks or for an agent of the roster, and `revert`. */
import { CroftError, hintOf } from '../../../../schema/error.ts';
import { keyOf, slugOf } from '../../../../schema/names.ts';
import { isReady } from '../../../../schema/task-status.ts';
import { namesOf } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { readSession } from '../../../features/agents/index.ts';
import { describeFailure } from '../../../features/checks/index.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { dropAgentWork, landAgentWork, type FinalLanding } from '../../../features/landing/index.ts';
import { listAllTasks, placeTask, refreshLooks } from '../../../features/peers/index.ts';
import { describeTrashed, type Task } from '../../../features/tasks/index.ts';
import { ensureUp } from '../background.ts';
import { impliedKey, openToWrite, type ReportOptions, requirePerson, untilInterrupted } from '../command.ts';
import { forwardTo } from '../machines/forward.ts';
import { paint, plain, plainLine, print, printJson, remark } from '../output.ts';
import { ask, type Intent, type Outcome, type Readings } from './follow.ts';
import { type NamedTask, namedTask, subjectOf } from './subject.ts';

const DROP_SECONDS = 120;

interface LandOptions extends ReportOptions, Omit<Intent, 'status'> {
  timeout: number;
  ready?: boolean;
  here?: boolean;
}

function report({ task, lines, error }: Outcome, { json }: ReportOptions): void {
  if (json) printJson({ task });
  if (error) throw error;
  if (!json) print(lines.join('\n'));
}

/** One task that fails must not keep the others from landing. Undefined after a failure, which has been told. */
export async function tellingFailure<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CroftError)) throw error;
    remark(
      [`${paint('red', 'error:')} ${plain(error.message)}`, plain(hintOf(error) ?? '')].filter(Boolean).join('\n  '),
    );
    process.exitCode = 1;
    return undefined;
  }
}

/** Waits for an outcome, and prints it under the task's name. */
export type Pending = (readings: Readings) => Promise<void>;

export async function awaitAll(pending: Pending[]): Promise<void> {
  const readings: Readings = new Map();
  for (const each of pending) await tellingFailure(() => each(readings));
}

/** A task of another machine is landed or dropped there. */
export async function askAnywhere(
  croft: Croft,
  subject: NamedTask,
  request: Intent,
  { timeout, here, json }: Pick<LandOptions, 'timeout' | 'here' | 'json'>,
  before?: Readings,
): Promise<Pending> {
  const { key, name } = subject;
  const peer = here ? undefined : await placeTask(croft, croft.tree.require(key), name);
  if (peer) {
    const { status, head, anyway } = request;
    const flags = [...(head ? [`--head=${head}`] : []), ...(anyway ? ['--anyway'] : [])];
    return async () => {
      remark(paint('dim', `${slugOf(key)}/${name}, on ${peer.name}:`));
      const command = status === 'approved' ? 'land' : 'drop';
      if (await forwardTo(croft, peer, command, flags, [`${slugOf(key)}/tasks/${name}`], { isQuiet: json }))
        process.exitCode = 1;
    };
  }
  const outcomeAfter = await ask(croft, subject, request, before);
  return async (readings) => {
    const { task, lines, error } = await outcomeAfter(timeout, readings);
    if (error) throw error;
    if (!json) print(`${task.address}: ${lines.join(' ')}`);
  };
}

type Chosen = NamedTask & Pick<Intent, 'head'>;

/** Each goes with the head that its verdict belongs to. */
async function chooseReady(croft: Croft, slugs: string[]): Promise<Chosen[]> {
  if (slugs.length > 1) throw new CroftError('invalid', '--ready takes one project, or none for all');
  const key = slugs[0] === undefined ? undefined : await impliedKey(croft, slugs[0]);
  const ready = (await listAllTasks(croft, tmuxEngine(croft), key)).filter(isReady);
  return ready.map(({ project, name, head }) => ({ key: keyOf(project), name, head: head ?? undefined }));
}

async function chooseNamed(croft: Croft, addresses: string[]): Promise<Chosen[]> {
  const chosen = new Map<string, Chosen>();
  for (const address of addresses) {
    const { task } = await namedTask(croft, address);
    chosen.set(task.id, { key: task.project.key, name: task.name });
  }
  return [...chosen.values()];
}

async function landSeveral(croft: Croft, words: string[], options: LandOptions): Promise<void> {
  const { ready, anyway, head, message, json } = options;
  if (head !== undefined || message !== undefined)
    throw new CroftError('invalid', '--head and -m are for one task', 'Land that one by itself.');
  await refreshLooks(croft);
  const chosen = await (ready ? chooseReady(croft, words) : chooseNamed(croft, words));
  const pending: Pending[] = [];
  const before: Readings = new Map();
  for (const each of chosen) {
    const request: Intent = { status: 'approved', head: each.head, anyway };
    await tellingFailure(async () => pending.push(await askAnywhere(croft, each, request, options, before)));
  }
  await awaitAll(pending);
  if (!json) return chosen.length === 0 ? print('No task is ready. "croft tasks" says how each stands.') : undefined;
  const isChosen = (task: Task): boolean =>
    chosen.some(({ key, name }) => slugOf(key) === task.project && name === task.name);
  printJson({ tasks: (await listAllTasks(croft, tmuxEngine(croft))).filter(isChosen) });
}

function describeLanding(landing: FinalLanding): string {
  const { name } = landing.base;
  if (landing.outcome === 'conflict')
    throw new CroftError(
      'conflict',
      `It conflicts with ${name} in ${namesOf(landing.files)}`,
      `Nothing has landed. Ask the agent to merge ${name}.`,
    );
  if (landing.outcome === 'failed')
    throw new CroftError(
      'conflict',
      `Together with ${name}, ${describeFailure(landing.result)}. Nothing has landed`,
      landing.result.output,
    );
  if (landing.outcome === 'proposed') return `Proposed: ${landing.url}`;
  return landing.commit === undefined
    ? `${name} holds its work already.`
    : `Landed on ${name} as ${landing.commit.slice(0, 7)}.`;
}

export async function landCommand(words: string[], options: LandOptions): Promise<void> {
  const { head, message, anyway, ready, timeout } = options;
  const [address] = words;
  if (address === undefined && !ready)
    throw new CroftError('invalid', 'No task was named', 'Name one or more, or give --ready.');
  const croft = await openToWrite(options);
  requirePerson(croft, 'land work');
  if (address === undefined || ready || words.length > 1) return landSeveral(croft, words, options);
  const subject = await subjectOf(croft, address);
  if ('key' in subject) {
    const outcomeAfter = await ask(croft, subject, { status: 'approved', head, message, anyway });
    return report(await outcomeAfter(timeout), options);
  }
  if (head !== undefined) throw new CroftError('invalid', '--head is for a task, and this is an agent of the roster');
  const landing = await untilInterrupted(croft, (croft) =>
    landAgentWork(croft, subject.agent, message?.trim() || undefined),
  );
  if (options.json)
    printJson(landing.outcome === 'failed' ? { ...landing, ...landing.result, result: undefined } : landing);
  const sentence = describeLanding(landing);
  if (!options.json) print(plainLine(sentence));
}

export async function dropCommand(address: string, options: ReportOptions): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'drop work');
  const subject = await subjectOf(croft, address);
  if ('key' in subject) {
    const outcomeAfter = await ask(croft, subject, { status: 'dropped' });
    return report(await outcomeAfter(DROP_SECONDS), options);
  }
  if ((await readSession(croft, subject.agent.id))?.pid) await ensureUp(croft);
  const { branch, trashed } = await dropAgentWork(croft, subject.agent);
  if (trashed) remark(plainLine(describeTrashed(trashed)));
  if (options.json) printJson({ branch: branch ?? null });
  else
    print(
      `Its worktree is removed. ${branch === undefined ? 'It had no work that the base lacks.' : `Its work stays on ${branch}.`}`,
    );
}

export async function revertCommand(address: string, options: ReportOptions & { timeout: number }): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'revert work');
  const { project, name } = (await namedTask(croft, address)).task;
  const outcomeAfter = await ask(croft, { key: project.key, name }, { status: 'reverted' });
  report(await outcomeAfter(options.timeout), options);
}
