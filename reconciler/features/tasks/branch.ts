/** Where the branch of a task that waits for a person stands, and its base. */
import { type Base, branchesStamp, branchTip } from '../../adapters/git/branches.ts';
import { type Change, findStart, isEmptyChange } from '../../adapters/git/change.ts';
import { git } from '../../adapters/git/run.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import type { Croft } from '../../croft.ts';
import { baseHolds, baseOf, isIsolated, requireRepo } from '../worktrees/index.ts';
import type { ObservedBranch, RecordedTask } from './observed.ts';
import { submissionOf } from './phase.ts';
import { assignmentOf } from './terms.ts';

const bases = cachedReads<Base>();
const branches = cachedReads<ObservedBranch>();

/** Runs git only when a branch has moved. */
export async function observeBranch(croft: Croft, task: RecordedTask): Promise<ObservedBranch | undefined> {
  const { branch, start, stack, phase } = task.record;
  const { head, base: defaultBase = 'main' } = submissionOf(phase);
  const assignment = assignmentOf(task);
  if (branch === undefined || head === undefined || !isIsolated(assignment)) return undefined;
  const repo = requireRepo(croft, task.project);
  const wanted = assignment.worktree.base ?? task.project.worktree.base;
  const name = wanted ?? defaultBase;
  return branches(`${croft.root} ${task.id}`, head + branchesStamp(repo, [branch, name]), async () => {
    const [tip, base] = await Promise.all([
      branchTip(repo, branch),
      bases(`${repo.root} ${wanted} ${name}`, branchesStamp(repo, [name]), () => baseOf(croft, assignment)),
    ]);
    const observed = { tip, baseTip: base.tip };
    if (tip === head && base.tip === start && (base.upstream ?? start) === start) return observed;
    // A stacked task has not landed unless the work below it has too.
    const from = stack ? await git(repo, ['rev-parse', `${start}^`]) : (start ?? (await findStart(repo, base, head)));
    const change: Change = { start: from, head: tip ?? head };
    const own = { ...change, start: start ?? from };
    // Any base holds the work of a task that changed nothing.
    const isEmpty = (await isEmptyChange(repo, change)) || (stack !== undefined && (await isEmptyChange(repo, own)));
    return { ...observed, mergedInto: !isEmpty && (await baseHolds(repo, base, change)) ? base.name : undefined };
  });
}
