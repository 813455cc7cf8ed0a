/** The phase `checking`: commit the work, run the hooks and the check, and then ask for review or for another attempt. */
import { countTokens, formatUsd } from '../../../../schema/usage.ts';
import { namesOf, plural } from '../../../../schema/words.ts';
import { treeOf } from '../../../adapters/git/branches.ts';
import { type Change, findMarkers } from '../../../adapters/git/change.ts';
import { compareRange } from '../../../adapters/git/diff.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import { returnToBranch } from '../../../adapters/git/work.ts';
import type { Croft } from '../../../croft.ts';
import { describeFailure, verify } from '../../checks/index.ts';
import { splitMessage, withTrailer } from '../../landing/index.ts';
import { prepareAssignment, runCommand, takeRefusals } from '../../runs/index.ts';
import { usageOfChat } from '../../usage/index.ts';
import {
  findUncommittable,
  isIsolated,
  type Isolated,
  listLeftOut,
  readWork,
  switchTo,
  worktreeOf,
} from '../../worktrees/index.ts';
import { isMessaged } from '../next.ts';
import { isRecorded, observeTask, type RecordedTask } from '../observe.ts';
import type { Prompt, Submission } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { workerOf } from '../record.ts';
import { shareBranch } from '../sharing.ts';
import { assignmentOf, checkOf, proposedMessage, trailerOf } from '../terms.ts';
import { advance } from '../write.ts';
import { commitWork } from './save.ts';
import { lastLinesOf, type StepContext } from './step.ts';

const MAX_LEFT_OUT = 100;

/** What the entry says of work that has passed, before and after what it has cost. */
interface About {
  size?: string;
  more?: string[];
}

async function retry(
  croft: Croft,
  task: RecordedTask,
  fault: string,
  prompt: Prompt,
  submission: Submission = {},
): Promise<void> {
  const { maxAttempts } = task.project.tasks;
  const output = lastLinesOf(submission.check?.output);
  const refusals = await takeRefusals(croft, assignmentOf(task));
  const end = refusals === undefined ? '.' : `. ${refusals}`;
  return advance(croft, task, {
    event: { type: 'check-failed', submission, fault, prompt, maxAttempts },
    say: (phase) =>
      'tries' in phase
        ? [`Attempt ${phase.tries.failed} of ${maxAttempts}: ${fault}${end}`, output]
        : [`Failed: ${phase.kind === 'failed' ? phase.reason : fault}${end}`, output],
  });
}

/** Gives the change, or what the agent has to put right first. */
async function commitTurn(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
): Promise<(Change & { base: string }) | { fault: string }> {
  const worktree = worktreeOf(croft, assignment);
  const { branch = '' } = task.record;
  if (!(await returnToBranch(worktree, branch))) return { fault: `the worktree is no longer on its branch, ${branch}` };
  const fault = await findUncommittable(worktree);
  if (fault !== undefined) return { fault };
  const change = await commitWork(croft, task, assignment);
  const marked = await findMarkers(worktree, change);
  return marked.length > 0 ? { fault: `conflict markers are left in ${namesOf(marked)}` } : change;
}

async function describeChange(repo: Repo, { start, head }: Change, message = '', leftOut: string[]): Promise<About> {
  const files = await compareRange(repo, { from: start, to: head }, (comparison) => comparison.files);
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const ignored = leftOut.length === 0 ? [] : [`Ignored by git, and so left out: ${namesOf(leftOut)}.`];
  if (files.length === 0)
    return { size: `${leftOut.length === 0 ? 'Nothing' : 'No tracked file'} has changed.`, more: ignored };
  return {
    size: `${plural(files.length, 'file')}, +${total('added')} −${total('removed')}.`,
    more: [`It would land as "${splitMessage(message).subject}".`, ...ignored],
  };
}

async function describeUsage(croft: Croft, { project, record }: RecordedTask): Promise<string> {
  const usage = await usageOfChat(croft, project, workerOf(record)?.chat ?? '');
  return `${[`${countTokens(usage).toLocaleString('en')} tokens`, formatUsd(usage.usd)].filter(Boolean).join(', ')}.`;
}

/** A message may have set the agent to work again while the check ran. */
async function isOvertaken({ croft, engine }: StepContext, { project, name }: RecordedTask): Promise<boolean> {
  const now = await observeTask(croft, engine, project, name);
  return !isRecorded(now) || isMessaged(now);
}

async function conclude(croft: Croft, task: RecordedTask, submission: Submission, about: About = {}): Promise<void> {
  const { check } = submission;
  if (check?.failure !== undefined) {
    const fault = describeFailure(check);
    const prompt =
      check.kind === 'hook' && check.command === 'commit-msg'
        ? PROMPTS.messageRefused(fault, check.output, proposedMessage(task))
        : PROMPTS.notReady(fault, check.output);
    return retry(croft, task, fault, prompt, submission);
  }
  const facts = [
    'Ready for review.',
    check ? 'The check passed.' : 'No check is set.',
    about.size,
    await describeUsage(croft, task),
    ...(about.more ?? []),
    await takeRefusals(croft, assignmentOf(task)),
  ];
  await advance(croft, task, {
    event: { type: 'check-passed', submission },
    say: [facts.filter(Boolean).join(' '), workerOf(task.record)?.summary],
  });
}

async function checkChange(context: StepContext, task: RecordedTask, assignment: Isolated): Promise<void> {
  const { croft, signal } = context;
  const worktree = worktreeOf(croft, assignment);
  const committed = await commitTurn(croft, task, assignment);
  if ('fault' in committed) return retry(croft, task, committed.fault, PROMPTS.notReady(committed.fault));
  const { head, message, result } = await verify(croft, {
    source: assignment,
    pool: 'check',
    change: committed,
    check: checkOf(task),
    message: withTrailer(proposedMessage(task), trailerOf(task)),
    mayReformat: true,
    signal,
  });
  if (await isOvertaken(context, task)) return;
  if (head !== committed.head) {
    // What the hooks have changed goes on the branch. If a person has edited the worktree meanwhile, all is checked again.
    if ((await readWork(worktree, committed.start)) !== (await treeOf(worktree, committed.head))) return;
    await switchTo(worktree, head);
  }
  const leftOut = await listLeftOut(worktree);
  const submission = { head, base: committed.base, message, check: result, leftOut: leftOut.slice(0, MAX_LEFT_OUT) };
  if (result?.failure !== undefined) return conclude(croft, task, submission);
  const change = { ...committed, head };
  const { size, more = [] } = await describeChange(worktree, change, message, leftOut);
  const remote = await shareBranch(croft, task, assignment, change, signal);
  await conclude(croft, task, submission, { size, more: remote ? [...more, `Its branch is on ${remote}.`] : more });
}

export async function checkWork(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, signal } = context;
  const assignment = assignmentOf(task);
  await prepareAssignment(croft, assignment, signal);
  if (isIsolated(assignment)) return checkChange(context, task, assignment);
  const command = checkOf(task);
  const check =
    command === undefined
      ? undefined
      : { kind: 'check' as const, command, ...(await runCommand(croft, assignment, command, { signal })) };
  if (!(await isOvertaken(context, task))) await conclude(croft, task, { check });
}
