/** The phase `preparing`: ready the worktree, then send the prompt. */
import { explainError } from '../../../../schema/error.ts';
import { branchTip } from '../../../adapters/git/branches.ts';
import { isGitFault } from '../../../adapters/git/errors.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import { describeFailure, resultOfSetup } from '../../checks/index.ts';
import { furnishingOf, HoldError, prepareAssignment, SetupError } from '../../runs/index.ts';
import {
  baseOf,
  furnish,
  isIsolated,
  type Isolated,
  rebaseWork,
  requireRepo,
  worktreeOf,
} from '../../worktrees/index.ts';
import type { RecordedTask } from '../observe.ts';
import type { Rebase } from '../phase.ts';
import { startingPoint } from '../sharing.ts';
import { assignmentOf } from '../terms.ts';
import { advance, amend } from '../write.ts';
import { saveWork } from './save.ts';
import type { StepContext } from './step.ts';
import { failTask, openWorker } from './turn.ts';

/** For a branch that does not exist yet. It is noted before the branch is made, so that no crash can lose it. */
async function chooseStart({ croft }: StepContext, task: RecordedTask, after?: string): Promise<string | undefined> {
  const assignment = assignmentOf(task);
  if (!isIsolated(assignment) || (await branchTip(requireRepo(croft, task.project), task.record.branch ?? '')))
    return undefined;
  const start = after ?? (await baseOf(croft, assignment, { fetch: true })).tip;
  await amend(croft, task, () => ({ start }));
  return start;
}

async function rebase(
  context: StepContext,
  task: RecordedTask,
  assignment: Isolated,
  { onto, name }: Rebase,
): Promise<void> {
  const { croft, signal } = context;
  const repo = requireRepo(croft, task.project);
  const worktree = worktreeOf(croft, assignment);
  const change = await saveWork(croft, task, assignment);
  const isDone = (await isAncestor(worktree, change.start, onto)) && (await isAncestor(worktree, onto, change.head));
  const { conflicts = [] } = isDone ? {} : await rebaseWork(repo, worktree, change, onto, `Merge ${name}`);
  await amend(croft, task, () => ({ start: onto }));
  if (isDone) return;
  // The new base may need other packages. But `setup` cannot work on conflict markers, and the agent can go on without.
  const furnishing = conflicts.length > 0 ? {} : furnishingOf(croft, assignment, signal);
  await furnish(repo, worktree, furnishing).catch((error: unknown) => {
    signal.throwIfAborted();
    croft.log(`${worktree.root} could not be set up again: ${explainError(error)}`);
  });
}

export async function prepare(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, engine, signal } = context;
  const { phase, start } = task.record;
  if (phase.kind !== 'preparing') return;
  const assignment = assignmentOf(task);
  const after = start === undefined ? await startingPoint(croft, task) : undefined;
  try {
    await prepareAssignment(croft, assignment, signal, await chooseStart(context, task, after));
  } catch (error) {
    if (signal.aborted || error instanceof HoldError || isGitFault(error, 'locked')) throw error;
    if (!(error instanceof SetupError))
      return failTask(croft, task, `its worktree could not be made: ${explainError(error).replace(/\.$/, '')}`);
    const check = resultOfSetup(error);
    return failTask(croft, task, describeFailure(check), check.output, { check });
  }
  if (phase.rebase && isIsolated(assignment)) await rebase(context, task, assignment, phase.rebase);
  await openWorker(context, task);
  await engine.prompt(task.id, phase.prompt.tag, phase.prompt.text);
  await advance(croft, task, { event: { type: 'prompted' } });
}
