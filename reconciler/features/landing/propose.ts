/**
 * `land: pr`. The pull request holds the change on the remote's base, or on its parent's pull request, and no commit that is
 * only here. Each round adds a commit to it, so that no push is forced.
 */
import { CroftError } from '../../../schema/error.ts';
import {
  type Base,
  commitAsPerson,
  deleteRemoteBranch,
  findByMessageLine,
  treeOf,
} from '../../adapters/git/branches.ts';
import { readMessages } from '../../adapters/git/log.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { openForge } from '../../adapters/github/forge.ts';
import { changePull, createPull, digestOfBody, findPull, updatePull } from '../../adapters/github/pulls.ts';
import type { Croft } from '../../croft.ts';
import type { Batch, Outcomes, Work } from './batch.ts';
import { baseFails, judgeOf, refusalsOf } from './judge.ts';
import { splitMessage } from './message.ts';
import { fetchTip, pushOwnBranch } from './remote.ts';
import { sift } from './sift.ts';

/** What the remote's copy of the branch is. Before a pull request, Croft may have pushed checkpoints there for another machine. */
async function readTip(
  repo: Repo,
  work: Work,
  tip: string | undefined,
): Promise<'none' | 'round' | 'checkpoints' | 'foreign'> {
  if (tip === undefined) return 'none';
  if (work.pull?.isOpen) return tip === work.pushed ? 'round' : 'foreign';
  if (await isAncestor(repo, tip, work.change.head)) return 'checkpoints';
  if (work.pull?.wasOpen && tip === work.pushed) return 'round';
  if (await findByMessageLine(repo, `${tip}^!`, work.trailer)) return 'round';
  return tip === work.pushed ? 'checkpoints' : 'foreign';
}

/** Gives `tip` itself where that is all that is wanted, as after a crash. */
async function addRound(
  repo: Repo,
  tip: string | undefined,
  onto: string,
  tree: string,
  { message, pull }: Work,
): Promise<string> {
  if (tip === undefined) return commitAsPerson(repo, tree, [onto], message);
  if (!(await isAncestor(repo, onto, tip))) return commitAsPerson(repo, tree, [tip, onto], message);
  const lacksMessage = pull?.hasOwnMessage && (await readMessages(repo, `${tip}^!`))[0] !== message.trim();
  return (await treeOf(repo, tip)) === tree && !lacksMessage ? tip : commitAsPerson(repo, tree, [tip], message);
}

/** A merge of such a branch would put a dropped parent's work into the base's history. */
async function holdsDroppedWork(repo: Repo, { pull }: Work, tip: string | undefined, onto: string): Promise<boolean> {
  const { unlanded } = pull ?? {};
  if (unlanded === undefined || tip === undefined) return false;
  return (await isAncestor(repo, unlanded, tip)) && !(await isAncestor(repo, unlanded, onto));
}

/** Undefined where the base has moved meanwhile. */
export async function propose(
  croft: Croft,
  repo: Repo,
  batch: Batch,
  base: Base,
  isCurrent: () => Promise<boolean>,
): Promise<Outcomes | undefined> {
  const {
    works: [work],
    signal,
  } = batch;
  const { name, branch, message } = work;
  const { subject: title, body: plainBody } = splitMessage(message);
  const { parent, isDraft = false, body = plainBody, writtenBody } = work.pull ?? {};
  const { upstream, own } = await openForge(repo, base, signal);
  const onto = parent?.commit ?? base.upstream;
  if (onto === undefined)
    throw new CroftError('conflict', `${upstream.remote} has no branch ${base.name}`, 'Push it first.');
  // A pull request's base must be in its own repository, so in a fork a child's stays there until its parent is merged.
  const into = parent ? own : upstream;
  const { repositoryId, open: earlier } = await findPull(into, own, branch);
  const tip = await fetchTip(repo, own.remote, branch);
  const found = await readTip(repo, work, tip);
  if (found === 'foreign')
    throw new CroftError(
      'conflict',
      `${own.remote}/${branch} has commits that are not Croft's`,
      work.pull?.isOpen ? undefined : 'Delete or rename that branch there.',
    );

  const sifted = await sift(repo, onto, [work], judgeOf(croft, batch, onto));
  if (!(await isCurrent())) return undefined;
  if (sifted.baseFailure) throw baseFails(parent?.branch ?? `${upstream.remote}/${base.name}`, sifted.baseFailure);
  const [joined] = sifted.joined;
  if (!joined) return refusalsOf(sifted, onto);
  if (joined.addsNothing && parent)
    throw new CroftError('conflict', `${parent.branch} holds its work already, and has yet to be merged`);
  if (joined.addsNothing) return new Map([[name, { outcome: 'landed' }]]);

  const startsAnew = await holdsDroppedWork(repo, work, tip, onto);
  const commit = await addRound(repo, found === 'round' && !startsAnew ? tip : undefined, onto, joined.tree, work);
  await batch.onReady?.(new Map([[name, { commit }]]));
  if (earlier && startsAnew) await changePull(into, 'closePullRequest', { pullRequestId: earlier.id });
  if (tip !== undefined && startsAnew) await deleteRemoteBranch(repo, own.remote, branch, tip);
  const open = startsAnew ? undefined : earlier;
  // First, so that work which nobody has approved is never in a pull request that can be merged.
  if (open && isDraft && !open.isDraft) await changePull(into, 'convertPullRequestToDraft', { pullRequestId: open.id });
  if (commit !== tip)
    await pushOwnBranch(repo, own.remote, branch, commit, { own: found === 'checkpoints' ? tip : undefined, signal });
  const wanted = { into, base: parent?.branch ?? base.name, from: own, branch, title, body, isDraft };
  const url = await (open
    ? updatePull(open, wanted, { writtenBody, isRetitled: work.pull?.hasOwnMessage })
    : createPull(repositoryId, wanted));
  const inFork = into.remote === own.remote || !work.pull?.isOpen ? undefined : (await findPull(own, own, branch)).open;
  if (inFork) await changePull(own, 'closePullRequest', { pullRequestId: inFork.id });
  return new Map([[name, { outcome: 'proposed', commit, url, onto, writtenBody: digestOfBody(body) }]]);
}
