/** The phases `landing` and `proposed`: from an approval to `done`, or back to the agent. */
import { CroftError } from '../../../../schema/error.ts';
import { namesOf } from '../../../../schema/words.ts';
import { findStart } from '../../../adapters/git/change.ts';
import { readPull } from '../../../adapters/github/pulls.ts';
import { fingerprint } from '../../../adapters/state/stamp.ts';
import type { Croft } from '../../../croft.ts';
import { checkKey, describeFailure } from '../../checks/index.ts';
import { land, type Landing } from '../../landing/index.ts';
import { hasMachines } from '../../machines/index.ts';
import { baseOf, isIsolated, requireRepo } from '../../worktrees/index.ts';
import { isMessaged } from '../next.ts';
import { isRecorded, type ObservedTask, observeTask, type RecordedTask } from '../observe.ts';
import type { Landed, PhaseOf } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { messageFile } from '../record.ts';
import { startingPoint } from '../sharing.ts';
import { assignmentOf, checkOf, proposedMessage, trailerOf } from '../terms.ts';
import { advance, waitAndRetry } from '../write.ts';
import { turnDown, withdraw } from './approve.ts';
import { confirmClaim } from './claim.ts';
import { lastLinesOf, type StepContext } from './step.ts';
import { failTask } from './turn.ts';

export function noteLanded(
  croft: Croft,
  task: RecordedTask,
  line: string,
  landed: Landed,
  isPushed = false,
): Promise<void> {
  const needsPush = !isPushed && (hasMachines(croft) || (landed.commit !== undefined && task.project.tasks.push));
  return advance(croft, task, { event: { type: 'landed', landed, needsPush }, say: [line] });
}

/** The message that the person gave with their approval. */
function givenMessage(croft: Croft, { project, name }: ObservedTask, head: string): string | undefined {
  const given = messageFile(croft, project.key, name).read();
  return given?.head === head ? given.message : undefined;
}

/** All that a landing goes by, which a person may change while its check runs. */
function termsOf(croft: Croft, task: ObservedTask, head: string): string {
  const { project, file } = task;
  const { land, push } = project.tasks;
  const base = file?.base ?? project.worktree.base;
  return fingerprint([checkKey(project, '', checkOf(task)), base, land, push, givenMessage(croft, task, head)]);
}

/** Throws unless all still stands as it did when the landing began. */
async function requireUnchanged(
  { croft, engine }: StepContext,
  task: RecordedTask,
  head: string,
  terms: string,
): Promise<void> {
  await confirmClaim(croft, task);
  const project = croft.tree.read(task.project.key);
  const now = project && project.held === undefined && (await observeTask(croft, engine, project, task.name));
  const isStill =
    now && isRecorded(now) && now.claimState !== 'lost' && !now.wish && now.problems.length === 0 && !isMessaged(now);
  if (!isStill || termsOf(croft, now, head) !== terms)
    throw new CroftError('conflict', 'it changed while it was being landed');
}

function sendBack(croft: Croft, task: RecordedTask, landing: Extract<Landing, { onto: string }>): Promise<void> {
  const {
    onto,
    base: { name },
  } = landing;
  const output = landing.outcome === 'failed' ? landing.result.output : '';
  const cause =
    landing.outcome === 'conflict'
      ? `it conflicts with ${name} in ${namesOf(landing.files)}`
      : `${onto === task.record.start ? '' : `together with ${name}, `}${describeFailure(landing.result)}`;
  const prompt =
    landing.outcome === 'conflict'
      ? PROMPTS.conflict(cause, name, landing.files, landing.messages)
      : PROMPTS.failsWithBase(cause, name, output);
  return advance(croft, task, {
    event: { type: 'sent-back', prompt, rebase: { onto, name } },
    turnedDown: `Not landed: ${cause}. It went back to its agent.`,
    say: [`Not landed: ${cause}. It goes back to its agent.`, lastLinesOf(output)],
  });
}

function conclude(
  croft: Croft,
  task: RecordedTask,
  phase: PhaseOf<'landing'>,
  landing: Landing,
  isReworded: boolean,
): Promise<void> {
  const { name } = landing.base;
  if (landing.outcome === 'proposed') {
    const { url, commit } = landing;
    return advance(croft, task, { event: { type: 'proposed' }, pr: url, pushed: commit, say: [`Proposed: ${url}`] });
  }
  if (landing.outcome === 'landed') {
    const { commit, isPushed } = landing;
    const where = isPushed ? ', and pushed' : hasMachines(croft) ? `, in the checkout on ${croft.machine}` : '';
    const line = commit ? `Landed on ${name} as ${commit.slice(0, 7)}${where}.` : `${name} holds its work already.`;
    return noteLanded(croft, task, line, { base: name, commit }, isPushed);
  }
  if (landing.outcome === 'failed') {
    const { result } = landing;
    if (isReworded && result.kind === 'hook' && result.command === 'commit-msg')
      return withdraw(
        croft,
        task,
        turnDown(`Not landed: with your message, ${describeFailure(result)}.`, lastLinesOf(result.output)),
      );
    if (phase.failure !== undefined) {
      const advice = result.kind === 'check' ? '. To land it all the same, give it another "check"' : '';
      const cause = describeFailure({ ...result, failure: `still ${result.failure}` });
      return failTask(croft, task, `it cannot land, since ${cause}${advice}`, result.output);
    }
  }
  return sendBack(croft, task, landing);
}

export async function landWork(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, signal } = context;
  const { project, record } = task;
  const { phase, branch } = record;
  if (phase.kind !== 'landing') return;
  const assignment = assignmentOf(task);
  const { head, message, check } = phase.submission;
  if (!isIsolated(assignment) || branch === undefined || head === undefined)
    return withdraw(croft, task, turnDown('Not landed: it has no commit.'));
  const start = record.start ?? (await findStart(requireRepo(croft, project), await baseOf(croft, assignment), head));
  const given = givenMessage(croft, task, head);
  const terms = termsOf(croft, task, head);
  const landing = await land(croft, {
    assignment,
    branch,
    change: { start, head },
    message: given ?? message ?? proposedMessage(task),
    trailer: trailerOf(task),
    hasPassedHooks: given === undefined && message !== undefined,
    check: checkOf(task),
    pool: 'check',
    passed: check?.failure === undefined ? check?.key : undefined,
    candidate: phase.candidate,
    pushed: record.pushed,
    // With a push, the remote's base has what the tasks before this one have landed.
    onto: project.tasks.push ? undefined : () => startingPoint(croft, task),
    async onReady(candidate) {
      await advance(croft, task, { event: { type: 'candidate-made', candidate }, wait: record.wait });
      await requireUnchanged(context, task, head, terms);
    },
    signal,
  });
  await conclude(croft, task, phase, landing, given !== undefined);
}

export async function followPull({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { pr: url = '' } = task.record;
  const assignment = assignmentOf(task);
  const state = await readPull(requireRepo(croft, task.project), url);
  if (state === 'open') return waitAndRetry(croft, task, `its pull request is open: ${url}`);
  if (state === 'merged' && isIsolated(assignment)) {
    const { name } = await baseOf(croft, assignment, { fetch: true });
    return noteLanded(croft, task, 'Its pull request was merged.', { base: name });
  }
  await advance(croft, task, {
    event: { type: 'withdrawn' },
    pr: undefined,
    ...turnDown(`Its pull request was closed without a merge: ${url}`),
  });
}
