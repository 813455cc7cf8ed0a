/** Stopping a task, and clearing away what a finished one has left. */
import { rm } from 'node:fs/promises';
import { CroftError, messageOf } from '../../../../schema/error.ts';
import { agentOfTask } from '../../../../schema/names.ts';
import { namesOf } from '../../../../schema/words.ts';
import { type Base, branchTip, deleteBranch, deleteRemoteBranch } from '../../../adapters/git/branches.ts';
import { readConfig } from '../../../adapters/git/config.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import { branchRemoteOf } from '../../../adapters/github/forge.ts';
import type { Croft } from '../../../croft.ts';
import { updateChatIndex } from '../../chats/index.ts';
import { trimCheckouts } from '../../checks/index.ts';
import { pushLanded } from '../../landing/index.ts';
import { hasMachines } from '../../machines/index.ts';
import { addChangelogLine } from '../../notes/index.ts';
import { removeRunDir } from '../../runs/index.ts';
import { KEPT_DAYS } from '../../trash/index.ts';
import {
  baseOf,
  isIsolated,
  type Isolated,
  releaseBranch,
  type Released,
  removeWorktreeIfSaved,
  requireRepo,
} from '../../worktrees/index.ts';
import { closeIssueOf } from '../github/issues.ts';
import { askToRetract } from '../github/retract.ts';
import { bearsPulls } from '../github/terms.ts';
import type { RecordedTask } from '../observed.ts';
import { type Chore, type Landed, submissionOf } from '../phase.ts';
import { isOpen, listRecorded, logFile, messageFile, readTaskRecord } from '../record.ts';
import { shareLanding } from '../sharing.ts';
import { assignmentOf, titleOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import { commitBeforeRemoval } from './save.ts';
import type { StepContext } from './step.ts';

/** A person has dropped it, marked it `done` or `todo`, or removed its file. */
export function stopTask({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { intent } = task;
  const isForGood = intent === 'dropped' || intent === 'done' || task.record.phase.kind === 'reverting';
  const retraction = askToRetract(task, isForGood ? 'closed' : 'draft');
  const hasPull = retraction.pull !== undefined;
  if (task.record.phase.kind === 'reverting')
    return updateTask(croft, task, {
      event: { type: 'not-reverted', hasPull },
      ...retraction,
      keepsStatus: true,
      say: ['Its revert was called off.'],
    });
  const event = { type: 'stopped', as: intent === 'done' ? intent : 'dropped', hasPull } as const;
  if (intent === 'removed')
    return updateTask(croft, task, { event, ...retraction, removed: 'live', unwritten: undefined });
  const line =
    intent === 'todo'
      ? 'Stopped.'
      : intent === 'done'
        ? 'Marked as done by hand. Croft has landed nothing.'
        : 'Dropped.';
  return updateTask(croft, task, {
    event,
    ...retraction,
    turnedDown: undefined,
    keepsStatus: intent === 'todo',
    say: [line],
  });
}

const landedOf = ({ record: { phase } }: RecordedTask): Landed | undefined =>
  phase.kind === 'done' ? phase.landed : phase.kind === 'reverted' ? phase.revert : undefined;

export function describeTrashed({ files, dir }: NonNullable<Released['trashed']>): string {
  return `The trash keeps ${namesOf(files)}, which git ignores, for ${KEPT_DAYS} days: ${dir}`;
}

/** Says whether it is gone. */
async function removeBranch(croft: Croft, task: RecordedTask, assignment: Isolated, base: Base): Promise<boolean> {
  const { branch = '', start, phase } = task.record;
  const repo = requireRepo(croft, task.project);
  const commit = landedOf(task)?.commit;
  // Later commits can hide that the base holds the change, but not that it holds the commit that Croft made of it.
  const hasLanded =
    commit !== undefined &&
    (await branchTip(repo, branch)) === submissionOf(phase).head &&
    (await isAncestor(repo, commit, base.tip));
  return hasLanded ? deleteBranch(repo, branch) : releaseBranch(croft, assignment, branch, start);
}

/** Gives what stays, in sentences. */
async function clearWorktreeAndBranch(croft: Croft, task: RecordedTask, assignment: Isolated): Promise<string[]> {
  const { branch = '', pushed } = task.record;
  const repo = requireRepo(croft, task.project);
  await commitBeforeRemoval(croft, task, assignment);
  const { kept, trashed } = await removeWorktreeIfSaved(croft, assignment);
  if (kept !== undefined) return [`Its worktree stays: ${kept}.`];
  const base = await baseOf(croft, assignment).catch(() => undefined);
  const isGone = base ? await removeBranch(croft, task, assignment, base) : !(await branchTip(repo, branch));
  const remote = task.record.pr === undefined ? base?.remote : base && branchRemoteOf(await readConfig(repo), base);
  if (
    remote !== undefined &&
    pushed !== undefined &&
    (isGone || landedOf(task)) &&
    !bearsPulls(croft, task.project.key, branch)
  )
    await deleteRemoteBranch(repo, remote, branch, pushed);
  return [
    ...(isGone ? [] : [`The branch ${branch} stays, with ${landedOf(task) ? 'whatever has not landed' : 'its work'}.`]),
    ...(trashed ? [describeTrashed(trashed)] : []),
  ];
}

/**
 * Marks a chore as done. It leaves the file's status alone unless a write is pending. If the file was removed,
 * `line` goes to the log.
 */
function finishChore(croft: Croft, task: RecordedTask, chore: Chore, line = ''): Promise<void> {
  const { removed, unwritten } = task.record;
  if (removed && line !== '') croft.log(`${task.name}: ${line}`);
  const say = removed || line === '' ? undefined : ([line] as [string]);
  return updateTask(croft, task, { event: { type: 'chore-done', chore }, keepsStatus: !unwritten, say });
}

export async function clearAway({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { project, name, record } = task;
  const assignment = assignmentOf(task);
  const remarks = isIsolated(assignment) ? await clearWorktreeAndBranch(croft, task, assignment) : [];
  if (landedOf(task) && record.start !== submissionOf(record.phase).head)
    await addChangelogLine(croft, project, `Landed the task ${name}: ${titleOf(task)}`);
  await updateChatIndex(project.dir, ({ current }) => {
    for (const { role } of record.runs) delete current[agentOfTask(name, role)];
  });
  messageFile(croft, project.key, name).remove();
  await rm(logFile(croft, project.key, name), { force: true });
  await removeRunDir(croft, assignment);
  const records = listRecorded(croft, project.key).flatMap((each) => readTaskRecord(croft, project.key, each) ?? []);
  if (!records.some(isOpen)) await trimCheckouts(croft, project);
  await finishChore(croft, task, 'clear', remarks.join(' '));
}

/** For a landing that has not reached the remote's base. */
export async function pushWork({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const assignment = assignmentOf(task);
  const landed = landedOf(task);
  if (!isIsolated(assignment)) return finishChore(croft, task, 'push');
  if (!task.project.tasks.push || landed?.commit === undefined) {
    if (hasMachines(croft)) await shareLanding(croft, task, assignment, landed?.commit);
    return finishChore(croft, task, 'push');
  }
  await pushLanded(croft, assignment, landed.commit).catch((error: unknown) => {
    throw new CroftError('unavailable', `it has landed, but is not pushed: ${messageOf(error)}`);
  });
  await finishChore(croft, task, 'push', `Pushed ${landed.base}.`);
}

export async function closeSource({ croft }: StepContext, task: RecordedTask): Promise<void> {
  await finishChore(croft, task, 'close-issue', await closeIssueOf(croft, task));
}
