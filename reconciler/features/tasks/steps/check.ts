/** The phase `checking`: commit the work, run the hooks and the check, and gather the findings or ask for another attempt. */
import { verdictOf } from '../../../../schema/evidence.ts';
import { namesOf } from '../../../../schema/words.ts';
import { treeOf } from '../../../adapters/git/branches.ts';
import { type Change, findMarkers } from '../../../adapters/git/change.ts';
import { compareRange, sizeOf } from '../../../adapters/git/diff.ts';
import { readLayers } from '../../../adapters/git/stack.ts';
import { returnToBranch } from '../../../adapters/git/work.ts';
import { writeAtomic } from '../../../adapters/state/disk.ts';
import type { Croft } from '../../../croft.ts';
import { CheckLog, type CheckResult, describeFailure, verify } from '../../checks/index.ts';
import { gatherFindings } from '../../evidence/index.ts';
import { withTrailer } from '../../landing/index.ts';
import { prepareAssignment, runCommand } from '../../runs/index.ts';
import {
  findUncommittable,
  isIsolated,
  type Isolated,
  listLeftOut,
  readWork,
  switchTo,
  worktreeRepoOf,
} from '../../worktrees/index.ts';
import { takeInAdditions } from '../github/others.ts';
import { isMessaged } from '../next.ts';
import { isRecorded, observeTask } from '../observe.ts';
import type { RecordedTask } from '../observed.ts';
import type { Prompt, Submission } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { logFile, workerOf } from '../record.ts';
import { assignmentOf, checkOf, proposedMessage, trailerOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import { askReviewer } from './reviewer.ts';
import { commitOnBranch } from './save.ts';
import { lastLinesOf, type StepContext } from './step.ts';
import { findingsOfRun, submit, usageOf } from './submit.ts';
import { withRefusals } from './turn.ts';

const MAX_LEFT_OUT = 100;

/** What has come of one look at the work. With a `fault`, there is nothing that could land. */
type Checked = Submission & { fault?: string; start?: string };

/** Work that its agent has not finished goes to the person as it is, and not back to the agent. */
const isUnfinished = ({ record }: RecordedTask): boolean => workerOf(record)?.unfinished !== undefined;

function promptAfter(task: RecordedTask, fault: string, check?: CheckResult): Prompt {
  return check?.kind === 'hook' && check.command === 'commit-msg'
    ? PROMPTS.messageRefused(fault, check.output, proposedMessage(task))
    : PROMPTS.notReady(fault, check?.output);
}

export async function noteFailedAttempt(
  croft: Croft,
  task: RecordedTask,
  fault: string,
  submission: Submission,
): Promise<void> {
  const { maxAttempts } = task.project.tasks;
  const { check } = submission;
  const entryOf = (line: string): [string, string] => [withRefusals(croft, task, line), lastLinesOf(check?.output)];
  return updateTask(croft, task, {
    event: { type: 'check-failed', submission, fault, prompt: promptAfter(task, fault, check), maxAttempts },
    usd: (await usageOf(croft, task)).usd ?? undefined,
    say: (phase) =>
      'tries' in phase
        ? entryOf(`Attempt ${phase.tries.failed} of ${maxAttempts}: ${fault}.`)
        : entryOf(`Failed: ${phase.kind === 'failed' ? phase.reason : fault}.`),
  });
}

/** Gives the change, or what the agent has to put right first. */
async function commitOrFindFault(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
): Promise<(Change & { base: string }) | { fault: string }> {
  const worktree = worktreeRepoOf(croft, assignment);
  const { branch = '' } = task.record;
  if (!(await returnToBranch(worktree, branch))) return { fault: `the worktree is no longer on its branch, ${branch}` };
  const fault = await findUncommittable(worktree);
  if (fault !== undefined) return { fault };
  const change = await takeInAdditions(croft, task, assignment, await commitOnBranch(croft, task, assignment));
  const marked = await findMarkers(worktree, change);
  return marked.length > 0 ? { fault: `conflict markers are left in ${namesOf(marked)}` } : change;
}

/** A message may have set the agent to work again while the check ran. */
export async function isOvertaken({ croft, engine }: StepContext, { project, name }: RecordedTask): Promise<boolean> {
  const now = await observeTask(croft, engine, project, name);
  return !isRecorded(now) || isMessaged(now);
}

/** Undefined if the work has changed meanwhile. */
async function checkChange(
  context: StepContext,
  task: RecordedTask,
  source: Isolated,
  log: CheckLog,
): Promise<Checked | undefined> {
  const { croft, signal } = context;
  const worktree = worktreeRepoOf(croft, source);
  const committed = await commitOrFindFault(croft, task, source);
  if ('fault' in committed) return committed;
  const { start, base } = committed;
  const trial = { source, check: checkOf(task), log, signal };
  const verified = await verify(croft, {
    ...trial,
    pool: 'check',
    change: committed,
    message: withTrailer(proposedMessage(task), trailerOf(task)),
    mayReformat: true,
  });
  const { head, message, result } = verified;
  if (await isOvertaken(context, task)) return undefined;
  if (head !== committed.head) {
    // What the hooks have changed goes on the branch. If a person has edited the worktree meanwhile, all is checked again.
    if ((await readWork(worktree, start)) !== (await treeOf(worktree, committed.head))) return undefined;
    await switchTo(worktree, head);
  }
  const leftOut = await listLeftOut(worktree);
  const size = await compareRange(worktree, { from: start, to: head }, ({ files }) => sizeOf(files));
  const checked = { start, head, base, message, check: result, size, leftOut: leftOut.slice(0, MAX_LEFT_OUT) };
  if (result?.failure !== undefined && !isUnfinished(task)) return checked;
  const isStacked = (await readLayers(worktree, start)).length > 0;
  const findings = await gatherFindings(croft, { ...trial, change: { start, head }, isStacked, verified, leftOut });
  return { ...checked, findings };
}

async function checkFolder({ croft, signal }: StepContext, task: RecordedTask, log: CheckLog): Promise<Checked> {
  const command = checkOf(task);
  if (command === undefined) return {};
  const ran = await runCommand(croft, assignmentOf(task), command, { signal, onOutput: log.of(command) });
  return { check: { kind: 'check', command, ...ran } };
}

export async function checkWork(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, signal } = context;
  const assignment = assignmentOf(task);
  await prepareAssignment(croft, assignment, signal);
  const log = new CheckLog();
  const checked = await (isIsolated(assignment)
    ? checkChange(context, task, assignment, log)
    : checkFolder(context, task, log));
  if (!checked || (await isOvertaken(context, task))) return;
  const { fault, start, ...work } = checked;
  if (work.check) await writeAtomic(logFile(croft, task.project.key, task.name), log.text);
  const failure = work.check?.failure === undefined ? fault : describeFailure(work.check);
  if (failure !== undefined && !isUnfinished(task)) return noteFailedAttempt(croft, task, failure, work);

  const findings = [...findingsOfRun(croft, task), ...(work.findings ?? [])];
  if (fault !== undefined) findings.push({ code: 'unfinished', message: `It has nothing to land, since ${fault}.` });
  return task.project.tasks.review && start !== undefined && verdictOf(findings) !== 'unfinished'
    ? askReviewer(croft, task, start, { ...work, findings })
    : submit(context, task, { ...work, findings });
}
