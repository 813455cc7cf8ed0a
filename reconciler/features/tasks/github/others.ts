/** Takes in the commits that other people have added to a task's pull request, so that Croft's next push undoes none. */
import { type Base, mergeBase } from '../../../adapters/git/branches.ts';
import { applyChange, type Change, isSameChange } from '../../../adapters/git/change.ts';
import { readConfig } from '../../../adapters/git/config.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import { commitUnsigned } from '../../../adapters/git/work.ts';
import { branchRemoteOf } from '../../../adapters/github/forge.ts';
import type { Croft } from '../../../croft.ts';
import { fetchTip } from '../../landing/index.ts';
import { baseOf, type Isolated, requireRepo, switchTo, worktreeRepoOf } from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import { hasProposed } from '../record.ts';
import { noteStartCommit } from '../stacks/start.ts';
import { updateTask, updateRecordOnly } from '../write.ts';

export interface Additions {
  /** Where the pull request's branch is now, and the commit of its base that it holds. */
  tip: string;
  onto: string;
  /** The task's files with them, which may have conflict markers, and what those start from. Absent if its change stays the same. */
  merged?: { tree: string; start: string };
}

/** "Update branch" merges a newer base in. */
async function findOnto(repo: Repo, { upstream }: Base, tip: string, before: string): Promise<string> {
  const fork = upstream === undefined ? before : await mergeBase(repo, tip, upstream);
  return (await isAncestor(repo, fork, before)) ? before : fork;
}

/** Undefined while the pull request's branch is as Croft left it. */
export async function findAdditions(
  croft: Croft,
  { project, record }: RecordedTask,
  assignment: Isolated,
  change: Change,
): Promise<Additions | undefined> {
  const { pushed, pull, branch = '' } = record;
  if (!hasProposed(record) || pushed === undefined) return undefined;
  const repo = requireRepo(croft, project);
  const base = await baseOf(croft, assignment, { fetch: true });
  const remote = branchRemoteOf(await readConfig(repo), base);
  const tip = remote === undefined ? undefined : await fetchTip(repo, remote, branch);
  if (tip === undefined || tip === pushed) return undefined;
  const before = pull?.onto ?? (await mergeBase(repo, pushed, base.upstream ?? base.tip));
  const onto = await findOnto(repo, base, tip, before);
  const start = onto === before ? change.start : onto;
  const own = onto === before ? change.head : (await applyChange(repo, change, before)).tree;
  const { tree } = await applyChange(repo, { start: pushed, head: tip }, own);
  return { tip, onto, merged: (await isSameChange(repo, change, { start, head: tree })) ? undefined : { tree, start } };
}

export function noteAdditions(croft: Croft, task: RecordedTask, { tip, onto }: Additions): Promise<void> {
  return updateRecordOnly(croft, task, ({ pull }) => ({ pushed: tip, pull: { ...pull, onto } }));
}

/** Just after a checkpoint. Gives the task's change as it then is. */
export async function takeInAdditions<Own extends Change>(
  croft: Croft,
  task: RecordedTask,
  assignment: Isolated,
  change: Own,
): Promise<Own> {
  const additions = await findAdditions(croft, task, assignment, change);
  if (!additions?.merged) return additions ? noteAdditions(croft, task, additions).then(() => change) : change;
  const { tree, start } = additions.merged;
  const worktree = worktreeRepoOf(croft, assignment);
  const parents = start === change.start ? [change.head] : [start];
  const head = await commitUnsigned(worktree, tree, parents, 'Take in commits of the pull request');
  await switchTo(worktree, head);
  await noteStartCommit(croft, task, start);
  await noteAdditions(croft, task, additions);
  await updateTask(croft, task, { say: ['It has taken in the commits that others added to its pull request.'] });
  return { ...change, start, head };
}
