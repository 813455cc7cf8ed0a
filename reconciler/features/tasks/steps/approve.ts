/** A person's approval, which holds only for the head that they have seen. */
import { APPROVED } from '../../../../schema/task.ts';
import { treeOf } from '../../../adapters/git/branches.ts';
import { isRepo } from '../../../adapters/git/repos.ts';
import type { Croft } from '../../../croft.ts';
import { forgetFailures } from '../../checks/index.ts';
import { isIsolated, readWork, worktreeRepoOf } from '../../worktrees/index.ts';
import { askToRetract } from '../github/retract.ts';
import { namesHead } from '../intent.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { approvePlan } from '../plans/children.ts';
import { messageFile, statusOf } from '../record.ts';
import { assignmentOf } from '../terms.ts';
import { updateTask, turnDown, type Update } from '../write.ts';
import type { StepContext } from './step.ts';

function refusalOf({ file, record }: RecordedTask): string | undefined {
  const status = statusOf(record);
  if (status !== 'review' && status !== 'failed') return `it is ${status}, and not in review`;
  if (!record.plan && record.branch !== undefined && submissionOf(record.phase).head === undefined)
    return 'it has nothing to land';
  if (file && namesHead(file, record)) return undefined;
  return file?.head === undefined
    ? 'that copy of its file names no head. Read its diff, and approve this copy'
    : `its work has changed since ${file.head.slice(0, 7)}`;
}

/** `croft diff` shows them, so a person would take them to be part of what lands. */
async function hasUncheckedEdits(croft: Croft, task: RecordedTask): Promise<boolean> {
  const assignment = assignmentOf(task);
  const { head } = submissionOf(task.record.phase);
  if (!isIsolated(assignment) || head === undefined) return false;
  const worktree = worktreeRepoOf(croft, assignment);
  return (
    isRepo(worktree.root) && (await readWork(worktree, task.record.start ?? head)) !== (await treeOf(worktree, head))
  );
}

export async function approve({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const refusal = refusalOf(task);
  if (refusal !== undefined) return updateTask(croft, task, turnDown(`Not approved: ${refusal}.`));
  if (task.record.plan) return approvePlan(croft, task);
  if (task.record.branch === undefined)
    return updateTask(croft, task, { event: { type: 'landed' }, turnedDown: undefined, say: [APPROVED] });
  // Whatever is wrong with the worktree, the landing does not need it.
  if (await hasUncheckedEdits(croft, task).catch(() => false))
    return updateTask(croft, task, {
      event: { type: 'edited' },
      ...turnDown('Not approved: its worktree has been edited since the check. It is checked again.'),
    });
  await forgetFailures(croft);
  const { pull } = task.record;
  return updateTask(croft, task, {
    event: { type: 'approved' },
    pull: pull && { ...pull, sentBack: 0, unwanted: undefined },
    turnedDown: undefined,
    say: [APPROVED],
  });
}

export function withdraw(croft: Croft, task: RecordedTask, update: Update): Promise<void> {
  messageFile(croft, task.project.key, task.name).remove();
  return updateTask(croft, task, { event: { type: 'withdrawn' }, ...askToRetract(task, 'draft'), ...update });
}
