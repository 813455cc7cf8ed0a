/** Undoes a task that has landed. The reverse of its change goes through the merge queue like any other. */
import { slugOf } from '../../../../schema/names.ts';
import { REVERT_ASKED, REVERTED } from '../../../../schema/task.ts';
import { namesOf } from '../../../../schema/words.ts';
import { type Change, reverseOf } from '../../../adapters/git/change.ts';
import { readMessages } from '../../../adapters/git/log.ts';
import { readPullState } from '../../../adapters/github/feedback.ts';
import { hubOf } from '../../../adapters/github/forge.ts';
import type { Croft } from '../../../croft.ts';
import { describeFailure, forgetFailures } from '../../checks/index.ts';
import { type FinalLanding, splitMessage, type Work } from '../../landing/index.ts';
import { addChangelogLine } from '../../notes/index.ts';
import { type Isolated, requireRepo } from '../../worktrees/index.ts';
import { fetchBaseName } from '../github/follow.ts';
import type { RecordedTask } from '../observed.ts';
import type { Landed, PhaseOf } from '../phase.ts';
import { statusOf } from '../record.ts';
import { lastLinesOf, type StepContext } from '../steps/step.ts';
import { titleOf } from '../terms.ts';
import { updateTask, updateRecordOnly, tell, turnDown } from '../write.ts';
import { findLandedChange } from './history.ts';
import { describeCommit, needsPush } from './outcome.ts';

/** Gives the change to undo, or why there is none. */
async function findUndone(croft: Croft, task: RecordedTask): Promise<Change | string> {
  const { record } = task;
  if (record.phase.kind !== 'done') return `it is ${statusOf(record)}, and has not landed`;
  if (record.plan) return 'a plan lands nothing itself. Revert its tasks';
  if (record.branch === undefined) return 'its project has no repository';
  const missing = record.phase.landed?.merged
    ? `others have added to its pull request, and git cannot find all that was merged. If the remote was away, try again. Otherwise revert it there: ${record.pr}`
    : 'its commit is not in the repository';
  return (await findLandedChange(croft, task)) ?? missing;
}

export async function askRevert({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const undone = await findUndone(croft, task);
  if (typeof undone === 'string') return updateTask(croft, task, turnDown(`Not reverted: ${undone}.`));
  await forgetFailures(croft);
  await updateTask(croft, task, {
    event: { type: 'revert-asked', undone },
    turnedDown: undefined,
    say: [REVERT_ASKED],
  });
}

/** With the message that `git revert` would write. Like that, it runs no hook. */
export async function revertOf(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
  { undone, submission, landed, candidate }: PhaseOf<'reverting'>,
): Promise<Work> {
  const { project, name, record } = task;
  const repo = requireRepo(croft, project);
  const wasMerged = [submission.head, landed?.merged?.head].includes(undone.head);
  const original = wasMerged
    ? submission.message
    : (await readMessages(repo, `${undone.start}..${undone.head}`)).at(-1);
  const { subject } = splitMessage(original ?? titleOf(task));
  return {
    name,
    after: [],
    assignment,
    branch: (record.branch ?? '').replace(/^(croft.)task/, '$1revert'),
    change: await reverseOf(repo, undone),
    message: `Revert "${subject}"${wasMerged ? '' : `\n\nThis reverts commit ${undone.head}.`}`,
    trailer: `Croft-Revert: ${slugOf(project.key)}/${name}`,
    hasPassedHooks: true,
    candidate,
  };
}

async function noteReverted(
  croft: Croft,
  task: RecordedTask,
  how: string,
  revert: Landed,
  mustPush = false,
): Promise<void> {
  await addChangelogLine(croft, task.project, `Reverted the task ${task.name}: ${titleOf(task)}`);
  await updateTask(croft, task, {
    event: { type: 'reverted', revert, needsPush: mustPush },
    turnedDown: undefined,
    say: [`${REVERTED} ${how}.`],
  });
}

async function keepLanded(croft: Croft, task: RecordedTask, cause: string, output?: string): Promise<void> {
  const line = `Not reverted: ${cause}.`;
  await updateTask(croft, task, { event: { type: 'not-reverted' }, ...turnDown(line, lastLinesOf(output)) });
  tell(croft, task, 'failed', line);
}

export function concludeRevert(croft: Croft, task: RecordedTask, landing: FinalLanding): Promise<void> {
  const { name: base } = landing.base;
  switch (landing.outcome) {
    case 'proposed':
      return updateTask(croft, task, {
        event: { type: 'proposed', url: landing.url },
        say: [`Its revert is proposed: ${landing.url}`],
      });
    case 'landed': {
      const { commit, isPushed } = landing;
      const how = commit
        ? describeCommit(croft, base, commit, isPushed)
        : `with no commit, since ${base} has none of its work`;
      return noteReverted(croft, task, how, { base, commit }, needsPush(croft, task, { base, commit }, isPushed));
    }
    case 'conflict':
      return keepLanded(
        croft,
        task,
        `later work on ${base} has changed ${namesOf(landing.files)}. Revert that first, or use "git revert"`,
      );
    case 'failed':
      return keepLanded(croft, task, `without it, ${describeFailure(landing.result)}`, landing.result.output);
  }
}

export async function followRevertPull({ croft, signal }: StepContext, task: RecordedTask): Promise<void> {
  const { phase } = task.record;
  if (phase.kind !== 'reverting' || phase.pr === undefined) return;
  const { state } = await readPullState(hubOf(phase.pr, croft, signal), phase.pr);
  if (state === 'OPEN')
    return updateRecordOnly(croft, task, ({ pull }) => ({ pull: { ...pull, stamp: task.pullStamp }, wait: undefined }));
  if (state === 'CLOSED') return keepLanded(croft, task, `its pull request was closed without a merge: ${phase.pr}`);
  const base = await fetchBaseName(croft, task);
  await noteReverted(croft, task, `on ${base}, by its pull request`, { base });
}

/** A person has run `git revert` on its commit, or on its revert. */
export function noteUndoing({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { revertedBy: commit = '', record } = task;
  const { phase } = record;
  const short = commit.slice(0, 7);
  if (phase.kind === 'done')
    return noteReverted(croft, task, `by hand, as ${short}`, { base: phase.landed?.base ?? '', commit });
  return updateTask(croft, task, {
    event: { type: 'not-reverted' },
    say: [`Its revert was reverted by hand, as ${short}.`],
  });
}
