/** Winning a task from the other machines, and giving one up. */
import { randomUUID } from 'node:crypto';
import { CroftError, explainError, messageOf } from '../../../../schema/error.ts';
import type { Croft } from '../../../croft.ts';
import { fetchClaims, isShared, swapClaim } from '../../claims/index.ts';
import { hasMachines } from '../../machines/index.ts';
import { HoldError } from '../../runs/index.ts';
import { isIsolated, removeWorktreeIfSaved } from '../../worktrees/index.ts';
import { nextWait } from '../backoff.ts';
import { findRenamedClaim, termsOfClaim } from '../claim.ts';
import type { FoundFile } from '../files.ts';
import type { ObservedTask, RecordedTask } from '../observed.ts';
import { isOpen, isUncleared, recordFile, unclaimedFile, workerOf } from '../record.ts';
import { assignmentOf, engineOf } from '../terms.ts';
import { describeTrashed } from './end.ts';
import { discardReview } from './reviewer.ts';
import { commitBeforeRemoval } from './save.ts';
import { noteIfNoStartCommit, recordFrom, startTask } from './start.ts';
import type { StepContext } from './step.ts';

/** Gives the reason, if another machine has the task under an earlier or a later name. */
async function win(context: StepContext, task: ObservedTask, file: FoundFile): Promise<string | undefined> {
  const { croft, engine } = context;
  const { project, name, claim } = task;
  // A machine that could not do the work must not keep the others from it.
  const hold = await engine.preflight(project, engineOf(task));
  if (hold) throw new HoldError(hold);
  const record = task.record ?? (await recordFrom(engine, croft.machine, task, file));
  const terms = termsOfClaim(croft.machine, file, workerOf(record)?.chat ?? randomUUID());
  let rival: string | undefined;
  const mayClaim = async (): Promise<boolean> => (rival = await findRenamedClaim(croft, task, file)) === undefined;
  try {
    await swapClaim(croft, project.key, name, claim?.serial, terms, mayClaim);
  } catch (error) {
    if (croft.stopping.aborted || (await isShared(croft, project.key))) throw error;
    // No other machine is known to use the remote, so one that is away need not hold the work up.
    await startTask(context, task);
  }
  return rival;
}

export async function claimTask(context: StepContext, task: ObservedTask): Promise<void> {
  const { croft } = context;
  const { project, name, file } = task;
  if (!file || task.claimState !== 'free') return;
  /** With no `scope`, the reason holds all of the project's tasks. */
  const note = async (scope: string | undefined, reason: string | undefined): Promise<void> => {
    const noted = unclaimedFile(croft, project.key, scope);
    if (reason === undefined) noted.remove();
    else if (!croft.stopping.aborted) await noted.update((last) => nextWait(croft, reason, last));
  };
  if (await noteIfNoStartCommit(croft, task)) return;
  try {
    await note(name, await win(context, task, file));
    await note(undefined, undefined);
  } catch (error) {
    await note(undefined, `${croft.machine} cannot claim it: ${explainError(error)}`);
  }
}

export async function releaseClaim(
  { croft }: StepContext,
  { project, name, claim, record }: ObservedTask,
): Promise<void> {
  if (claim && !record?.moving) await swapClaim(croft, project.key, name, claim.serial, { ...claim, machine: null });
}

/** Whatever was done here stays on its branch. The file is now the other machine's to write. */
export async function letGo({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { project, name, record } = task;
  const assignment = assignmentOf(task);
  if (isIsolated(assignment) && (isOpen(record) || isUncleared(record))) {
    await commitBeforeRemoval(croft, task, assignment);
    const { kept, trashed } = await removeWorktreeIfSaved(croft, assignment);
    if (kept !== undefined) croft.log(`A worktree stays: ${kept}`);
    if (trashed) croft.log(describeTrashed(trashed));
  }
  if (task.reviewer) await discardReview(croft, task);
  recordFile(croft, project.key, name).remove();
}

/** Just before a landing, since `croft move --force` may have given the task away while this machine slept. */
export async function confirmClaim(croft: Croft, { project, record }: RecordedTask): Promise<void> {
  if (!hasMachines(croft) || record.claim === undefined) return;
  await fetchClaims(croft, project.key).catch((error: unknown) => {
    throw new CroftError('unavailable', `its claim cannot be confirmed: ${messageOf(error)}`);
  });
}
