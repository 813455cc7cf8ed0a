/** What the history of a base says of a task that has landed on it. */
import type { Project } from '../../../../schema/project.ts';
import {
  type Base,
  branchesStamp,
  fetchRefspec,
  findBase,
  findByMessageLine,
  hasCommit,
  mergeBase,
} from '../../../adapters/git/branches.ts';
import type { Change } from '../../../adapters/git/change.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import { readReverts } from '../../../adapters/git/reverts.ts';
import { git, type Repo } from '../../../adapters/git/run.ts';
import { cachedReads } from '../../../adapters/state/cache.ts';
import type { Croft } from '../../../croft.ts';
import { baseOf, isIsolated, requireRepo } from '../../worktrees/index.ts';
import type { RecordedTask } from '../observed.ts';
import { type Landed, submissionOf } from '../phase.ts';
import { assignmentOf, trailerOf, trailerPattern } from '../terms.ts';

export interface History {
  /** By commit, the one that has reverted it. */
  reverts: Map<string, string>;
  /** By trailer, what has become of the last commit that has it. A rebase changes a commit's id, but not that. */
  byTrailer: Map<string, { revertedBy?: string; restoredBy?: string }>;
}

const histories = cachedReads<History>();

/** Runs git only when the base has moved. Undefined while the repository or the base is away. */
export async function readHistory(croft: Croft, project: Project, base: string): Promise<History | undefined> {
  try {
    const repo = requireRepo(croft, project);
    return await histories(`${repo.root} ${base}`, branchesStamp(repo, [base]), async () => {
      const { commits, reverts, restores } = await readReverts(repo, (await findBase(repo, base)).tip);
      const trailers = commits.flatMap(({ id, message }) =>
        (message.match(/^Croft-Task: \S+$/gm) ?? []).map(
          (trailer) => [trailer, { revertedBy: reverts.get(id), restoredBy: restores.get(id) }] as const,
        ),
      );
      return { reverts, byTrailer: new Map(trailers.toReversed()) };
    });
  } catch {
    return undefined;
  }
}

/** The commit that has undone the last thing that Croft knows of the task: its landing, or its revert. */
export function findUndoing({ reverts, byTrailer }: History, task: RecordedTask): string | undefined {
  const { phase, pr } = task.record;
  const { revertedBy, restoredBy } = byTrailer.get(trailerOf(task)) ?? {};
  if (phase.kind === 'reverted')
    return reverts.get(phase.revert?.commit ?? '') ?? (revertedBy ? undefined : restoredBy);
  const commit = phase.kind === 'done' ? phase.landed?.commit : undefined;
  // Work that was merged by hand has no trailer, and an earlier round's would be taken for it.
  if (commit === undefined && pr === undefined) return undefined;
  return reverts.get(commit ?? '') ?? revertedBy;
}

async function findMergedChange(
  repo: Repo,
  { remote }: Base,
  url: string,
  { head, commit }: NonNullable<Landed['merged']>,
): Promise<Change | undefined> {
  // A fast-forward leaves no sign of where the pull request began.
  if (commit === undefined || commit === head) return undefined;
  // Its branch may have been deleted at the merge, but GitHub keeps this ref.
  if (remote !== undefined && !(await hasCommit(repo, head)))
    await fetchRefspec(repo, remote, `refs/pull/${url.split('/').at(-1)}/head`);
  if (!(await hasCommit(repo, head)) || !(await hasCommit(repo, commit))) return undefined;
  // After a merge, a squash and a rebase alike, the first parent holds none of the pull request's own commits.
  return { start: await mergeBase(repo, head, `${commit}^`), head };
}

/** All that the task has brought to the base. Undefined if git cannot tell. */
export async function findLandedChange(croft: Croft, task: RecordedTask): Promise<Change | undefined> {
  const { phase, start, pr = '' } = task.record;
  const assignment = assignmentOf(task);
  if (!isIsolated(assignment)) return undefined;
  const repo = requireRepo(croft, task.project);
  const base = await baseOf(croft, assignment, { fetch: true });
  const { head } = submissionOf(phase);
  const landed = 'landed' in phase ? phase.landed : undefined;
  if (landed?.merged) return findMergedChange(repo, base, pr, landed.merged);
  const own = start !== undefined && head !== undefined && (await hasCommit(repo, head)) ? { start, head } : undefined;
  // A pull request may have landed as several commits.
  if (own && landed?.commit === undefined) return own;
  const isThere = landed?.commit !== undefined && (await isAncestor(repo, landed.commit, base.tip).catch(() => false));
  const commit = isThere ? landed.commit : await findByMessageLine(repo, base.tip, trailerPattern(task.name));
  return commit === undefined ? own : { start: await git(repo, ['rev-parse', `${commit}^`]), head: commit };
}
