/** `land: pr`. The pull request holds the reviewed change on the remote's base, and no commit that is only here. */
import { CroftError } from '../../../schema/error.ts';
import { type Base, hasMessageLine } from '../../adapters/git/branches.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { createPull, findPull } from '../../adapters/github/pulls.ts';
import type { Croft } from '../../croft.ts';
import { type Made, makeCandidate, type Refused, type Work } from './candidate.ts';
import { splitMessage } from './message.ts';
import { fetchTip, pushOwnBranch, requireRemote } from './remote.ts';

export interface Proposed {
  outcome: 'proposed';
  url: string;
  commit: string;
}

/** Gives a candidate that took time to check, for the caller to try again with the base as it is by then. */
export async function propose(croft: Croft, repo: Repo, work: Work, base: Base): Promise<Proposed | Refused | Made> {
  const { branch, change, signal } = work;
  const remote = requireRemote(base, 'land');
  const { name, upstream } = base;
  if (upstream === undefined) throw new CroftError('conflict', `${remote} has no branch ${name}`, 'Push it first.');
  const sides = { branch, base: name };
  const [open, tip] = await Promise.all([findPull(repo, sides), fetchTip(repo, remote, branch)]);
  const proposed = async (commit: string): Promise<Proposed> => {
    const { subject: title, body } = splitMessage(work.message);
    return { outcome: 'proposed', commit, url: open ?? (await createPull(repo, { ...sides, title, body })) };
  };
  if (tip !== undefined && tip === work.candidate?.commit) return proposed(tip);

  // Croft may have pushed checkpoints there for another machine, or an earlier round of this work.
  const isOwn = tip !== undefined && (tip === work.pushed || (await isAncestor(repo, tip, change.head)));
  const addsRound =
    tip !== undefined && (isOwn ? open !== undefined : await hasMessageLine(repo, `${tip}^!`, work.trailer));
  const parents = !addsRound ? [upstream] : (await isAncestor(repo, upstream, tip)) ? [tip] : [tip, upstream];
  const made = await makeCandidate(croft, repo, work, upstream, parents);
  if ('outcome' in made || made.tookTime) return made;
  await work.onReady?.(made.candidate);
  await pushOwnBranch(repo, remote, branch, made.candidate.commit, { own: isOwn ? tip : undefined, signal });
  return proposed(made.candidate.commit);
}
