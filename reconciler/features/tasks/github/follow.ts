/** What has happened on a task's pull request: a merge ends the task, and what asks for work goes back to its agent, once. */
import { namesOf, plural } from '../../../../schema/words.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import type { Hub } from '../../../adapters/github/api.ts';
import { type PullState, readComments, readFailures, readPullState } from '../../../adapters/github/feedback.ts';
import { hubOf } from '../../../adapters/github/forge.ts';
import type { Croft } from '../../../croft.ts';
import { mask } from '../../secrets/index.ts';
import { baseOf, isIsolated, requireRepo } from '../../worktrees/index.ts';
import { noteLanded } from '../merge-queue/outcome.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import type { Pull } from '../record.ts';
import { noteStartCommit, readStack } from '../stacks/start.ts';
import type { StepContext } from '../steps/step.ts';
import { assignmentOf } from '../terms.ts';
import { updateTask, updateRecordOnly, tell, turnDown, waitAndRetry } from '../write.ts';
import { listComments, quoteFeedback } from './text.ts';

const MAX_FAILURES = 5;
const MAX_SHOWN = 20;

/** Fetches it, so that what has been merged is here. */
export async function fetchBaseName(croft: Croft, task: RecordedTask): Promise<string> {
  const assignment = assignmentOf(task);
  return isIsolated(assignment) ? (await baseOf(croft, assignment, { fetch: true })).name : '';
}

async function noteMerge(croft: Croft, task: RecordedTask, state: PullState): Promise<void> {
  const { baseRefName, headRefOid, mergeCommit } = state;
  const { phase, pull, pushed } = task.record;
  const base = await fetchBaseName(croft, task);
  const { open, awaited } = readStack(croft, task);
  if (baseRefName === pull?.parent && open.length + awaited.length > 0) {
    await updateRecordOnly(croft, task, () => ({ pull: { ...pull, waitsIn: 'merged-into-parent' } }));
    return waitAndRetry(croft, task, `its pull request was merged into ${baseRefName}, and lands with that`);
  }
  const hasAll =
    pull?.head === submissionOf(phase).head ||
    pull?.waitsIn === 'merged-into-parent' ||
    (phase.kind === 'proposed' && !pull?.head);
  if (hasAll && (baseRefName === base || baseRefName === pull?.parent))
    return noteLanded(croft, task, 'Its pull request was merged.', {
      base,
      merged: headRefOid === pushed ? undefined : { head: headRefOid, commit: mergeCommit?.oid },
    });
  const line = hasAll
    ? `Its pull request was merged into ${baseRefName}, and not into ${base}.`
    : 'Its pull request was merged without its latest work, which needs a new one.';
  const { head } = submissionOf(phase);
  const merged = hasAll ? undefined : pull?.head;
  // What was merged is no longer a part of its change.
  const isShorter =
    merged !== undefined &&
    head !== undefined &&
    baseRefName === base &&
    (await isAncestor(requireRepo(croft, task.project), merged, head));
  if (isShorter) await noteStartCommit(croft, task, merged);
  await updateTask(croft, task, {
    event:
      isShorter && phase.kind !== 'failed'
        ? { type: 'edited' }
        : phase.kind === 'proposed'
          ? { type: 'withdrawn' }
          : undefined,
    pr: undefined,
    pull: undefined,
    ...turnDown(line),
  });
}

/** No new draft is opened until the work has changed. */
function noteClosed(croft: Croft, task: RecordedTask): Promise<void> {
  const { phase, pr, pull } = task.record;
  return updateTask(croft, task, {
    event: phase.kind === 'proposed' ? { type: 'withdrawn' } : undefined,
    pr: undefined,
    pull: { ...pull, head: submissionOf(phase).head, waitsIn: undefined },
    ...turnDown(`Its pull request was closed without a merge: ${pr}`),
  });
}

async function passOn(croft: Croft, task: RecordedTask, hub: Hub, state: PullState, pull: Pull): Promise<void> {
  const { project, record } = task;
  const { pr: url = '', phase } = record;
  const { heard = [], sentBack = 0 } = pull;
  // A check of work that the agent has changed since says nothing of the present work.
  const isCurrent = pull.head === submissionOf(phase).head;
  const isNews = (word: string): boolean => isCurrent && !heard.includes(`${word} ${state.headRefOid}`);
  const comments = (await readComments(hub, url)).filter(({ id }) => !heard.includes(id));
  const failures = isNews('failed') ? await readFailures(hub, url, state, MAX_FAILURES) : [];
  const conflicts = isNews('conflict') && state.mergeable === 'CONFLICTING';
  const marks = [failures.length > 0 && 'failed', conflicts && 'conflict'].flatMap((word) =>
    word ? `${word} ${state.headRefOid}` : [],
  );
  // With no head it is published again, which finds the conflict and has the agent resolve it.
  const next: Pull = {
    ...pull,
    heard: [...heard, ...marks, ...comments.map(({ id }) => id)],
    head: conflicts ? undefined : pull.head,
  };
  const asked = comments.filter(({ asksForWork }) => asksForWork);
  const causes = [
    failures.length > 0 && `CI has failed in ${namesOf(failures.map(({ name }) => name))}`,
    asked.length > 0 && `its pull request has ${plural(asked.length, 'review comment')}`,
  ];
  const cause = causes.filter(Boolean).join(', and ');
  const shown = listComments(comments.slice(0, MAX_SHOWN));
  if (cause === '')
    return comments.length === 0
      ? updateRecordOnly(croft, task, () => ({ pull: next, wait: undefined }))
      : updateTask(croft, task, {
          pull: next,
          say: [`Its pull request has ${plural(comments.length, 'comment')} that the agent is not given.`, shown],
        });
  if (sentBack >= project.tasks.maxAttempts) {
    const line = `Not sent to its agent, after ${plural(sentBack, 'round')} (maxAttempts): ${cause}.`;
    await updateTask(croft, task, { pull: next, ...turnDown(line, shown) });
    return tell(croft, task, 'failed', await mask(croft, project, line));
  }
  await updateTask(croft, task, {
    event: {
      type: 'sent-back',
      prompt: PROMPTS.fromGitHub(
        failures.length > 0 ? 'CI has failed on its pull request' : cause,
        await mask(croft, project, quoteFeedback(failures, asked)),
      ),
    },
    pull: { ...next, sentBack: sentBack + 1 },
    say: [`It goes back to its agent: ${cause}.`, shown],
  });
}

export async function followPull({ croft, signal }: StepContext, task: RecordedTask): Promise<void> {
  const { pr: url = '', pull } = task.record;
  const hub = hubOf(url, croft, signal);
  const state = await readPullState(hub, url);
  if (state.state === 'MERGED') return noteMerge(croft, task, state);
  if (state.state === 'CLOSED') return noteClosed(croft, task);
  const { phase } = task.record;
  // One that an earlier release has opened holds the approved work.
  const known: Pull = {
    head: phase.kind === 'proposed' && !pull ? phase.submission.head : undefined,
    ...pull,
    stamp: task.pullStamp,
  };
  // What asks for work is read again once the task has new work to push.
  if (phase.kind === 'failed') return updateRecordOnly(croft, task, () => ({ pull: known, wait: undefined }));
  // A branch in the merge queue takes no push.
  if (state.isInMergeQueue)
    return updateRecordOnly(croft, task, () => ({ pull: { ...known, waitsIn: 'queued' }, wait: undefined }));
  await passOn(croft, task, hub, state, { ...known, waitsIn: undefined });
}
