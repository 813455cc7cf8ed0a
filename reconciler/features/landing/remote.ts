/** What a landing needs of the base's remote, and the two ways in which it pushes. */
import { CroftError } from '../../../schema/error.ts';
import { type Base, fetchBranch } from '../../adapters/git/branches.ts';
import { type Change, diffEntries, findRemoved, isSubmodule, objectOf } from '../../adapters/git/change.ts';
import { isOutrun } from '../../adapters/git/errors.ts';
import { isAncestor, resolveRef } from '../../adapters/git/refs.ts';
import { push, replaceBranch } from '../../adapters/git/remote.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { isPublished } from '../../adapters/git/submodules.ts';
import type { Croft } from '../../croft.ts';
import { prepareAssignment } from '../runs/index.ts';
import { type Isolated, worktreeRootOf, worktreeRepoOf } from '../worktrees/index.ts';

function requireRemote({ name, remote }: Base): string {
  if (remote !== undefined) return remote;
  throw new CroftError('conflict', `${name} has no remote`, 'Add one, or change tasks.push.');
}

/** Throws unless a push of the base would only add to the remote's. */
export async function requirePushable(repo: Repo, base: Base): Promise<void> {
  const { name, tip, upstream } = base;
  const there = `${requireRemote(base)}/${name}`;
  if (upstream === undefined || upstream === tip) return;
  const removed = await findRemoved(repo, base, tip);
  if (removed !== undefined)
    throw new CroftError(
      'conflict',
      `${removed.slice(0, 7)} has been removed from ${there}, and a push of ${name} would bring it back`,
      `Run "git pull --rebase" on ${name} first.`,
    );
  if (!(await isAncestor(repo, upstream, tip)))
    throw new CroftError('conflict', `${name} and ${there} have each gone their own way`, 'Pull there first.');
}

/** `commit` contains the remote's base. It goes through only if that has not moved since the fetch, not even backwards. */
export async function pushBase(repo: Repo, base: Base, commit: string, signal: AbortSignal): Promise<void> {
  const remote = requireRemote(base);
  await replaceBranch(repo, remote, base.name, base.upstream ?? '', commit, { signal }).catch((error: unknown) => {
    throw isOutrun(error) ? new CroftError('conflict', `${remote}/${base.name} has moved meanwhile`) : error;
  });
}

/** Where the remote's copy of a branch is. Undefined if it has none, or cannot be asked. */
export async function fetchTip(repo: Repo, remote: string, branch: string): Promise<string | undefined> {
  const isThere = await fetchBranch(repo, remote, branch);
  return isThere ? resolveRef(repo, `refs/remotes/${remote}/${branch}`) : undefined;
}

/** Pushes a branch of Croft's own. The only commit that it may replace is `own`, which Croft pushed there before. */
export function pushOwnBranch(
  repo: Repo,
  remote: string,
  branch: string,
  commit: string,
  { own, signal }: { own?: string; signal: AbortSignal },
): Promise<void> {
  return own === undefined
    ? push(repo, remote, [`${commit}:refs/heads/${branch}`], { signal })
    : replaceBranch(repo, remote, branch, own, commit, { signal });
}

/** Throws while the change names a commit of a submodule that nobody else could fetch. */
export async function requireSubmodulesPushed(
  croft: Croft,
  repo: Repo,
  assignment: Isolated,
  { start, head }: Change,
): Promise<void> {
  for (const { path, after } of await diffEntries(repo, start, head)) {
    if (!isSubmodule(after)) continue;
    await prepareAssignment(croft, assignment);
    if (!(await isPublished(worktreeRepoOf(croft, assignment), path, objectOf(after))))
      throw new CroftError(
        'conflict',
        `its commit ${objectOf(after).slice(0, 7)} of the submodule ${path} is on no remote`,
        `Push it from ${worktreeRootOf(assignment)}/${path}.`,
      );
  }
}
