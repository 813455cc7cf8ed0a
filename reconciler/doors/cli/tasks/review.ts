/** `diff`, `land` and `drop`, for a task or for an agent of the roster. */
import { CroftError } from '../../../../schema/error.ts';
import { keyOf, slugOf, taskOfAgent } from '../../../../schema/names.ts';
import { APPROVED, lineOfEntry, taskNameOf } from '../../../../schema/task.ts';
import { namesOf } from '../../../../schema/words.ts';
import { showRange } from '../../../adapters/git/diff.ts';
import { poll } from '../../../adapters/state/process.ts';
import type { Croft } from '../../../croft.ts';
import { type NamedAgent, readSession } from '../../../features/agents/index.ts';
import { describeFailure } from '../../../features/checks/index.ts';
import { claudeEngine } from '../../../features/engines/index.ts';
import { dropAgentWork, landAgentWork, type Landing, requireIsolated } from '../../../features/landing/index.ts';
import {
  choresOf,
  describeTask,
  describeTrashed,
  messageOfTask,
  readTaskFolder,
  requireTask,
  setTaskStatus,
  submissionOf,
  type Task,
  taskRange,
  type TaskStanding,
} from '../../../features/tasks/index.ts';
import { openWorktree, worktreeRange } from '../../../features/worktrees/index.ts';
import { namedAgent } from '../agents/follow.ts';
import { ensureUp } from '../background.ts';
import {
  impliedKey,
  openToWrite,
  openWithState,
  type ReportOptions,
  requirePerson,
  type RootOptions,
  untilInterrupted,
} from '../command.ts';
import { plainLine, print, printJson, remark } from '../output.ts';

const DROP_SECONDS = 120;
/** How often the clearing away of a finished task may fail before a command stops waiting for it. */
const TIDY_TRIES = 4;

type Subject = { agent: NamedAgent } | { key: string; name: string };

/** Unlike other commands, these reach a task that has no agent just now. */
async function subjectOf(croft: Croft, address: string): Promise<Subject> {
  const [, slug, prefix, name] = /^([^/]+)\/(tasks\/)?(.+)$/.exec(address) ?? [];
  if (slug !== undefined && name !== undefined) {
    const key = await impliedKey(croft, slug);
    if (prefix !== undefined || !Object.hasOwn(croft.tree.require(key).agents, name.toLowerCase()))
      return { key, name };
  }
  const near = name === undefined && !croft.tree.read(keyOf(address)) ? await impliedKey(croft, undefined) : undefined;
  if (near !== undefined && readTaskFolder(croft.tree.require(near)).paths.has(taskNameOf(address)))
    return subjectOf(croft, `${slugOf(near)}/${address}`);
  const agent = await namedAgent(croft, address);
  const task = taskOfAgent(agent.name);
  return task === undefined ? { agent } : { key: agent.project.key, name: task };
}

const wayOut = ({ machine }: Croft, task: Task): string =>
  `If ${task.machine} is gone for good, "croft move ${task.address} ${machine} --force" goes on from what it had pushed, and asks for a new review.`;

export async function diffCommand(address: string, options: RootOptions & { stat?: boolean }): Promise<void> {
  const croft = await openWithState(options);
  const subject = await subjectOf(croft, address);
  const standing =
    'key' in subject ? await requireTask(croft, claudeEngine(croft), subject.key, subject.name) : undefined;
  const assignment = 'agent' in subject ? requireIsolated(subject.agent) : undefined;
  const found = standing
    ? await taskRange(croft, standing, { isLive: true })
    : assignment && (await openWorktree(croft, assignment)) && (await worktreeRange(croft, assignment));
  if (!found) throw new CroftError('not_found', `${address} has no branch on this machine`);
  const hasChanges = await showRange(found.repo, found.range, options.stat ? ['--stat'] : []);
  const { leftOut = [] } = standing?.task.record ? submissionOf(standing.task.record.phase) : {};
  if (leftOut.length > 0) remark(plainLine(`Ignored by git, and so left out: ${namesOf(leftOut)}.`));
  if (!hasChanges) return remark(`${address} has no changes.`);
  const message = standing && !options.stat ? messageOfTask(standing.task) : undefined;
  if (!standing || message === undefined) return;
  const lines = message.split('\n').map((line) => `    ${plainLine(line)}`.trimEnd());
  remark(
    `\nIts head is ${describeTask(standing).head?.slice(0, 7)}. It would land with this message:\n\n${lines.join('\n')}`,
  );
}

/** Waits until the task has come to rest, and says each new reason why it has not. */
async function follow(
  croft: Croft,
  key: string,
  name: string,
  seconds: number,
  isOver: (standing: TaskStanding) => boolean,
): Promise<TaskStanding> {
  await ensureUp(croft);
  let said: string | undefined;
  const ended = await poll(
    async () => {
      const standing = await requireTask(croft, claudeEngine(croft), key, name);
      const {
        task: { wish, record },
        reason,
        action,
      } = standing;
      if (wish === undefined && !record?.unwritten && isOver(standing)) return standing;
      const isHeld = record?.wait !== undefined || (action === undefined && standing.status === 'approved');
      const lead =
        record?.phase.kind === 'done' && record.phase.landed && record.phase.chores.includes('clear')
          ? 'It has landed. Tidying up'
          : 'It';
      if (isHeld && reason !== undefined && reason !== said) remark(plainLine(`${lead} waits: ${(said = reason)}`));
      return undefined;
    },
    seconds * 1000 || Infinity,
  );
  if (ended) return ended;
  throw new CroftError(
    'unavailable',
    `${slugOf(key)}/${name} is still under way after ${seconds} s`,
    `Croft goes on with it: see "croft tasks ${slugOf(key)}".`,
  );
}

/** The entries that were added while the command waited. */
function newsOf({ task: { record } }: TaskStanding, known: number): string[] {
  return record?.entries.slice(known).map((entry) => plainLine(lineOfEntry(entry))) ?? [];
}

async function setAndFollow(
  croft: Croft,
  { key, name }: { key: string; name: string },
  request: { status: 'approved' | 'dropped'; head?: string; message?: string },
  seconds: number,
  { json }: ReportOptions,
): Promise<void> {
  const { status } = request;
  const engine = claudeEngine(croft);
  const known = (await requireTask(croft, engine, key, name)).task.record?.entries.length ?? 0;
  await setTaskStatus(croft, engine, key, name, request);
  const standing = await follow(croft, key, name, seconds, ({ task: { record }, status: now }) => {
    // Without a record it is another machine's to land.
    if (!record) return true;
    if (now === 'approved') return record.phase.kind === 'proposed';
    const chores = choresOf(record.phase);
    return chores.length === 0 || (record.wait?.tries ?? 0) >= (chores.includes('clear') ? TIDY_TRIES : 1);
  });
  const task = describeTask(standing);
  const news = newsOf(standing, known).filter((line) => line !== APPROVED);
  const isReached =
    status === 'dropped'
      ? task.status === status
      : task.status === 'approved' || (task.status === 'done' && task.reason === null);
  if (json) printJson({ task });
  if (!isReached && task.status === 'done')
    throw new CroftError('conflict', `${task.address} is done`, task.reason ?? undefined);
  if (!isReached) {
    const [first = 'Nothing has changed.', ...rest] = news;
    const quoted = standing.task.record?.entries.slice(known).flatMap((entry) => entry.match(/^ *>.*/gm) ?? []) ?? [];
    const lines = [...rest, ...quoted.map((line) => line.trim()), `Its status is ${task.status}.`];
    throw new CroftError('conflict', `${task.address}: ${first}`, lines.join('\n  '));
  }
  if (standing.task.record || task.machine === null) {
    if (!json) print(news.join('\n') || `${task.address} is ${task.status}.`);
    return;
  }
  const [noted, next] = [
    `${task.address} is ${task.status} in its file`,
    `${task.machine} acts on that at its next sync.`,
  ];
  if (task.status === 'approved')
    throw new CroftError('unavailable', `${noted}, and has not landed yet`, `${next} ${wayOut(croft, task)}`);
  if (!json) print(`${noted}. ${next}`);
}

function describeLanding(landing: Landing): string {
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

export async function landCommand(
  address: string,
  options: ReportOptions & { timeout: number; head?: string; message?: string },
): Promise<void> {
  const { head, message, timeout } = options;
  const croft = await openToWrite(options);
  requirePerson(croft, 'land work');
  const subject = await subjectOf(croft, address);
  if ('key' in subject) return setAndFollow(croft, subject, { status: 'approved', head, message }, timeout, options);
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
  if ('key' in subject) return setAndFollow(croft, subject, { status: 'dropped' }, DROP_SECONDS, options);
  if ((await readSession(croft, subject.agent.id))?.pid) await ensureUp(croft);
  const { branch, trashed } = await dropAgentWork(croft, subject.agent);
  if (trashed) remark(plainLine(describeTrashed(trashed)));
  if (options.json) printJson({ branch: branch ?? null });
  else
    print(
      `Its worktree is removed. ${branch === undefined ? 'It had no work that the base lacks.' : `Its work stays on ${branch}.`}`,
    );
}
