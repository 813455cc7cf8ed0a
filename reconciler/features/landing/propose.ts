/** `land: pr`. The pull request holds the reviewed change on the remote's base, and no commit that is only here. */
import { CroftError } from '../../../schema/error.ts';
import { type Base, commitAsPerson, findByMessageLine } from '../../adapters/git/branches.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { createPull, findPull } from '../../adapters/github/pulls.ts';
import type { Croft } from '../../croft.ts';
import type { Batch, Outcomes } from './batch.ts';
import { baseFails, judgeOf, refusalsOf } from './judge.ts';
import { splitMessage } from './message.ts';
import { fetchTip, pushOwnBranch, requireRemote } from './remote.ts';
import { sift } from './sift.ts';

/** Undefined where the base has moved meanwhile. */
export async function propose(
  croft: Croft,
  repo: Repo,
  batch: Batch,
  base: Base,
  isCurrent: () => Promise<boolean>,
): Promise<Outcomes | undefined> {
  const [work] = batch.works;
  const { name, branch, change, message } = work;
  const remote = requireRemote(base, 'land');
  const { upstream } = base;
  if (upstream === undefined)
    throw new CroftError('conflict', `${remote} has no branch ${base.name}`, 'Push it first.');
  const sides = { branch, base: base.name };
  const [open, tip] = await Promise.all([findPull(repo, sides), fetchTip(repo, remote, branch)]);
  const proposed = async (commit: string): Promise<Outcomes> => {
    const { subject: title, body } = splitMessage(message);
    const url = open ?? (await createPull(repo, { ...sides, title, body }));
    return new Map([[name, { outcome: 'proposed', commit, url }]]);
  };
  if (tip !== undefined && tip === work.candidate?.commit) return proposed(tip);

  const sifted = await sift(repo, upstream, [work], judgeOf(croft, batch, upstream));
  if (!(await isCurrent())) return undefined;
  if (sifted.baseFailure) throw baseFails(`${remote}/${base.name}`, sifted.baseFailure);
  const [joined] = sifted.joined;
  if (!joined) return refusalsOf(sifted, upstream);
  if (joined.isHeld) return new Map([[name, { outcome: 'landed' }]]);

  // Croft may have pushed checkpoints there for another machine, or an earlier round of this work.
  const isOwn = tip !== undefined && (tip === work.pushed || (await isAncestor(repo, tip, change.head)));
  const addsRound =
    tip !== undefined && (isOwn ? open : await findByMessageLine(repo, `${tip}^!`, work.trailer)) !== undefined;
  const parents = !addsRound ? [upstream] : (await isAncestor(repo, upstream, tip)) ? [tip] : [tip, upstream];
  const commit = await commitAsPerson(repo, joined.tree, parents, message);
  await batch.onReady?.(new Map([[name, { commit }]]));
  await pushOwnBranch(repo, remote, branch, commit, { own: isOwn ? tip : undefined, signal: batch.signal });
  return proposed(commit);
}
