/** Reads all that bears on a project's tasks: their files, records, runs, branches and claims. It writes nothing. */
import { CLAUDE } from '../../../schema/engines.ts';
import { hintOf, messageOf } from '../../../schema/error.ts';
import type { Finding } from '../../../schema/evidence.ts';
import { agentId, agentOfTask } from '../../../schema/names.ts';
import { problemIn } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { hasEnded } from '../../../schema/task-status.ts';
import { asksForRevert } from '../../../schema/task.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Claims, readClaims } from '../claims/index.ts';
import type { Engine } from '../engines/index.ts';
import { isPaused, listPeers } from '../machines/index.ts';
import { admit, type Cause, confinementHold } from '../runs/index.ts';
import { findRepo, readWorktree, reviewAssignment } from '../worktrees/index.ts';
import { dependenciesOf } from './after.ts';
import { observeBranch } from './branch.ts';
import { claimStateOf } from './claim.ts';
import { readTaskFile, readTaskFolder, type TaskFolder } from './files.ts';
import { intentOf } from './intent.ts';
import { findUndoing, type History, readHistory } from './merge-queue/history.ts';
import type { Backlog, ObservedTask, RecordedTask } from './observed.ts';
import { submissionOf } from './phase.ts';
import { problemsOf } from './problems.ts';
import {
  askedFile,
  isOpen,
  isUncleared,
  listRecorded,
  openPullOf,
  type PullWatch,
  readTaskRecord,
  type Rehearsal,
  rehearsalFile,
  reviewerOf,
  unclaimedFile,
  watchFile,
  workerOf,
} from './record.ts';
import { engineOf, reviewerIdOf } from './terms.ts';

/** Those that are observed at once share one look at the agents. Each may run git. */
const OBSERVED_AT_ONCE = 32;

async function observeReviewer(croft: Croft, engine: Engine, task: RecordedTask, isFresh: boolean): Promise<void> {
  const { project, name, record } = task;
  const { phase } = record;
  const chat = reviewerOf(record)?.chat;
  if (chat === undefined) return;
  const tag = phase.kind === 'reviewing' ? phase.tag : undefined;
  const run = await engine.observe(reviewerIdOf(task), { chat, tag, isFresh });
  const hasCheckout = readWorktree(croft, project.key, reviewAssignment(project, name).worktree.name) !== undefined;
  if (run || hasCheckout) task.reviewer = { run };
}

async function observeWork(croft: Croft, engine: Engine, task: RecordedTask, isFresh: boolean): Promise<void> {
  const { record } = task;
  const { phase } = record;
  if (!isOpen(record) && !isUncleared(record)) return;
  const tag = phase.kind === 'working' ? phase.tag : undefined;
  task.workerState = await engine.observe(task.id, { chat: workerOf(record)?.chat, tag, isFresh });
  await observeReviewer(croft, engine, task, isFresh);
  const since = task.workerState?.activeSince;
  if (since !== undefined)
    task.meterAt = Math.min(Math.max(since, record.spent?.at ?? 0), croft.now()) + croft.timings.meterMs;
  // Whatever is wrong with the repository, its next step says so.
  if ((phase.kind === 'review' || phase.kind === 'failed') && (task.workerState?.activity ?? 'idle') === 'idle')
    task.branchState = await observeBranch(croft, task).catch(() => undefined);
}

function findOrigin(croft: Croft, { key }: Project, folder: TaskFolder, chat: string): ObservedTask['origin'] {
  for (const name of listRecorded(croft, key)) {
    const record = readTaskRecord(croft, key, name);
    if (!record?.runs.some((run) => run.chat === chat)) continue;
    const isCleared = record.removed !== undefined && !isUncleared(record);
    return { name, hasFile: folder.paths.has(name), isCleared };
  }
  return undefined;
}

/** Reads files and records, and nothing else. */
export function readTaskFromDisk(
  croft: Croft,
  project: Project,
  name: string,
  folder = readTaskFolder(project),
): ObservedTask {
  const paths = folder.paths.get(name) ?? [];
  const found = paths.flatMap((path) => readTaskFile(croft, path) ?? []);
  // Of two files with one name, the one that was meant to run is shown.
  const file = found.find(({ status }) => status !== 'todo') ?? found[0];
  const twins = found.map(({ path }) => path).sort((a, b) => Number(b === file?.path) - Number(a === file?.path));
  const task: ObservedTask = {
    project,
    name,
    id: agentId(project.key, agentOfTask(name)),
    file,
    problems: file ? problemsOf(project, croft.tree.settings, name, file, twins[1]) : [],
    savedAt: file?.changedAt ?? folder.changedAt,
    after: [],
  };
  try {
    task.record = readTaskRecord(croft, project.key, name);
    if (!folder.problem) task.intent = intentOf(file, task.record);
    if (file && !hasEnded(file.status)) task.after = dependenciesOf(croft, project, folder, file);
    if (task.intent === 'queued')
      task.isQueuedByCommand = askedFile(croft, project.key, name).read()?.text === fingerprint(file?.text);
    if (task.intent === 'queued' && task.after.length > 0)
      task.startWait = unclaimedFile(croft, project.key, name).read();
    task.isStray =
      !task.record &&
      file?.machine === croft.machine &&
      (['running', 'review', 'failed', 'approved'].includes(file.status) || asksForRevert(file));
    if (!task.record && file?.chat !== undefined && (task.isStray || task.intent))
      task.origin = findOrigin(croft, project, folder, file.chat);
  } catch (error) {
    task.intent = undefined;
    task.problems.push(
      problemIn(file?.path ?? fileIn(project.key), 'warning', 'unreadable', messageOf(error), hintOf(error) ?? ''),
    );
  }
  return task;
}

export const isRecorded = (task: ObservedTask): task is RecordedTask => task.record !== undefined;

async function observeClaim(croft: Croft, task: ObservedTask, claims: Claims): Promise<void> {
  const { key } = task.project;
  task.claim = claims.get(task.name);
  task.claimState = await claimStateOf(croft, task);
  if (task.claimState === 'free')
    task.startWait = unclaimedFile(croft, key).read() ?? unclaimedFile(croft, key, task.name).read();
  if (task.claimState === 'taken') task.isStray = false;
}

/** What is read once for all of a project's tasks. */
interface Shared {
  folder: TaskFolder;
  claims?: Claims;
  rehearsal?: Rehearsal;
  watch?: PullWatch;
  /** By base. */
  histories: Map<string, Promise<History | undefined>>;
}

async function readShared(croft: Croft, project: Project, folder = readTaskFolder(project)): Promise<Shared> {
  const { key } = project;
  return {
    folder,
    claims: await readClaims(croft, key),
    rehearsal: rehearsalFile(croft, key).read(),
    watch: watchFile(croft, key).read(),
    histories: new Map(),
  };
}

function observeRehearsal({ name, record: { phase } }: RecordedTask, rehearsal?: Rehearsal): Finding[] | undefined {
  const { head, findings } = submissionOf(phase);
  const found = phase.kind === 'review' ? rehearsal?.tasks[name] : undefined;
  if (!found || !findings || found.head !== head) return undefined;
  const noted = findings.filter(({ code }) => code === 'conflict');
  return fingerprint(noted) === fingerprint(found.findings) ? undefined : found.findings;
}

async function observeUndoing(croft: Croft, task: RecordedTask, { histories }: Shared): Promise<string | undefined> {
  const { phase } = task.record;
  const base = phase.kind === 'done' || phase.kind === 'reverted' ? phase.landed?.base : undefined;
  if (base === undefined) return undefined;
  if (!histories.has(base)) histories.set(base, readHistory(croft, task.project, base));
  const history = await histories.get(base);
  return history && findUndoing(history, task);
}

/**
 * Reads a task's file, record, claim, runs and branch. With `given`, it reuses the project's shared reads and the
 * last look at the agents.
 */
export async function observeTask(
  croft: Croft,
  engine: Engine,
  project: Project,
  name: string,
  given?: Shared,
): Promise<ObservedTask> {
  const shared = given ?? (await readShared(croft, project));
  const task = readTaskFromDisk(croft, project, name, shared.folder);
  if (shared.claims) await observeClaim(croft, task, shared.claims);
  if (!isRecorded(task)) return task;
  await observeWork(croft, engine, task, given === undefined);
  task.rehearsed = observeRehearsal(task, shared.rehearsal);
  task.pullStamp = shared.watch?.stamps[openPullOf(task.record) ?? ''];
  task.pullFailure = shared.watch?.failure?.message;
  task.revertedBy = await observeUndoing(croft, task, shared);
  return task;
}

/**
 * What `admit` is asked before a task starts. `work` is `batch` even if the agent will run as a session, so that the holds
 * for trust and usage limits apply. `counts` says whether the start counts against `maxUnattendedRuns`.
 */
export const causeOfStart = (counts: boolean, engine: string): Cause => ({
  work: 'batch',
  unattended: true,
  isTask: true,
  counts,
  engine,
});

/** Undefined for a project that has no task and never had one. */
export async function observeBacklog(croft: Croft, engine: Engine, project: Project): Promise<Backlog | undefined> {
  const folder = readTaskFolder(project);
  const listed = listPeers(croft).map(({ name }) => name);
  const backlog: Backlog = { project, machine: croft.machine, listed, tasks: [], problems: [] };
  if (folder.problem) return { ...backlog, problems: [folder.problem] };
  const names = new Set([...folder.paths.keys(), ...listRecorded(croft, project.key)]);
  if (names.size === 0) return undefined;
  const shared = await readShared(croft, project, folder);
  for (const rest = [...names]; rest.length > 0;) {
    const some = rest.splice(0, OBSERVED_AT_ONCE).map((name) => observeTask(croft, engine, project, name, shared));
    backlog.tasks.push(...(await Promise.all(some)));
  }
  backlog.rehearsal = shared.rehearsal;
  backlog.watch = shared.watch;
  backlog.isPaused = isPaused(croft);
  backlog.workspaceHold = await repoHold(croft.root, croft.env);
  const engines = new Set(backlog.tasks.filter(({ intent }) => intent === 'queued').map(engineOf));
  if (engines.size === 0) return backlog;
  const holds: Backlog['holds'] = new Map();
  for (const name of engines) {
    const uncountedHold =
      (await admit(croft, project, causeOfStart(false, name))) ??
      (await confinementHold(croft, project)) ??
      // Claude Code's preflight starts a process, so it is left to `prepareLaunch`.
      (name === CLAUDE ? undefined : await engine.preflight(project, name));
    holds.set(name, { uncountedHold, hold: (await admit(croft, project, causeOfStart(true, name))) ?? uncountedHold });
  }
  return { ...backlog, holds, hasNoRepo: !(await findRepo(croft, project)) };
}
