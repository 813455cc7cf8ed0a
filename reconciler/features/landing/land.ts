/** One landing: apply the change to the base, check the result, advance. It can be cut short at any point and begun again. */
import { join } from 'node:path';
import { CroftError, hasCode } from '../../../schema/error.ts';
import { advanceBranch, requireAdvanceable } from '../../adapters/git/advance.ts';
import { type Base, branchTip } from '../../adapters/git/branches.ts';
import { holdsChange } from '../../adapters/git/change.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { realPath } from '../../adapters/state/disk.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { mask } from '../secrets/index.ts';
import { baseOf, type Isolated, requireRepo } from '../worktrees/index.ts';
import { type Made, makeCandidate, type Refused, type Work } from './candidate.ts';
import { propose, type Proposed } from './propose.ts';
import { pushBase, requirePushable, requireSubmodulesPushed } from './remote.ts';

interface Landed {
  outcome: 'landed';
  /** Absent where the base held the change already. */
  commit?: string;
  isPushed?: boolean;
}

export type Landing = { base: Base } & (Landed | Proposed | Exclude<Refused, { outcome: 'held' }>);

const contains = async (repo: Repo, tip: string | undefined, commit: string): Promise<boolean> =>
  tip !== undefined && isAncestor(repo, commit, tip).catch(() => false);

/** An earlier try may have been cut short after its push, or after it moved the base. */
async function finishEarlier(repo: Repo, base: Base, commit: string): Promise<Landed | undefined> {
  const isPushed = await contains(repo, base.upstream, commit);
  if (await contains(repo, base.local, commit)) return { outcome: 'landed', commit, isPushed };
  if (!isPushed) return undefined;
  if (base.tip === base.upstream) await advanceBranch(repo, base.name, base.tip);
  return { outcome: 'landed', commit, isPushed };
}

/** Gives only a candidate where the base may have moved meanwhile, for the caller to try again. */
async function advance(croft: Croft, repo: Repo, work: Work, base: Base): Promise<Landed | Refused | Made> {
  const { push } = work.assignment.project.tasks;
  const earlier = work.candidate && (await finishEarlier(repo, base, work.candidate.commit));
  if (earlier) return earlier;
  const { upstream = base.tip } = base;
  if (upstream !== base.tip && (await holdsChange(repo, upstream, work.change)))
    return { outcome: 'held', onto: upstream };
  if (push) await requirePushable(repo, base);

  const made = await makeCandidate(croft, repo, work, (await work.onto?.()) ?? base.tip);
  if ('outcome' in made || made.tookTime) return made;
  const { commit } = made.candidate;
  // `onReady` must come last, or a person could change the terms, clear the way, and have it land on the old ones.
  await requireAdvanceable(repo, base.name, commit).finally(() => work.onReady?.(made.candidate));
  if ((await branchTip(repo, base.name)) !== base.local) return made;
  // The push comes first, so that machines take turns at the remote: one that is refused has changed nothing.
  if (push) await pushBase(repo, base, commit, work.signal);
  await advanceBranch(repo, base.name, commit);
  return { outcome: 'landed', commit, isPushed: push };
}

async function landNow(croft: Croft, repo: Repo, work: Work): Promise<Landing> {
  const { assignment, change, signal } = work;
  const attempt = assignment.project.tasks.land === 'pr' ? propose : advance;
  await requireSubmodulesPushed(croft, repo, assignment, change);
  for (let { candidate } = work; ;) {
    signal.throwIfAborted();
    const base = await baseOf(croft, assignment, { fetch: true });
    const result = await attempt(croft, repo, { ...work, candidate }, base);
    if (!('outcome' in result)) ({ candidate } = result);
    else return result.outcome === 'held' ? { outcome: 'landed', base } : { ...result, base };
  }
}

/** One at a time for a repository, over all projects and processes. What must be waited out is thrown. */
export async function land(croft: Croft, work: Work): Promise<Landing> {
  const repo = requireRepo(croft, work.assignment.project);
  const lock = join(croft.stateDir, 'locks', `land-${fingerprint(realPath(sharedPath(repo.root)))}`);
  const message = await mask(croft, work.assignment.project, work.message);
  return withLock(lock, () => landNow(croft, repo, { ...work, message })).catch((error: unknown) => {
    throw hasCode(error, 'ELOCKED')
      ? new CroftError('conflict', 'another landing is under way in its repository')
      : error;
  });
}

/** For a commit that has landed without a push. Where the remote has gone on, the person has to merge that first. */
export async function pushLanded(croft: Croft, assignment: Isolated, commit: string): Promise<void> {
  const repo = requireRepo(croft, assignment.project);
  const base = await baseOf(croft, assignment, { fetch: true });
  if ((await contains(repo, base.upstream, commit)) || !(await contains(repo, base.tip, commit))) return;
  await requirePushable(repo, base);
  const isAhead = base.upstream === undefined || (await isAncestor(repo, base.upstream, commit));
  await pushBase(repo, base, isAhead ? commit : base.tip, croft.stopping);
}
