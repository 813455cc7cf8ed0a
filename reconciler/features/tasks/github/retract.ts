/** Closes a pull request, or makes it a draft, once its work is no longer to be merged. */
import { readPullState } from '../../../adapters/github/feedback.ts';
import { hubOf } from '../../../adapters/github/forge.ts';
import { changePull } from '../../../adapters/github/pulls.ts';
import type { RecordedTask } from '../observed.ts';
import { choresOf } from '../phase.ts';
import { openPullOf, type Pull } from '../record.ts';
import type { StepContext } from '../steps/step.ts';
import { updateTask, type Update } from '../write.ts';

type Unwanted = NonNullable<Pull['unwanted']>;

/** For the update that stops the task or takes its approval back. A step of its own then tells GitHub. */
export function askToRetract({ record }: RecordedTask, becomes: Unwanted['becomes']): Pick<Update, 'pull'> {
  const url = openPullOf(record);
  return url === undefined ? {} : { pull: { ...record.pull, unwanted: { url, becomes } } };
}

/** Gives what is to be said of it. */
async function tellGitHub({ croft, signal }: StepContext, { url, becomes }: Unwanted): Promise<string | undefined> {
  const hub = hubOf(url, croft, signal);
  const { id: pullRequestId, state, isDraft } = await readPullState(hub, url);
  if (state === 'MERGED') return `Its pull request had been merged by then: ${url}`;
  if (state === 'CLOSED' || (isDraft && becomes === 'draft')) return undefined;
  await changePull(hub, becomes === 'draft' ? 'convertPullRequestToDraft' : 'closePullRequest', { pullRequestId });
  return `Its pull request is ${becomes === 'draft' ? 'a draft again' : 'closed'}: ${url}`;
}

export async function retract(context: StepContext, task: RecordedTask): Promise<void> {
  const { pull, phase, pr, removed, unwritten } = task.record;
  const { unwanted } = pull ?? {};
  const line = unwanted && (await tellGitHub(context, unwanted));
  await updateTask(context.croft, task, {
    event: choresOf(phase).includes('retract') ? { type: 'chore-done', chore: 'retract' } : undefined,
    pr: unwanted?.becomes === 'closed' && phase.kind === 'dropped' ? undefined : pr,
    pull: { ...pull, unwanted: undefined },
    removed,
    keepsStatus: !unwritten,
    say: removed || line === undefined ? undefined : [line],
  });
}
