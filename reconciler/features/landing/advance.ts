/** Lands a batch on its base: join the changes, check the result, make a commit of each, and move the branch. */
import { advanceBranch, requireAdvanceable } from '../../adapters/git/advance.ts';
import { type Base, branchTip, commitAsPerson } from '../../adapters/git/branches.ts';
import { applyChange } from '../../adapters/git/change.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { Croft } from '../../croft.ts';
import type { Batch, Candidate, Outcomes, Work } from './batch.ts';
import type { Joined } from './join.ts';
import { baseFails, judgeOf, refusalsOf } from './judge.ts';
import { splitMessage } from './message.ts';
import { pushBase, requirePushable } from './remote.ts';
import { sift } from './sift.ts';

async function commitEach(repo: Repo, onto: string, joined: Joined<Work>[]): Promise<Map<string, Candidate>> {
  const candidates = new Map<string, Candidate>();
  let commit = onto;
  for (const { item, tree } of joined.filter(({ addsNothing }) => !addsNothing)) {
    const own = await commitAsPerson(repo, tree, [commit], item.message);
    const merge = `Merge branch '${item.branch}'\n\n${splitMessage(item.message).subject}`;
    commit =
      item.assignment.project.tasks.land === 'merge' ? await commitAsPerson(repo, tree, [commit, own], merge) : own;
    candidates.set(item.name, { commit });
  }
  return candidates;
}

/** The works that something in the person's checkout keeps from landing. The others need not wait for them. */
async function findBlocked(repo: Repo, base: Base, onto: string, works: Work[]): Promise<Outcomes> {
  const blocked: Outcomes = new Map();
  for (const { name, change } of works) {
    const { tree } = await applyChange(repo, change, onto);
    await requireAdvanceable(repo, base.name, tree).catch((error: unknown) =>
      blocked.set(name, { outcome: 'waits', error }),
    );
  }
  return blocked;
}

/** Undefined where the base has moved meanwhile. `isCurrent` tells that, after checks that may have taken long. */
export async function landOnBase(
  croft: Croft,
  repo: Repo,
  batch: Batch,
  base: Base,
  isCurrent: () => Promise<boolean>,
): Promise<Outcomes | undefined> {
  const { works, signal } = batch;
  const { push } = works[0].assignment.project.tasks;
  if (push) await requirePushable(repo, base);
  const onto = (await batch.onto?.()) ?? base.tip;
  const sifted = await sift(repo, onto, works, judgeOf(croft, batch, onto));
  if (!(await isCurrent())) return undefined;
  if (sifted.baseFailure) throw baseFails(base.name, sifted.baseFailure);

  const candidates = await commitEach(repo, onto, sifted.joined);
  const last = [...candidates.values()].at(-1)?.commit;
  if (last !== undefined) {
    try {
      await requireAdvanceable(repo, base.name, last);
    } catch (error) {
      const blocked = await findBlocked(
        repo,
        base,
        onto,
        works.filter(({ name }) => candidates.has(name)),
      );
      if (blocked.size === 0) throw error;
      const [first, ...rest] = works.filter(({ name }) => !blocked.has(name));
      const others = first ? await landOnBase(croft, repo, { ...batch, works: [first, ...rest] }, base, isCurrent) : [];
      return others && new Map([...blocked, ...others]);
    }
    // This must come last, or a person could change the terms, clear the way, and have it land on the old ones.
    await batch.onReady?.(candidates);
    if ((await branchTip(repo, base.name)) !== base.local && !(await isCurrent())) return undefined;
    // The push comes first, so that machines take turns at the remote: one that is refused has changed nothing.
    if (push) await pushBase(repo, base, last, signal);
    await advanceBranch(repo, base.name, last);
  }
  const outcomes = refusalsOf(sifted, last ?? onto);
  for (const { item } of sifted.joined) {
    const commit = candidates.get(item.name)?.commit;
    outcomes.set(item.name, { outcome: 'landed', commit, isPushed: push && commit !== undefined });
  }
  return outcomes;
}
