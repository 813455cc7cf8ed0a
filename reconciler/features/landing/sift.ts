/** Finds the changes that can land together: one check if all can, and a bisection for each one that cannot. */
import { treeOf } from '../../adapters/git/branches.ts';
import type { Repo } from '../../adapters/git/run.ts';
import type { CheckResult } from '../checks/index.ts';
import { type Conflict, type Item, join, type Joined } from './join.ts';

export interface Judge {
  /** Undefined where no check is set. */
  check: (tree: string) => Promise<CheckResult> | undefined;
  /** A failed check counts against the task even if the base fails it too. */
  blamesTaskOnly?: boolean;
}

export interface Culprit<Each extends Item> {
  item: Each;
  result: CheckResult;
  /** It fails on top of these, which pass without it. */
  ahead: Each[];
}

export interface Sifted<Each extends Item> {
  /** The last one's tree has passed. */
  joined: Joined<Each>[];
  conflicts: Conflict<Each>[];
  culprits: Culprit<Each>[];
  /** The check fails without any of them, so none is to blame, and none can land. */
  baseFailure?: CheckResult;
}

/** The least count above `good` that fails, given that `bad` does. */
export async function bisect(good: number, bad: number, fails: (count: number) => Promise<boolean>): Promise<number> {
  if (bad - good <= 1) return bad;
  const middle = Math.floor((good + bad) / 2);
  return (await fails(middle)) ? bisect(good, middle, fails) : bisect(middle, bad, fails);
}

export async function sift<Each extends Item>(
  repo: Repo,
  onto: string,
  items: Each[],
  { check, blamesTaskOnly }: Judge,
): Promise<Sifted<Each>> {
  const culprits: Culprit<Each>[] = [];
  const base = await treeOf(repo, onto);
  // Taking a culprit out changes nothing before it, so what is known to pass stays so.
  for (let good = 0; ;) {
    const left = items.filter((each) => !culprits.some(({ item }) => item === each));
    const { joined, conflicts } = await join(repo, onto, left);
    const treeWith = (count: number): string => joined[count - 1]?.tree ?? base;
    let result: CheckResult | undefined;
    const fails = async (count: number): Promise<boolean> => {
      const checked = await check(treeWith(count));
      if (checked?.failure !== undefined) result = checked;
      return checked?.failure !== undefined;
    };
    good = Math.max(
      good,
      joined.findIndex(({ addsNothing }) => !addsNothing),
    );
    if (joined.slice(good).every(({ addsNothing }) => addsNothing) || !(await fails(joined.length)))
      return { joined, conflicts, culprits };

    good = (await bisect(good, joined.length, fails)) - 1;
    if (treeWith(good) === base && !blamesTaskOnly && (await fails(0)))
      return { joined: [], conflicts: [], culprits: [], baseFailure: result };
    const { item } = joined[good] as Joined<Each>;
    culprits.push({ item, result: result as CheckResult, ahead: joined.slice(0, good).map((each) => each.item) });
  }
}
