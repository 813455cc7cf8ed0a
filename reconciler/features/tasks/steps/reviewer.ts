/** The phase `reviewing`: a second run reads the work. It never approves, and whatever goes wrong with it is a finding. */
import { randomUUID } from 'node:crypto';
import { CLAUDE } from '../../../../schema/engines.ts';
import { explainError } from '../../../../schema/error.ts';
import type { Finding } from '../../../../schema/evidence.ts';
import { oneLine, plural } from '../../../../schema/words.ts';
import { readPatch } from '../../../adapters/git/diff.ts';
import type { Croft } from '../../../croft.ts';
import { tidyFindings } from '../../evidence/index.ts';
import { removeRunDir, HoldError, worktreeSetupOf } from '../../runs/index.ts';
import { mask } from '../../secrets/index.ts';
import {
  forceRemoveWorktree,
  isIsolated,
  prepareWorktree,
  requireRepo,
  reviewAssignment,
  worktreeRepoOf,
} from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import type { Submission } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { reviewerOf, workerOf } from '../record.ts';
import { assignmentOf, reviewerIdOf, reviewerProfileOf } from '../terms.ts';
import { updateTask } from '../write.ts';
import type { StepContext } from './step.ts';
import { submit } from './submit.ts';

export async function askReviewer(croft: Croft, task: RecordedTask, start: string, work: Submission): Promise<void> {
  const { project, record, file } = task;
  const prompt = PROMPTS.review({
    task: file?.prompt ?? '',
    start,
    diff: await readPatch(requireRepo(croft, project), { from: start, to: work.head }),
    summary: workerOf(record)?.summary,
    findings: tidyFindings(work.findings ?? []),
    remarks: 'tries' in record.phase ? record.phase.tries.remarks : undefined,
  });
  await updateTask(croft, task, {
    event: { type: 'reviewer-asked', submission: work, prompt },
    runs: [...record.runs, { role: 'reviewer', chat: randomUUID() }],
  });
}

function submitWith(context: StepContext, task: RecordedTask, more: Finding[]): Promise<void> | undefined {
  const { phase } = task.record;
  if (phase.kind !== 'reviewing') return undefined;
  return submit(context, task, { ...phase.checked, findings: [...(phase.checked.findings ?? []), ...more] });
}

const failureOf = (cause: string): Finding[] => [
  { code: 'reviewer', message: `The reviewer failed: ${oneLine(cause)}` },
];

export function openReviewer({ engine }: StepContext, task: RecordedTask): Promise<void> {
  const checkout = reviewAssignment(task.project, task.name);
  return engine.open(reviewerIdOf(task), checkout, reviewerProfileOf(task), reviewerOf(task.record)?.chat ?? '');
}

export async function startReviewer(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft, engine, signal } = context;
  const { project, name, record } = task;
  const { phase } = record;
  const source = assignmentOf(task);
  if (phase.kind !== 'reviewing' || !phase.prompt || !isIsolated(source)) return;
  const profile = reviewerProfileOf(task);
  const hold = profile.engine === CLAUDE ? undefined : await engine.preflight(project, profile.engine);
  if (hold) return submitWith(context, task, failureOf(`${hold.reason}. ${hold.hint}`));
  const checkout = reviewAssignment(project, name);
  try {
    const worktreeSetup = { ...worktreeSetupOf(croft, checkout, signal), lender: worktreeRepoOf(croft, source) };
    await prepareWorktree(croft, checkout, worktreeSetup, phase.checked.head);
  } catch (error) {
    if (signal.aborted || error instanceof HoldError) throw error;
    return submitWith(context, task, failureOf(explainError(error)));
  }
  await openReviewer(context, task);
  await engine.prompt(reviewerIdOf(task), phase.prompt.tag, phase.prompt.text);
  await updateTask(croft, task, { event: { type: 'prompted' } });
}

/** Its remarks, or why there is no review. */
function readReview({ reviewer, project }: RecordedTask): Finding[] | string {
  const { activity, lastTurn, promptFailure, reason } = reviewer?.run ?? {};
  if (activity === 'working') return reason ?? `it took over ${plural(project.tasks.maxMinutes, 'minute')}.`;
  if (!lastTurn) return promptFailure ?? 'it has gone, and left no answer.';
  const { end, text, finish } = lastTurn;
  if (end !== 'reply') return `its turn was cut short. ${text}`;
  if (!finish) return `it did not call finish. It said: ${text}`;
  if (finish.outcome !== 'done' && finish.remarks.length === 0) return finish.summary;
  return finish.remarks.map(({ file, line, text }) => ({
    code: 'reviewer',
    message: text,
    file: file?.replace(/^.*\/\.work\/\.review-[^/]+\/|^\.\//, ''),
    line: file === undefined ? undefined : line,
  }));
}

/** Remarks go back to the worker once. Those of the next review stand. */
export async function noteReviewerReply(context: StepContext, task: RecordedTask): Promise<void> {
  const { croft } = context;
  const { phase } = task.record;
  if (phase.kind !== 'reviewing') return;
  const review = await mask(croft, task.project, readReview(task));
  if (typeof review === 'string') return submitWith(context, task, failureOf(review));
  if (review.length === 0 || phase.tries.remarks) return submitWith(context, task, review);
  const remarks = tidyFindings(review);
  await updateTask(croft, task, {
    event: { type: 'remarked', remarks, prompt: PROMPTS.remarks(review) },
    say: [`The reviewer has ${plural(review.length, 'remark')}, for the agent.`, undefined, remarks],
  });
}

export async function discardReview(croft: Croft, { project, name }: RecordedTask): Promise<void> {
  const checkout = reviewAssignment(project, name);
  await removeRunDir(croft, checkout);
  await forceRemoveWorktree(croft, checkout);
}

/** First its run ends, and then its checkout goes. */
export function dismissReviewer({ croft, engine }: StepContext, task: RecordedTask): Promise<void> {
  return task.reviewer?.run ? engine.close(reviewerIdOf(task)) : discardReview(croft, task);
}
