/** Moves a submitted task onto what its parents have now. It stays in review, or approved, if its own change is the same. */
import { CroftError } from '../../../../schema/error.ts';
import { namesOf } from '../../../../schema/words.ts';
import { branchTip, treeOf } from '../../../adapters/git/branches.ts';
import { type Change, findStart, isSameChange } from '../../../adapters/git/change.ts';
import { returnToBranch } from '../../../adapters/git/work.ts';
import { writeAtomic } from '../../../adapters/state/disk.ts';
import { CheckLog, type CheckResult, checkTree, describeFailure } from '../../checks/index.ts';
import { sift } from '../../landing/index.ts';
import { prepareAssignment } from '../../runs/index.ts';
import {
  baseOf,
  isIsolated,
  type Isolated,
  readWork,
  rebaseWork,
  requireRepo,
  worktreeRepoOf,
} from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import { type Prompt, type Rebase, submissionOf } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { logFile } from '../record.ts';
import { shareBranch } from '../sharing.ts';
import { isOvertaken } from '../steps/check.ts';
import { setUpAgain } from '../steps/prepare.ts';
import { lastLinesOf, type StepContext } from '../steps/step.ts';
import { restate } from '../steps/submit.ts';
import { assignmentOf, checkOf, hasOwnCheck } from '../terms.ts';
import { updateTask } from '../write.ts';
import { needsRestack } from './parents.ts';
import { readStack, startingAt, startingPoint } from './start.ts';

const KEPT_HEADS = 20;
const LEAD = 'Your work is not ready, since what it builds on has changed';

interface Move extends Rebase {
  assignment: Isolated;
  change: Change;
}

function returnToAgent(
  { croft }: StepContext,
  task: RecordedTask,
  { onto, name }: Move,
  cause: string,
  prompt: Prompt,
  output = '',
): Promise<void> {
  const wasApproved = task.record.phase.kind === 'landing';
  return updateTask(croft, task, {
    event: { type: 'sent-back', prompt, rebase: { onto, name } },
    ...(wasApproved && { turnedDown: `Not landed: ${cause}. It went back to its agent.` }),
    say: [`What it is after has changed, and ${cause}. It goes back to its agent.`, lastLinesOf(output)],
  });
}

/** Gives the result for the moved files, or undefined where the agent has been told why they do not pass. */
async function tryMove(
  context: StepContext,
  task: RecordedTask,
  move: Move,
  log: CheckLog,
): Promise<{ tree: string; check?: CheckResult } | undefined> {
  const { croft, signal } = context;
  const { assignment: source, change, onto, name } = move;
  const command = checkOf(task);
  const passed = submissionOf(task.record.phase).check;
  let check: CheckResult | undefined;
  const run = async (command: string, tree: string): Promise<CheckResult> => {
    const keys = passed?.failure === undefined ? [passed?.key] : [];
    const result = await checkTree(
      croft,
      { source, pool: 'check', check: command, onto, passed: keys, log, signal },
      tree,
    );
    check = result.key === passed?.key && passed?.failure === undefined ? (passed ?? result) : result;
    return result;
  };
  const repo = requireRepo(croft, task.project);
  const { joined, conflicts, culprits, baseFailure } = await sift(
    repo,
    onto,
    [{ name: task.name, change, after: [] }],
    {
      check: (tree) => (command === undefined ? undefined : run(command, tree)),
      blamesTaskOnly: hasOwnCheck(task),
    },
  );
  if (baseFailure)
    throw new CroftError('conflict', `it cannot be moved onto ${name}, on which ${describeFailure(baseFailure)}`);
  if (await isOvertaken(context, task)) return undefined;
  for (const { files, messages } of conflicts) {
    const cause = `it conflicts with ${name} in ${namesOf(files)}`;
    await returnToAgent(context, task, move, cause, PROMPTS.conflict(`${LEAD}: ${cause}`, name, files, messages));
  }
  for (const { result } of culprits) {
    const cause = `together with ${name}, ${describeFailure(result)}`;
    await returnToAgent(
      context,
      task,
      move,
      cause,
      PROMPTS.failsWithBase(`${LEAD}: ${cause}`, name, result.output),
      result.output,
    );
  }
  return joined[0] && { tree: joined[0].tree, check };
}

/** A person may have edited its worktree, or an earlier move was cut short. */
async function isEdited(
  { croft }: StepContext,
  { record }: RecordedTask,
  { assignment, change }: Move,
): Promise<boolean> {
  const worktree = worktreeRepoOf(croft, assignment);
  return (
    (await branchTip(worktree, record.branch ?? '')) !== change.head ||
    !(await returnToBranch(worktree, record.branch ?? '')) ||
    (await readWork(worktree, change.start)) !== (await treeOf(worktree, change.head))
  );
}

export async function restack(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, signal } = context;
  const { project, record } = task;
  const submission = submissionOf(record.phase);
  const assignment = assignmentOf(task);
  const stack = readStack(croft, task);
  if (!isIsolated(assignment) || submission.head === undefined || !needsRestack(task, stack)) return;
  const target = await startingPoint(croft, task, stack);
  if (!target) return;
  const repo = requireRepo(croft, project);
  const start = record.start ?? (await findStart(repo, await baseOf(croft, assignment), submission.head));
  const move = { ...target, assignment, change: { start, head: submission.head } };
  const { onto, name, change } = move;
  await prepareAssignment(croft, assignment, signal);
  const log = new CheckLog();
  const tried = await tryMove(context, task, move, log);
  if (!tried) return;
  const checkAgain = (line: string, facts = {}): Promise<void> =>
    updateTask(croft, task, {
      ...facts,
      event: { type: 'edited' },
      ...(record.phase.kind === 'landing' && { turnedDown: `Its approval no longer holds. ${line}` }),
      say: [line],
    });
  if (await isEdited(context, task, move)) return checkAgain('Its worktree has been edited, so it is checked again.');

  const worktree = worktreeRepoOf(croft, assignment);
  const isSame = await isSameChange(repo, change, { start: onto, head: tried.tree });
  const facts = await startingAt(repo, onto);
  const { head } = await rebaseWork(repo, worktree, change, onto, `Move onto ${name}`);
  if (isSame) {
    if (log.text !== '') await writeAtomic(logFile(croft, project.key, task.name), log.text);
    const formerHeads = [...(submission.formerHeads ?? []), change.head].slice(-KEPT_HEADS);
    const findings = submission.findings?.filter(({ code }) => code !== 'conflict');
    await shareBranch(croft, { ...task, record: { ...record, ...facts } }, { head, findings }, signal);
    await updateTask(croft, task, {
      ...facts,
      event: { type: 'updated', submission: { ...submission, head, formerHeads, findings, check: tried.check } },
      rounds: record.rounds?.map((round) => (round.head === change.head ? { ...round, start: onto, head } : round)),
      say: (phase) =>
        restate(phase, `It was moved onto ${name}, with the same change.${tried.check ? ' The check passed.' : ''}`),
    });
  } else await checkAgain(`It was moved onto ${name}, which has altered its change, so it is checked again.`, facts);
  if (tried.tree !== (await treeOf(repo, change.head))) await setUpAgain(context, assignment);
}
