/** Puts the work that a task's worktree holds on its branch. */
import { CroftError } from '../../../../schema/error.ts';
import { treeOf } from '../../../adapters/git/branches.ts';
import { type Change, findStart } from '../../../adapters/git/change.ts';
import { readMessages } from '../../../adapters/git/log.ts';
import { gitPath } from '../../../adapters/git/paths.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import { commitUnsigned, moveHeadOnly, returnToBranch } from '../../../adapters/git/work.ts';
import { readText } from '../../../adapters/state/disk.ts';
import type { Croft } from '../../../croft.ts';
import { mask } from '../../secrets/index.ts';
import {
  baseOf,
  checkpoint,
  holdsCopies,
  isIsolated,
  type Isolated,
  noteGenerated,
  openWorktree,
  worktreeRepoOf,
} from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { noteStartCommit } from '../stacks/start.ts';
import { assignmentOf, titleOf } from '../terms.ts';
import { updateRecordOnly } from '../write.ts';
import type { StepContext } from './step.ts';

/** The branch may be pushed. So where the agent's own commits hold a secret, one checkpoint takes their place. */
async function withoutSecrets(
  croft: Croft,
  task: RecordedTask,
  worktree: Repo,
  { start, head }: Change,
): Promise<string> {
  const range = `${start}..${head}`;
  const title = titleOf(task);
  const messages = (await readMessages(worktree, range)).filter((message) => message !== title).join('\n');
  const quotesSecret = messages !== '' && messages !== (await mask(croft, task.project, messages));
  if (!quotesSecret && !(await holdsCopies(worktree, range))) return head;
  const commit = await commitUnsigned(worktree, await treeOf(worktree, head), [start], title);
  await moveHeadOnly(worktree, commit);
  return commit;
}

/** HEAD must be on the task's branch. Gives the task's change as it now is, and the name of its base. */
export async function commitOnBranch(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
): Promise<Change & { base: string }> {
  const worktree = worktreeRepoOf(croft, assignment);
  const base = await baseOf(croft, assignment);
  const isMerging = readText(gitPath(worktree.root, 'MERGE_HEAD')) !== undefined;
  const before = await findStart(worktree, base, 'HEAD', task.record.start);
  const head = await checkpoint(worktree, before, titleOf(task));
  const start = isMerging ? await findStart(worktree, base, head, before) : before;
  if (start !== task.record.start) await noteStartCommit(croft, task, start);
  return { start, head: await withoutSecrets(croft, task, worktree, { start, head }), base: base.name };
}

/** The same from wherever HEAD is, if that follows from the branch. */
export async function returnToBranchAndCommit(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
): Promise<Change & { base: string }> {
  const worktree = worktreeRepoOf(croft, assignment);
  const { branch = '' } = task.record;
  if (await returnToBranch(worktree, branch)) return commitOnBranch(croft, task, assignment);
  throw new CroftError('conflict', `${worktree.root} is not on its branch, ${branch}`, 'Check that out there.');
}

/** Before a worktree is left. It needs no base, and a worktree that is on another branch keeps its work on that. */
export async function commitBeforeRemoval(croft: Croft, task: RecordedTask, assignment: Isolated): Promise<void> {
  if (!(await openWorktree(croft, assignment))) return;
  const worktree = worktreeRepoOf(croft, assignment);
  await returnToBranch(worktree, task.record.branch ?? '');
  await checkpoint(worktree, task.record.start ?? 'HEAD', titleOf(task));
}

/** A migrated record tells what a check once wrote in the worktree itself. That is no work of the agent's. */
export async function noteCheckedTree({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { checkedTree = '', phase } = task.record;
  const assignment = assignmentOf(task);
  try {
    if (isIsolated(assignment) && (await openWorktree(croft, assignment)))
      await noteGenerated(worktreeRepoOf(croft, assignment), submissionOf(phase).head ?? 'HEAD', checkedTree);
  } catch {
    // Git has let go of that tree, or the repository is away. The files then count as edits, which a review shows.
  }
  await updateRecordOnly(croft, task, () => ({ checkedTree: undefined }));
}
