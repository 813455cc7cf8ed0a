/** From a queued file to a record, and from a file alone back to the record that this machine has lost. */
import { randomUUID } from 'node:crypto';
import { explainError } from '../../../../schema/error.ts';
import { verdictOf } from '../../../../schema/evidence.ts';
import { isTaskBranch, TASK_BRANCHES } from '../../../../schema/names.ts';
import { hasEnded } from '../../../../schema/task-status.ts';
import { asksForRevert, findingsIn, type OwnKeys, type TaskFile } from '../../../../schema/task.ts';
import type { Croft } from '../../../croft.ts';
import { isUuid } from '../../chats/index.ts';
import type { Engine } from '../../engines/index.ts';
import { anchorFolder } from '../../moves/index.ts';
import { admitAndCount } from '../../runs/index.ts';
import { findRepo, isIsolated, reserveWorktree, taskAssignment } from '../../worktrees/index.ts';
import { ParentError } from '../after.ts';
import { nextWait } from '../backoff.ts';
import { readVersions } from '../claim.ts';
import type { FoundFile } from '../files.ts';
import { versionOf } from '../intent.ts';
import { findLandedChange } from '../merge-queue/history.ts';
import { causeOfStart } from '../observe.ts';
import type { ObservedTask } from '../observed.ts';
import { NO_TRIES, type Phase } from '../phase.ts';
import { adoptChildren } from '../plans/children.ts';
import { PROMPTS } from '../prompts.ts';
import {
  askedFile,
  isOpen,
  moveRecord,
  recordFile,
  statusOf,
  type TaskRecord,
  unclaimedFile,
  workerOf,
} from '../record.ts';
import { startingPoint } from '../stacks/start.ts';
import { engineOf, storedEngineOf } from '../terms.ts';
import { type Update, recordAfter } from '../write.ts';
import type { StepContext } from './step.ts';

/** The phase that a status stands for, as far as a file can tell. */
function phaseIn(file: TaskFile, { head, verdict, pr }: OwnKeys): Phase {
  const { status } = file;
  const findings = findingsIn(file);
  // A verdict that the listed findings do not give has been edited.
  const submission = verdict === verdictOf(findings) ? { head, findings } : { head };
  if (status === 'running') return { kind: 'working', tries: NO_TRIES };
  if (status === 'review') return { kind: 'review', submission };
  if (status === 'failed') return { kind: 'failed', submission, reason: 'its file says why' };
  if (status === 'approved')
    return { kind: file.split ? 'delegated' : pr === undefined ? 'landing' : 'proposed', submission };
  // A revert that is asked for stays an intent until Croft has acted on it.
  if (status === 'reverted') return { kind: asksForRevert(file) ? 'done' : status, submission, chores: [] };
  return { kind: status === 'done' ? status : 'dropped', submission, chores: [] };
}

function recordWith(file: TaskFile, keys: OwnKeys, engine?: string): TaskRecord {
  const { branch, chat, machine, pr } = keys;
  const runs = chat === undefined ? [] : [{ role: 'worker' as const, chat, engine }];
  return {
    phase: phaseIn(file, keys),
    runs,
    plan: file.split ? {} : undefined,
    branch,
    machine,
    pr,
    entries: file.entries,
    seen: [],
  };
}

/** The file's own keys are believed only where `machine` wrote them, and for this task. */
export async function recordFrom(
  engine: Engine,
  machine: string,
  task: ObservedTask,
  file: TaskFile,
): Promise<TaskRecord> {
  const { branch, head = '', chat = '' } = file;
  const isOwn =
    file.machine === machine &&
    !task.origin &&
    isUuid(chat) &&
    (branch === undefined || isTaskBranch(branch)) &&
    /^[\da-f]*$/.test(head) &&
    (file.status !== 'queued' || (await engine.lastTurn(task.project, chat)) !== undefined);
  return recordWith(file, isOwn ? file : {}, storedEngineOf(task));
}

async function begin(croft: Croft, task: ObservedTask, record: TaskRecord, update: Update): Promise<void> {
  anchorFolder(task.project);
  const claim = task.claim ? Math.max(task.claim.serial, record.claim ?? 0) : record.claim;
  // An update with no event is one that the file is to show in any case.
  const shown = recordAfter({ ...record, claim }, task.file, {}, croft.now()) ?? record;
  await recordFile(croft, task.project.key, task.name).write(
    recordAfter(shown, task.file, update, croft.now()) ?? shown,
  );
}

/** For a task of which this machine has no record. Takes up the outcome that git has for the same text, if there is one. */
async function recallOutcome(croft: Croft, task: ObservedTask, file: FoundFile): Promise<boolean> {
  const later = (await readVersions(croft, file.path)).find(
    ({ status, text, entries }) => hasEnded(status) && text === file.text && entries.length > file.entries.length,
  );
  if (later) await begin(croft, task, recordWith(later, later), {});
  return later !== undefined;
}

/** As after `croft undelete`, or with the machine's state lost. */
export async function adoptTask({ croft, engine }: StepContext, task: ObservedTask): Promise<void> {
  const { project, file, origin } = task;
  if (!file || (await recallOutcome(croft, task, file))) return;
  const record = await recordFrom(engine, croft.machine, task, file);
  if (file.status === 'reverted') return recordFile(croft, project.key, task.name).write(record);
  const chat = workerOf(record)?.chat;
  if (chat === undefined) {
    const cause = origin
      ? `it is a copy of ${origin.name}. Queue it to run it afresh`
      : 'its branch or chat is not one that Croft made';
    return begin(croft, task, recordWith({ ...file, status: 'dropped' }, {}), { say: [`Dropped: ${cause}.`] });
  }
  const turn = await engine.lastTurn(project, chat);
  if (file.status !== 'running') return begin(croft, task, record, { worker: { turn: turn?.id } });
  return begin(croft, task, record, {
    event: { type: 'queued', prompt: turn ? undefined : PROMPTS.task(file.prompt) },
  });
}

/** With the record of its old name, it is a task whose file went and came back. */
export async function renameTask({ croft }: StepContext, task: ObservedTask): Promise<void> {
  const { project, name, file, origin } = task;
  if (!origin) return;
  if (file?.split) await adoptChildren(croft, task, origin.name);
  await moveRecord(recordFile(croft, project.key, origin.name), recordFile(croft, project.key, name));
}

/** `own` is the branch that it has worked on, if it is to go on there. */
async function chooseBranch(croft: Croft, task: ObservedTask, own: string | undefined): Promise<string | undefined> {
  if (!(await findRepo(croft, task.project))) return undefined;
  const assignment = taskAssignment(task.project, task.name, { branch: own ?? TASK_BRANCHES + task.name });
  return isIsolated(assignment)
    ? (await reserveWorktree(croft, assignment, { isFresh: own === undefined })).branch
    : undefined;
}

/** Notes why the task has nothing to start from, if so. It then takes no place, and no claim, while it waits. */
export async function noteIfNoStartCommit(croft: Croft, task: ObservedTask): Promise<boolean> {
  if (task.after.length === 0 || (task.record && isOpen(task.record))) return false;
  const noted = unclaimedFile(croft, task.project.key, task.name);
  try {
    await startingPoint(croft, task);
    return false;
  } catch (error) {
    if (!(error instanceof ParentError)) return false;
    await noted.update((last) => nextWait(croft, explainError(error), last));
    return true;
  }
}

export async function startTask({ croft, engine }: StepContext, task: ObservedTask): Promise<void> {
  const { project, name, file } = task;
  if (!file || (!task.record && (await recallOutcome(croft, task, file)))) return;
  const record = task.record ?? (await recordFrom(engine, croft.machine, task, file));
  const status = statusOf(record);
  if (await noteIfNoStartCommit(croft, task)) return;
  const isFree = task.isQueuedByCommand || record.removed !== undefined;
  if (status !== 'running' && !(await admitAndCount(croft, project, causeOfStart(!isFree, engineOf(task))))) return;

  const worker = workerOf(record);
  const turn = worker && (await engine.lastTurn(project, worker.chat));
  const chat = worker?.chat ?? (task.claimState === 'won' ? task.claim?.chat : undefined) ?? randomUUID();
  // A file that only went and came back takes up its last turn again.
  const isBack = record.removed !== undefined && turn && record.seen.some(({ text }) => text === versionOf(file).text);
  const hasLanded = status === 'done' || status === 'reverted';
  const isReverted = record.phase.kind === 'reverted' && !file.split;
  const restore = isReverted ? await findLandedChange(croft, { ...task, record }) : undefined;
  const prompt = (restore ? PROMPTS.restored : turn ? PROMPTS.queuedAgain : PROMPTS.task)(file.prompt);
  // A chat that has begun keeps its engine, until a step of its own hands the task over.
  const own = turn ? { engine: worker.engine, handover: worker.handover } : { engine: storedEngineOf(task) };
  // What has landed is not gone on from, unless it was reverted.
  const earlier = hasLanded && {
    start: undefined,
    stack: undefined,
    restore,
    pushed: undefined,
    pr: undefined,
    pull: undefined,
    turnedDown: undefined,
  };
  const news = [
    `${record.entries.length > 0 ? 'Started again' : 'Started'} on ${croft.machine}.`,
    file.status === 'approved' && 'It will need a new approval.',
    isReverted && !restore && 'Git cannot find the reverted work, so its agent starts without that.',
  ];
  await begin(croft, task, record, {
    event: { type: 'queued', prompt: isBack ? undefined : prompt },
    runs: [
      isBack ? { ...worker, role: 'worker', chat, turn: undefined } : { role: 'worker', chat, turn: turn?.id, ...own },
      ...record.runs.filter((run) => run !== worker),
    ],
    branch: await chooseBranch(croft, task, hasLanded ? undefined : record.branch),
    plan: file.split ? (record.plan ?? {}) : undefined,
    machine: croft.machine,
    ...earlier,
    say: [news.filter(Boolean).join(' ')],
  });
  askedFile(croft, project.key, name).remove();
  unclaimedFile(croft, project.key, name).remove();
}
