/** The commit that a branch is to become: the reviewed change on top of the base, checked as it will land. */
import * as z from 'zod';
import { commitAsPerson } from '../../adapters/git/branches.ts';
import { type Applied, applyChange, type Change } from '../../adapters/git/change.ts';
import { treeOf } from '../../adapters/git/branches.ts';
import { isAncestor } from '../../adapters/git/refs.ts';
import type { Repo } from '../../adapters/git/run.ts';
import { commitUnsigned } from '../../adapters/git/work.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import { checkKey, type CheckResult, type Pool, verify } from '../checks/index.ts';
import type { Isolated } from '../worktrees/index.ts';
import { splitMessage, withTrailer } from './message.ts';

export const candidateSchema = z.object({
  commit: z.string(),
  /** A fingerprint of all that it was made from and checked under. */
  terms: z.string().optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

/** What is to land. */
export interface Work {
  assignment: Isolated;
  branch: string;
  change: Change;
  message: string;
  /** The last line of the message, which says whose work it is. */
  trailer: string;
  /** The hooks have accepted this change with this message. */
  hasPassedHooks: boolean;
  check?: string;
  pool: Pool;
  /** The `checkKey` of a result that has passed. */
  passed?: string;
  /** From an earlier try. It may have landed already. */
  candidate?: Candidate;
  /** The commit that Croft last pushed to the remote's copy of the branch. */
  pushed?: string;
  /** What to land on in place of the base's tip, which it must contain. */
  onto?: () => Promise<string | undefined>;
  /** Called just before anything outside Croft changes. It may keep the candidate, or throw to call the landing off. */
  onReady?: (candidate: Candidate) => Promise<void>;
  signal: AbortSignal;
}

/** Why there is no candidate. `held`: the base has the change already. */
export type Refused = { onto: string } & (
  | { outcome: 'held' }
  | ({ outcome: 'conflict'; files: string[] } & Pick<Applied, 'messages'>)
  | { outcome: 'failed'; result: CheckResult }
);

export interface Made {
  candidate: Candidate;
  /** Hooks or a check have run, which takes long enough for the base to move. */
  tookTime: boolean;
}

/** `parents` are those of the commit, where it is not to have `onto` alone. */
export async function makeCandidate(
  croft: Croft,
  repo: Repo,
  work: Work,
  onto: string,
  parents = [onto],
): Promise<Made | Refused> {
  const { assignment, change, check, trailer, pool, signal } = work;
  const { project } = assignment;
  const { tree, conflicts, messages } = await applyChange(repo, change, onto);
  const isHeld = conflicts.length > 0 ? await isAncestor(repo, change.head, onto) : tree === (await treeOf(repo, onto));
  if (isHeld) return { outcome: 'held', onto };
  if (conflicts.length > 0) return { outcome: 'conflict', onto, files: conflicts, messages };

  const key = checkKey(project, tree, check);
  let message = withTrailer(work.message, trailer);
  const terms = fingerprint([key, parents, message, project.tasks.land]);
  if (work.candidate?.terms === terms) return { candidate: work.candidate, tookTime: false };
  const needsCheck = check !== undefined && key !== work.passed;
  const tookTime = needsCheck || !work.hasPassedHooks;
  if (tookTime) {
    const verified = await verify(croft, {
      source: assignment,
      pool,
      change: { start: onto, head: await commitUnsigned(repo, tree, [onto], message) },
      check: needsCheck ? check : undefined,
      message: work.hasPassedHooks ? undefined : message,
      signal,
    });
    if (verified.result?.failure !== undefined) return { outcome: 'failed', onto, result: verified.result };
    message = withTrailer(verified.message ?? message, trailer);
  }
  const own = await commitAsPerson(repo, tree, parents, message);
  const commit =
    project.tasks.land === 'merge'
      ? await commitAsPerson(
          repo,
          tree,
          [onto, own],
          `Merge branch '${work.branch}'\n\n${splitMessage(message).subject}`,
        )
      : own;
  return { candidate: { commit, terms }, tookTime };
}
