/** How a task is to stand as a pull request, and what Croft notes once it does. */
import { CroftError } from '../../../../schema/error.ts';
import { deleteRemoteBranch } from '../../../adapters/git/branches.ts';
import { readConfig } from '../../../adapters/git/config.ts';
import { branchRemoteOf } from '../../../adapters/github/forge.ts';
import type { Croft } from '../../../croft.ts';
import type { FinalLanding, Work } from '../../landing/index.ts';
import { mask } from '../../secrets/index.ts';
import { requireRepo } from '../../worktrees/index.ts';
import { readTaskFolder } from '../files.ts';
import { readTaskFromDisk } from '../observe.ts';
import type { RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { hasProposed, isOpen, listRecorded, readTaskRecord } from '../record.ts';
import { findOnDisk } from '../stacks/start.ts';
import { givenMessage } from '../terms.ts';
import { updateTask } from '../write.ts';
import { hasIssue } from './issues.ts';
import { findAdditions, noteAdditions } from './others.ts';
import { findBaseParent } from './target.ts';
import { bodyOfPull } from './text.ts';

/** The commit of a parent's that its pull request was last based on, unless that parent has landed. */
function findUnlanded(croft: Croft, { project, record: { pull } }: RecordedTask): string | undefined {
  if (pull?.parent === undefined) return undefined;
  const folder = readTaskFolder(project);
  const hasLanded = [...folder.paths.keys()]
    .map((name) => readTaskFromDisk(croft, project, name, folder))
    .some(
      ({ record, file }) => (record ?? file)?.branch === pull.parent && (record?.phase.kind ?? file?.status) === 'done',
    );
  return hasLanded ? undefined : pull.onto;
}

/** Undefined where others have changed its work there, which is then checked and reviewed again. */
export async function asPull(croft: Croft, task: RecordedTask, work: Work): Promise<Work | undefined> {
  const { project, record, file } = task;
  const additions = await findAdditions(croft, task, work.assignment, work.change);
  if (additions?.merged) {
    const line = 'Others have added commits to its pull request, so it is checked again.';
    await updateTask(croft, task, {
      event: { type: 'edited' },
      turnedDown: record.phase.kind === 'review' ? undefined : line,
      say: [line],
    });
    return undefined;
  }
  if (additions) await noteAdditions(croft, task, additions);
  const isDraft = record.phase.kind === 'review';
  const parent = findBaseParent(task, findOnDisk(croft, project), isDraft);
  if (parent === undefined) throw new CroftError('conflict', 'a task that it is after has changed meanwhile');
  const body = await mask(croft, project, bodyOfPull(task, work.message, hasIssue(task) ? file?.source : undefined));
  const terms = {
    isOpen: record.pr !== undefined,
    wasOpen: hasProposed(record),
    isDraft,
    body,
    writtenBody: record.pull?.writtenBody,
    hasOwnMessage: givenMessage(croft, task) !== undefined,
    unlanded: findUnlanded(croft, task),
  };
  return {
    ...work,
    pushed: additions?.tip ?? work.pushed,
    pull: { ...terms, parent: parent === 'base' ? undefined : parent.proposed },
  };
}

/** Deleting a branch closes each pull request that is based on it. */
export function bearsPulls(croft: Croft, key: string, branch: string): boolean {
  const records = listRecorded(croft, key).flatMap((name) => readTaskRecord(croft, key, name) ?? []);
  return records.some((record) => isOpen(record) && record.pr !== undefined && record.pull?.parent === branch);
}

export async function noteProposed(
  croft: Croft,
  task: RecordedTask,
  work: Work,
  landing: Extract<FinalLanding, { outcome: 'proposed' }>,
): Promise<void> {
  const { url, commit, onto, writtenBody, base } = landing;
  const { project, record } = task;
  const { phase, pr, pull } = record;
  const parent = work.pull?.parent?.branch;
  const line =
    phase.kind === 'landing'
      ? 'Proposed'
      : url !== pr
        ? `Opened ${phase.kind === 'review' ? 'as a draft' : 'anew'}`
        : 'Its pull request is updated';
  await updateTask(croft, task, {
    event: phase.kind === 'landing' ? { type: 'proposed', url } : undefined,
    pr: url,
    pushed: commit,
    // What was said while the agent worked has yet to be read.
    pull: { ...pull, head: submissionOf(phase).head, onto, parent, writtenBody, stamp: undefined },
    say: [`${line}: ${url}`],
  });
  const { parent: earlier, onto: from } = pull ?? {};
  if (earlier === undefined || from === undefined || parent !== undefined || bearsPulls(croft, project.key, earlier))
    return;
  const isLive = listRecorded(croft, project.key)
    .map((name) => readTaskRecord(croft, project.key, name))
    .some((each) => each?.branch === earlier && isOpen(each));
  const repo = requireRepo(croft, project);
  const remote = branchRemoteOf(await readConfig(repo), base);
  if (!isLive && remote !== undefined) await deleteRemoteBranch(repo, remote, earlier, from).catch(() => {});
}
