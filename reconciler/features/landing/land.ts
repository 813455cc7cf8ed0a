/** One landing, of a whole batch. It can be cut short at any point and begun again. */
import { join } from 'node:path';
import { CroftError, hasCode } from '../../../schema/error.ts';
import { advanceBranch } from '../../adapters/git/advance.ts';
import type { Base } from '../../adapters/git/branches.ts';
import { remoteHolds } from '../../adapters/git/change.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { realPath } from '../../adapters/state/disk.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { baseOf, type Isolated, requireRepo } from '../worktrees/index.ts';
import { landOnBase } from './advance.ts';
import type { Batch, Landing, Outcome, Outcomes, Work } from './batch.ts';
import { passHooks } from './judge.ts';
import { propose } from './propose.ts';
import { pushBase, requirePushable, requireSubmodulesPushed } from './remote.ts';

const contains = async (repo: Repo, tip: string | undefined, commit: string): Promise<boolean> =>
  tip !== undefined && isAncestor(repo, commit, tip).catch(() => false);

/** An earlier try may have been cut short after its push, or after it moved the base. Or the remote has the work by now. */
async function findLanded(repo: Repo, base: Base, { candidate, change, after }: Work): Promise<Outcome | undefined> {
  if (candidate) {
    const { commit } = candidate;
    const isPushed = await contains(repo, base.upstream, commit);
    if (await contains(repo, base.local, commit)) return { outcome: 'landed', commit, isPushed };
    if (isPushed && base.tip === base.upstream) await advanceBranch(repo, base.name, base.tip);
    if (isPushed) return { outcome: 'landed', commit, isPushed };
  }
  return after.length === 0 && (await remoteHolds(repo, base, change)) ? { outcome: 'landed' } : undefined;
}

/** Records an outcome for each change that has already landed, must wait or fails a git hook. Returns the rest. */
async function screenWorks(croft: Croft, repo: Repo, batch: Batch, base: Base, outcomes: Outcomes): Promise<Work[]> {
  const admitted: Work[] = [];
  for (const given of batch.works) {
    const { name, assignment, change } = given;
    const work = { ...given, after: given.after.filter((other) => outcomes.get(other)?.outcome !== 'landed') };
    const settle = async (): Promise<Work | Outcome> => {
      const landed = assignment.project.tasks.land === 'pr' ? undefined : await findLanded(repo, base, work);
      if (landed) return landed;
      await requireSubmodulesPushed(croft, repo, assignment, change);
      return passHooks(croft, batch, work);
    };
    const result = await settle().catch((error: unknown): Outcome => ({ outcome: 'waits', error }));
    batch.signal.throwIfAborted();
    if ('outcome' in result) outcomes.set(name, result);
    else admitted.push(result);
  }
  return admitted;
}

async function landNow(croft: Croft, repo: Repo, batch: Batch): Promise<Map<string, Landing>> {
  const [{ assignment }] = batch.works;
  const attempt = assignment.project.tasks.land === 'pr' ? propose : landOnBase;
  const outcomes: Outcomes = new Map();
  let base = await baseOf(croft, assignment, { fetch: true });
  const isCurrent = async (): Promise<boolean> => {
    const { local, upstream } = base;
    base = await baseOf(croft, assignment, { fetch: true });
    return base.local === local && base.upstream === upstream;
  };
  const [first, ...rest] = await screenWorks(croft, repo, batch, base, outcomes);
  let others: Outcomes | undefined = first ? undefined : new Map();
  while (first && !others) {
    batch.signal.throwIfAborted();
    others = await attempt(croft, repo, { ...batch, works: [first, ...rest] }, base, isCurrent);
  }
  return new Map([...outcomes, ...(others ?? [])].map(([name, outcome]) => [name, { ...outcome, base }]));
}

/** One at a time for a repository, over all projects and processes. What the whole batch must wait out is thrown. */
export function land(croft: Croft, batch: Batch): Promise<Map<string, Landing>> {
  const repo = requireRepo(croft, batch.works[0].assignment.project);
  const lock = join(croft.stateDir, 'locks', `land-${fingerprint(realPath(sharedPath(repo.root)))}`);
  return withLock(lock, () => landNow(croft, repo, batch)).catch((error: unknown) => {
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
