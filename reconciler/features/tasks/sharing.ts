/** How a task's work reaches the other machines: through the remote of the project's repository. */
import { messageOf } from '../../../schema/error.ts';
import { isSameMachine } from '../../../schema/machine-status.ts';
import type { Project } from '../../../schema/project.ts';
import {
  type Base,
  fetchBranch,
  findByMessageLine,
  hasCommit,
  holdsWork,
  joinCommits,
  listMerged,
} from '../../adapters/git/branches.ts';
import { findRemoved } from '../../adapters/git/change.ts';
import { isAncestor, resolveRef } from '../../adapters/git/refs.ts';
import { push } from '../../adapters/git/remote.ts';
import { readReverts } from '../../adapters/git/reverts.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { Croft } from '../../croft.ts';
import { pushOwnBranch } from '../landing/index.ts';
import { hasMachines } from '../machines/index.ts';
import { baseOf, isIsolated, type Isolated, requireRepo } from '../worktrees/index.ts';
import { type Dependency, ParentError } from './after.ts';
import type { RecordedTask } from './observed.ts';
import type { Submission } from './phase.ts';
import { assignmentOf, trailerPattern } from './terms.ts';
import { updateRecordOnly } from './write.ts';

/** `croft/task/login` gives `croft/landed/login`, and `prefix` is all before the task's name. */
function landedBranchOf(branch: string): { name: string; prefix: string } {
  const name = branch.replace(/^(croft.)task./, '$1landed/');
  return { name, prefix: name.slice(0, 'croft/landed/'.length) };
}

/**
 * Gives the remote, if it has the work now. A review does not wait for that. An open pull request waits for approval, and
 * a branch that holds a secret stays on this machine.
 */
export async function shareBranch(
  croft: Croft,
  task: RecordedTask,
  { head, findings = [] }: Submission,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { branch = '', pr, pushed, stack = [] } = task.record;
  const assignment = assignmentOf(task);
  if (!hasMachines(croft) || pr !== undefined || !isIsolated(assignment) || head === undefined) return undefined;
  if (findings.some(({ code }) => code === 'secret') || stack.some(({ hasSecret }) => hasSecret)) return undefined;
  const repo = requireRepo(croft, task.project);
  const base = await baseOf(croft, assignment, { fetch: true });
  const { remote } = base;
  // A push must not bring back what a person has removed from the base.
  if (remote === undefined || (await findRemoved(repo, base, head))) return undefined;
  try {
    const own = pushed !== undefined && !(await isAncestor(repo, pushed, head)) ? pushed : undefined;
    await pushOwnBranch(repo, remote, branch, head, { own, signal });
    await updateRecordOnly(croft, task, () => ({ pushed: head }));
    return remote;
  } catch (error) {
    croft.log(`${branch} could not be pushed: ${messageOf(error)}`);
    return undefined;
  }
}

/** Where the base is not pushed, what has landed gets a branch of its own. Those that the remote's base has by now go. */
export async function shareLanding(
  croft: Croft,
  { project, record }: RecordedTask,
  assignment: Isolated,
  landed: string | undefined,
): Promise<void> {
  const repo = requireRepo(croft, project);
  const { remote, tip, upstream } = await baseOf(croft, assignment, { fetch: true });
  if (remote === undefined || record.branch === undefined || record.pr !== undefined) return;
  const { name: branch, prefix } = landedBranchOf(record.branch);
  const commit = landed ?? tip;
  await fetchBranch(repo, remote, `${prefix}*`);
  const merged = upstream === undefined ? [] : await listMerged(repo, remote, prefix, upstream);
  const isThere = upstream !== undefined && (await isAncestor(repo, commit, upstream));
  const refspecs = [
    ...(isThere ? [] : [`${commit}:refs/heads/${branch}`]),
    ...merged.filter((each) => isThere || each !== branch).map((each) => `:refs/heads/${each}`),
  ];
  if (refspecs.length > 0) await push(repo, remote, refspecs, { signal: croft.stopping });
}

/** The commit that Croft makes of a task names it. Work that a person has merged is known by its head. */
async function holdsTask(repo: Repo, commit: string | undefined, { name, file }: Dependency): Promise<boolean> {
  if (commit === undefined) return false;
  const { head = '' } = file ?? {};
  const own = await findByMessageLine(repo, commit, trailerPattern(name));
  if (own !== undefined && !(await readReverts(repo, commit)).reverts.has(own)) return true;
  return (await hasCommit(repo, head)) && holdsWork(repo, commit, head);
}

/** The base, joined with what these tasks have landed on other machines. Throws while that cannot be had. */
export async function joinLanded(
  croft: Croft,
  project: Project,
  repo: Repo,
  { remote, ...base }: Base,
  tasks: Dependency[],
): Promise<string> {
  const elsewhere = tasks.filter(({ file }) => file?.head !== undefined && !isSameMachine(file.machine, croft.machine));
  // With these settings a task is done only once the remote's base has it, so the base is enough to start from.
  const isPushedFirst = project.tasks.land === 'pr' || project.tasks.push;

  let start = base.tip;
  for (const dependency of elsewhere) {
    if (await holdsTask(repo, start, dependency)) continue;
    const { branch = '', machine } = dependency.file ?? {};
    const shared = landedBranchOf(branch);
    const isCurrent = remote !== undefined && (await fetchBranch(repo, remote, `${shared.prefix}*`));
    const isUpstream = (isPushedFirst && isCurrent) || (await holdsTask(repo, base.upstream, dependency));
    const landed =
      (await resolveRef(repo, `refs/remotes/${remote}/${shared.name}`)) ?? (isUpstream ? base.upstream : undefined);
    const what = `it is after ${dependency.name}, which has landed on ${machine}`;
    if (landed === undefined)
      throw new ParentError(`${what}, and is not on ${croft.machine} yet`, `Push ${base.name} from there`);
    const joined = await joinCommits(repo, start, landed, `Merge the task ${dependency.name}, from ${machine}`);
    if (joined === undefined)
      throw new ParentError(`${what}, and conflicts with ${base.name} on ${croft.machine}`, 'Merge the two');
    start = joined;
  }
  return start;
}
