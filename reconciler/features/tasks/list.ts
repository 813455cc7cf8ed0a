/** Tasks as the doors show them. */
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Finding, Verdict } from '../../../schema/evidence.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { addressOf, agentOfTask, slugOf } from '../../../schema/names.ts';
import { type Project, taskHostOf } from '../../../schema/project.ts';
import type { Size } from '../../../schema/size.ts';
import { hasEnded, isAtRest, type TaskStatus } from '../../../schema/task-status.ts';
import { findingsIn } from '../../../schema/task.ts';
import { TASKS_DIR } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Engine } from '../engines/index.ts';
import { observeBacklog } from './observe.ts';
import { submissionOf } from './phase.ts';
import { taskStatesOf } from './queue.ts';
import { isOpen, keysOf } from './record.ts';
import { namesAfter } from './stacks/order.ts';
import type { TaskState } from './state.ts';
import { engineOf, titleOf } from './terms.ts';

export interface Task {
  /** The project's slug. */
  project: string;
  name: string;
  /** What commands call it. */
  address: string;
  /** From the project's folder. */
  file: string | null;
  title: string;
  status: TaskStatus;
  /** What it is waiting for, or why it failed. */
  reason: string | null;
  /** It is approved or to be reverted, and that cannot land until a person has seen to its `reason`. */
  blocked: boolean;
  /** Why its last approval or revert came to nothing. */
  turned_down: string | null;
  branch: string | null;
  head: string | null;
  /** The heads that the same change had before it was moved onto newer work. An approval may name one of them. */
  former_heads: string[];
  /** These three belong to `head`. */
  verdict: Verdict | null;
  findings: Finding[];
  size: Size | null;
  /** What it had cost when it was last checked. */
  usd: number | null;
  engine: string;
  chat: string | null;
  machine: string | null;
  /** The one machine that is to run it, if one is named. */
  host: string | null;
  pr: string | null;
  /** The address of the issue that it comes from. */
  source: string | null;
  after: string[];
  /** It is in review, and these of its parents are neither ready, approved nor done. */
  behind: string[];
  /** It is a plan. */
  split: boolean;
  /** The plan that it belongs to. */
  parent: string | null;
  /** When Croft last added an entry, in the local time of the machine that did. */
  updated: string | null;
}

export function describeTask({ task, status, reason, isBlocked, behind = [] }: TaskState): Task {
  const { project, name, file } = task;
  // Once another machine has it, the record here is only waiting to be removed.
  const record = task.claimState === 'lost' && file ? undefined : task.record;
  const {
    branch = null,
    head = null,
    verdict = null,
    chat = null,
    machine = null,
    pr = null,
  } = (record && keysOf(record)) ?? file ?? {};
  const updated =
    /\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/.exec((record ?? file)?.entries.at(-1) ?? '')?.[0].replace(' ', 'T') ?? null;
  const {
    findings = [],
    size = null,
    formerHeads = [],
  } = record ? submissionOf(record.phase) : { findings: file && findingsIn(file) };
  const host = file?.host ?? taskHostOf(project);
  return {
    project: slugOf(project.key),
    name,
    address: addressOf(project, agentOfTask(name)),
    file: file ? `${TASKS_DIR}/${basename(file.path)}` : null,
    title: titleOf(task),
    status,
    reason: reason ?? null,
    blocked: isBlocked ?? ((status === 'approved' || status === 'reverted') && record?.wait?.needsPerson === true),
    turned_down: record?.turnedDown ?? null,
    branch,
    head,
    former_heads: formerHeads,
    verdict: machine === null ? null : verdict,
    findings,
    size,
    usd: record?.usd ?? null,
    engine: engineOf(task),
    chat,
    machine,
    host: host === undefined || isSameMachine(host, 'any') ? null : host,
    pr,
    source: file?.source ?? null,
    after: namesAfter(task),
    behind,
    split: record && !hasEnded(status) ? record.plan !== undefined : file?.split === true,
    parent: file?.parent ?? null,
    updated,
  };
}

/** One whose file has gone is shown until it has stopped. */
const describeAll = (taskStates: TaskState[]): Task[] =>
  taskStates
    .filter(({ task: { name, file, record } }) => name !== '' && (file ?? (record && isOpen(record))))
    .map(describeTask);

export async function readTaskStates(croft: Croft, engine: Engine, project: Project): Promise<TaskState[]> {
  const backlog = await observeBacklog(croft, engine, project);
  return backlog ? taskStatesOf(backlog, croft.now()) : [];
}

/** One project's, or all, each project's in the order in which they start. */
export async function listTasks(croft: Croft, engine: Engine, key?: string): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const project of key === undefined ? croft.tree.all() : [croft.tree.require(key)])
    tasks.push(...describeAll(await readTaskStates(croft, engine, project)));
  return tasks;
}

const isAfoot = ({ status, reason }: Task | TaskState): boolean => Boolean(reason) || !isAtRest(status);

/** In the reconciler it holds the latest look at each project, so that `status` need not read them all. */
export class TaskBoard {
  readonly #croft: Croft;
  readonly #engine: Engine;
  readonly #published = new Map<string, Task[]>();

  constructor(croft: Croft, engine: Engine) {
    this.#croft = croft;
    this.#engine = engine;
  }

  publish(key: string, taskStates: TaskState[]): void {
    const tasks = describeAll(taskStates.filter(isAfoot));
    if (isDeepStrictEqual(tasks, this.#published.get(key) ?? [])) return;
    this.#published.set(key, tasks);
    this.#croft.events.emit('tasks', key);
  }

  /** Those that are queued, under way or waiting for a person. */
  async open(): Promise<Task[]> {
    const { tree } = this.#croft;
    if (tree.isWatched) return [...this.#published].flatMap(([key, tasks]) => (tree.get(key) ? tasks : []));
    return (await listTasks(this.#croft, this.#engine)).filter(isAfoot);
  }
}
