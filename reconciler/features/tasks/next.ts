/** The next thing to do for one task, or why there is none. Pure. Whether there is room is a question for the queue. */
import { slugOf } from '../../../schema/names.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import { asksForRevert } from '../../../schema/task.ts';
import type { RunState } from '../engines/index.ts';
import { projectHold } from '../runs/index.ts';
import { isBackingOff } from './backoff.ts';
import { type Intent, isOutdated, isSuccessor } from './intent.ts';
import type { ObservedTask, RecordedTask } from './observed.ts';
import { type Chore, type PhaseOf, submissionOf } from './phase.ts';
import { isOpen, isUncleared, openPullOf, workerOf } from './record.ts';
import { engineOf, storedEngineOf, reviewerProfileOf } from './terms.ts';

export type ActionKind =
  | 'claim'
  | 'release'
  | 'let-go'
  | 'arrive'
  | 'upgrade'
  | 'start'
  | 'adopt'
  | 'replace'
  | 'rename'
  | 'write'
  | 'restore'
  | 'note-removal'
  | 'approve'
  | 'withdraw'
  | 'stop'
  | 'prepare'
  | 'open'
  | 'vacate'
  | 'change-engine'
  | 'park'
  | 'meter'
  | 'halt'
  | 'end-turn'
  | 'go-on'
  | 'give-up'
  | 'resume'
  | 'recheck'
  | 'check'
  | 'start-reviewer'
  | 'reopen-reviewer'
  | 'end-review'
  | 'dismiss-reviewer'
  | 'write-plan'
  | 'end-plan'
  | 'restack'
  | 'note-rehearsal'
  | 'revert'
  | 'follow-revert'
  | 'note-undoing'
  | 'land'
  | 'publish'
  | 'follow-pull'
  | 'close-issue'
  | 'retract'
  | 'note-merge'
  | 'close'
  | 'clear'
  | 'push';

export interface Next {
  action?: ActionKind;
  /** In place of `action`, until it is time to try that again. */
  postponed?: ActionKind;
  /** It follows from a saved file, which may be half an edit. */
  debouncesFile?: boolean;
  reason?: string;
  /** When to look again. */
  until?: number;
}

const ON_INTENT: Record<Intent, ActionKind> = {
  queued: 'start',
  approved: 'approve',
  review: 'withdraw',
  dropped: 'stop',
  done: 'stop',
  todo: 'stop',
  reverted: 'revert',
  removed: 'stop',
};

/** These look up the task's terms in its file, so they wait while that cannot be believed. */
const READS_TERMS: (ActionKind | undefined)[] = [
  'prepare',
  'open',
  'check',
  'start-reviewer',
  'write-plan',
  'restack',
  'land',
];

function hasNewTurn({ record, workerState }: RecordedTask): boolean {
  return workerState?.lastTurn !== undefined && workerState.lastTurn.id !== workerOf(record)?.turn;
}

/** A person's message has set its agent to work, or is about to. */
export const isMessaged = (task: RecordedTask): boolean => task.workerState?.activity === 'working' || hasNewTurn(task);

/** Its agent has a request open, or a person has stopped it in the middle of a turn. */
export function waitsForPerson({ workerState, record, reviewer }: ObservedTask): boolean {
  if (record?.phase.kind === 'reviewing') return reviewer?.run?.isAsking === true;
  if (record?.phase.kind !== 'working') return false;
  const turn =
    workerState?.activity === 'idle' && workerState.lastTurn?.id !== workerOf(record)?.turn
      ? workerState.lastTurn
      : undefined;
  return (
    workerState?.isAsking === true ||
    turn?.end === 'interrupted' ||
    (turn?.end === 'cut' && workerState?.isSuspended === true)
  );
}

const isSound = ({ file, problems }: ObservedTask): boolean => file?.readable === true && problems.length === 0;

function whileWorking(task: RecordedTask, now: number): Next {
  const { workerState, record, meterAt } = task;
  if (workerState?.state !== 'open') return { action: 'open' };
  if (isSound(task) && workerState.model !== task.file?.model) return { action: 'open', debouncesFile: true };
  const limit = record.spent?.reached;
  if (limit !== undefined)
    return workerState.activity === 'idle' || workerState.activeSince !== undefined
      ? { action: 'halt', reason: limit }
      : { reason: limit, until: workerState.until };
  if (meterAt !== undefined && now >= meterAt) return { action: 'meter', reason: workerState.reason };
  if (workerState.activity !== 'idle') return { reason: workerState.reason, until: workerState.until ?? meterAt };
  if (!hasNewTurn(task))
    return workerState.promptFailure === undefined
      ? { reason: 'its agent has nothing to do: send it a message' }
      : { action: 'give-up' };
  if (workerState.lastTurn?.end === 'reply') return { action: 'end-turn' };
  if (workerState.isSuspended) return { reason: 'its agent is suspended: wake it, or send it a message' };
  if (workerState.lastTurn?.end === 'interrupted')
    return { reason: 'its turn was interrupted: send its agent a message' };
  return { action: 'go-on' };
}

/** The worker gives up its place meanwhile, or with all places taken the reviewer could never start. */
function whileReviewerReads(task: RecordedTask, { prompt }: PhaseOf<'reviewing'>, now: number): Next {
  const reason = 'a reviewer is reading its work';
  const { run } = task.reviewer ?? {};
  if (isMessaged(task)) return { action: 'resume' };
  if (task.workerState?.state === 'open') return { action: 'park', reason };
  if (prompt) return { action: 'start-reviewer', reason };
  if (!run || run.activity === 'idle') return { action: 'end-review', reason };
  if (isSound(task) && run.model !== reviewerProfileOf(task).model) return { action: 'reopen-reviewer', reason };
  const deadline = run.activeSince === undefined ? undefined : run.activeSince + task.project.tasks.maxMinutes * 60_000;
  if (deadline !== undefined && now >= deadline) return { action: 'end-review', reason };
  return { reason: run.reason === undefined ? reason : `${reason}: ${run.reason}`, until: run.until ?? deadline };
}

/** Its run stays open but parked, so that a person can send it a message. */
function whileSubmitted(task: RecordedTask, otherwise: Next): Next {
  const { record, workerState, branchState } = task;
  if (isMessaged(task)) return { action: 'resume' };
  if (branchState?.mergedInto !== undefined) return { action: 'note-merge' };
  if (branchState?.tip !== undefined && branchState.tip !== submissionOf(record.phase).head)
    return { action: 'recheck' };
  if (workerState?.state === 'open') return { action: 'park' };
  return workerState?.state === 'parked' ? otherwise : { action: 'open' };
}

const hasPullNews = ({ pullStamp, record }: RecordedTask): boolean =>
  pullStamp !== undefined && pullStamp !== record.pull?.stamp;

function whileProposed(task: RecordedTask, action: ActionKind): Next {
  const { record, pullFailure } = task;
  const where = record.pull?.waitsIn === 'queued' ? 'in the merge queue' : 'open';
  const reason = `its pull request is ${where}: ${openPullOf(record)}${pullFailure === undefined ? '' : `. But ${pullFailure}`}`;
  return hasPullNews(task) ? { action, reason } : { reason };
}

/** Whether its stack is out of date is a question for the queue. */
function whileInReview(task: RecordedTask): Next {
  const { rehearsed, after, record } = task;
  if (record.pull?.unwanted) return { action: 'retract' };
  if (hasPullNews(task)) return { action: 'follow-pull' };
  if (rehearsed) return { action: 'note-rehearsal' };
  return !record.plan && (after.length > 0 || record.stack) ? { action: 'restack' } : {};
}

function afterEnd({ workerState, revertedBy }: RecordedTask, chores: Chore[]): Next {
  if (chores.length === 0) return revertedBy === undefined ? {} : { action: 'note-undoing' };
  if (chores[0] === 'push') return { action: 'push', reason: 'it is being pushed' };
  if (chores[0] === 'retract') return { action: 'retract', reason: 'its pull request is being withdrawn' };
  if (chores[0] === 'close-issue') return { action: 'close-issue', reason: 'its issue is being closed' };
  return { ...afterClose(workerState, 'clear'), reason: 'its agent and worktree are being cleared away' };
}

function afterClose(run: ObservedTask['workerState'], action: ActionKind): Next {
  return run ? (run.state === 'closed' ? {} : { action: 'close' }) : { action };
}

const ON_HANDOVER: Record<RunState['state'], ActionKind | undefined> = {
  open: 'vacate',
  parked: 'vacate',
  closed: undefined,
  vacant: 'change-engine',
};

/** In the other phases no agent is at work, or is about to be. */
function hasOtherEngine(task: RecordedTask): boolean {
  const { record } = task;
  const worker = workerOf(record);
  if (!worker || !isSound(task) || worker.engine === storedEngineOf(task)) return false;
  return ['preparing', 'working', 'review', 'failed'].includes(record.phase.kind);
}

function forPhase(task: RecordedTask, now: number): Next {
  const { phase, branch } = task.record;
  // Each review has a fresh chat and a fresh checkout, so the last one's go before anything else happens.
  if (task.reviewer && phase.kind !== 'reviewing')
    return {
      action: task.reviewer.run?.state === 'closed' ? undefined : 'dismiss-reviewer',
      reason: 'its reviewer is being cleared away',
    };
  if (hasOtherEngine(task))
    return {
      action: ON_HANDOVER[task.workerState?.state ?? 'vacant'],
      debouncesFile: true,
      reason: `it is being handed to ${engineOf(task)}`,
    };
  switch (phase.kind) {
    case 'preparing':
      return { action: 'prepare', reason: branch === undefined ? undefined : 'its worktree is being set up' };
    case 'working':
      return whileWorking(task, now);
    case 'checking':
      if (isMessaged(task)) return { action: 'resume' };
      return task.record.plan ? { action: 'write-plan' } : { action: 'check', reason: 'its work is being checked' };
    case 'reviewing':
      return whileReviewerReads(task, phase, now);
    case 'review':
      return whileSubmitted(task, whileInReview(task));
    case 'failed':
      return whileSubmitted(task, hasPullNews(task) ? { action: 'follow-pull' } : {});
    case 'landing':
      return whileSubmitted(task, { action: 'land', reason: 'it is being landed' });
    case 'proposed':
      return whileSubmitted(task, whileProposed(task, 'follow-pull'));
    case 'delegated':
      return whileSubmitted(task, { action: 'end-plan' });
    case 'reverting':
      return phase.pr === undefined
        ? { action: 'land', reason: 'it is being reverted' }
        : whileProposed(task, 'follow-revert');
    case 'done':
    case 'dropped':
    case 'reverted':
      return afterEnd(task, phase.chores);
  }
}

function forWork(task: RecordedTask, workspaceHold: string | undefined, now: number): Next {
  const next = forPhase(task, now);
  const doubt =
    workspaceHold ?? task.problems[0]?.message ?? (task.file?.readable ? undefined : 'its file cannot be read');
  if (doubt !== undefined && READS_TERMS.includes(next.action)) return { reason: doubt };
  const { wait } = task.record;
  if (!wait || next.action === undefined || next.action === 'resume') return next;
  return isBackingOff(wait, now)
    ? { postponed: next.action, reason: wait.reason, until: wait.until }
    : { ...next, reason: wait.reason };
}

function forFile(task: ObservedTask): Next | undefined {
  const { file, record, intent, problems, origin } = task;
  if (origin && !origin.hasFile)
    return origin.isCleared
      ? { action: 'rename', debouncesFile: true }
      : { reason: `it takes over from ${origin.name}` };
  if (!record) {
    if (intent) return { action: 'start', debouncesFile: true };
    return task.isStray && problems.length === 0 ? { action: 'adopt', debouncesFile: true } : undefined;
  }
  // What the last run left must go before the next begins.
  if (isUncleared(record) && (intent === 'queued' || intent === 'reverted' || record.removed)) return undefined;
  if (file && isSuccessor(file, record)) return { action: 'replace', debouncesFile: true };
  // Any other status calls off a revert that has yet to land, and is acted on after that.
  if (intent) return { action: record.phase.kind === 'reverting' ? 'stop' : ON_INTENT[intent], debouncesFile: true };
  if (!file) return record.removed ? undefined : { action: 'note-removal', debouncesFile: true };
  if (!file.readable) return undefined;
  if (record.unwritten && !record.removed) return { action: 'write' };
  return isOutdated(file, record) ? { action: 'restore', debouncesFile: true } : undefined;
}

/** While a task passes from one machine to another, its file asks nothing of either. */
function forClaim({ project, name, record, workerState, claim, claimState }: ObservedTask): Next | undefined {
  if (claimState === 'lost')
    return { ...afterClose(workerState, 'let-go'), reason: `it has gone to ${claim?.machine}` };
  if (record?.moving === undefined)
    return claimState === 'unused' ? { action: 'release', debouncesFile: true } : undefined;
  if (claim && claim.serial > (record.claim ?? 0)) return { action: 'arrive' };
  const command = `croft move ${slugOf(project.key)}/${name} ${record.moving}`;
  return { reason: `it is being moved to ${record.moving}. If that was cut short, run "${command}" again` };
}

function whyUnrecorded({ file }: ObservedTask): string | undefined {
  if (file?.machine !== undefined && asksForRevert(file)) return `it is to be reverted on ${file.machine}`;
  if (file?.machine !== undefined && !isAtRest(file.status)) return `it is on ${file.machine}`;
  const isUnderWay = file?.status === 'running' || file?.status === 'approved';
  return isUnderWay ? 'Croft never started it: set it to queued' : undefined;
}

export function nextFor(task: ObservedTask, workspaceHold: string | undefined, now: number): Next {
  const { record, intent, project } = task;
  const isActive = intent !== undefined || (record && (isOpen(record) || record.phase.kind === 'reverting'));
  const hold = projectHold(project);
  // An archived project's tasks can still be dropped.
  if (hold?.code === 'broken') return { reason: isActive ? hold.reason : undefined };
  if (record?.checkedTree !== undefined) return { action: 'upgrade' };
  const fromClaim = forClaim(task);
  if (fromClaim) return fromClaim;
  const fromWork = record && forWork({ ...task, record }, workspaceHold, now);
  const fromFile = workspaceHold === undefined ? forFile(task) : undefined;
  if (fromFile?.action === 'revert') return { ...fromFile, reason: 'it is to be reverted' };
  if (fromFile) return intent ? fromFile : { reason: fromWork?.reason, ...fromFile };
  if (intent !== undefined && workspaceHold !== undefined) return { reason: workspaceHold };
  if (hold && isActive) return { reason: hold.reason };
  return fromWork ?? { reason: whyUnrecorded(task) };
}
