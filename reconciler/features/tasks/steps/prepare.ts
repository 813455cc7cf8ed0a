/** The phase `preparing`: ready the worktree, then send the prompt. */
import { explainError } from '../../../../schema/error.ts';
import { branchTip } from '../../../adapters/git/branches.ts';
import { applyChange } from '../../../adapters/git/change.ts';
import { isGitFault } from '../../../adapters/git/errors.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import { commitUnsigned } from '../../../adapters/git/work.ts';
import { describeFailure, resultOfSetup } from '../../checks/index.ts';
import { HoldError, prepareAssignment, SetupError, worktreeSetupOf } from '../../runs/index.ts';
import {
  isIsolated,
  type Isolated,
  rebaseWork,
  requireRepo,
  setUpWorktree,
  worktreeRepoOf,
} from '../../worktrees/index.ts';
import { ParentError } from '../after.ts';
import { takeInAdditions } from '../github/others.ts';
import type { RecordedTask } from '../observed.ts';
import type { Rebase } from '../phase.ts';
import { hasProposed } from '../record.ts';
import { noteStartCommit, startingPoint } from '../stacks/start.ts';
import { assignmentOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import { returnToBranchAndCommit } from './save.ts';
import type { StepContext } from './step.ts';
import { failTask, openWorker } from './turn.ts';

/** For a branch that does not exist yet: its first commit. Its start is noted first, so that no crash can lose that. */
async function chooseStartCommit({ croft }: StepContext, task: RecordedTask): Promise<string | undefined> {
  const { branch, restore } = task.record;
  if (branch === undefined) return undefined;
  const repo = requireRepo(croft, task.project);
  const start = (await branchTip(repo, branch)) ? undefined : (await startingPoint(croft, task))?.onto;
  if (start === undefined) return undefined;
  await noteStartCommit(croft, task, start);
  if (!restore) return start;
  return commitUnsigned(repo, (await applyChange(repo, restore, start)).tree, [start], 'Bring back the reverted work');
}

/** A new base may need other packages. If that fails, the agent can go on without. */
export async function setUpAgain(
  { croft, signal }: StepContext,
  assignment: Isolated,
  { hasMarkers = false } = {},
): Promise<void> {
  const worktree = worktreeRepoOf(croft, assignment);
  // `setup` cannot work on conflict markers.
  const worktreeSetup = hasMarkers ? {} : worktreeSetupOf(croft, assignment, signal);
  await setUpWorktree(requireRepo(croft, assignment.project), worktree, worktreeSetup).catch((error: unknown) => {
    signal.throwIfAborted();
    croft.log(`${worktree.root} could not be set up again: ${explainError(error)}`);
  });
}

async function rebase(
  context: StepContext,
  task: RecordedTask,
  assignment: Isolated,
  { onto, name }: Rebase,
): Promise<void> {
  const { croft } = context;
  const repo = requireRepo(croft, task.project);
  const worktree = worktreeRepoOf(croft, assignment);
  const change = await returnToBranchAndCommit(croft, task, assignment);
  const isDone = (await isAncestor(worktree, change.start, onto)) && (await isAncestor(worktree, onto, change.head));
  const { conflicts = [] } = isDone ? {} : await rebaseWork(repo, worktree, change, onto, `Move onto ${name}`);
  await noteStartCommit(croft, task, onto);
  if (!isDone) await setUpAgain(context, assignment, { hasMarkers: conflicts.length > 0 });
}

export async function prepare(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, engine, signal } = context;
  const { phase } = task.record;
  if (phase.kind !== 'preparing') return;
  const assignment = assignmentOf(task);
  try {
    await prepareAssignment(croft, assignment, signal, await chooseStartCommit(context, task));
  } catch (error) {
    if (signal.aborted || error instanceof HoldError || error instanceof ParentError || isGitFault(error, 'locked'))
      throw error;
    if (!(error instanceof SetupError))
      return failTask(croft, task, `its worktree could not be made: ${explainError(error).replace(/\.$/, '')}`);
    const check = resultOfSetup(error);
    return failTask(croft, task, describeFailure(check), check.output, { check });
  }
  if (phase.rebase && isIsolated(assignment)) await rebase(context, task, assignment, phase.rebase);
  else if (hasProposed(task.record) && isIsolated(assignment))
    await takeInAdditions(croft, task, assignment, await returnToBranchAndCommit(croft, task, assignment));
  await openWorker(context, task);
  await engine.prompt(task.id, phase.prompt.tag, phase.prompt.text);
  await updateTask(croft, task, { event: { type: 'prompted' } });
}
