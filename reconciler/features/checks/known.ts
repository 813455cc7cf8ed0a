/** The results that the merge queue has had, so that it checks no files twice. */
import * as z from 'zod';
import { commitUnsigned } from '../../adapters/git/work.ts';
import { defineStore } from '../../adapters/state/store.ts';
import type { Croft } from '../../croft.ts';
import { requireRepo } from '../worktrees/index.ts';
import { checkKey, type CheckResult, checkResultSchema } from './result.ts';
import { type VerifyRequest, verify } from './verify.ts';

const KEPT_RESULTS = 300;

const known = defineStore({
  path: 'checks.json',
  version: 1,
  schema: z.object({
    results: z.array(z.object({ key: z.string(), at: z.number(), failed: checkResultSchema.optional() })),
  }),
  onDamage: 'rebuild',
});

export interface TreeCheckRequest extends Pick<VerifyRequest, 'source' | 'pool' | 'log' | 'signal'> {
  check: string;
  /** The commit that the trees are made from. */
  onto: string;
  /** The keys of more results that have passed. */
  passed?: (string | undefined)[];
}

/** Runs the check on a tree, unless its result is known. */
export async function checkTree(croft: Croft, trial: TreeCheckRequest, tree: string): Promise<CheckResult> {
  const { source, check, onto, passed = [] } = trial;
  const file = known.at(croft.stateDir);
  const key = checkKey(source.project, tree, check);
  const isFresh = ({ at, failed }: { at: number; failed?: CheckResult }): boolean =>
    !failed || Math.abs(croft.now() - at) < croft.timings.failureMs;
  const earlier = file.read()?.results.find((each) => each.key === key && isFresh(each));
  if (earlier?.failed && !passed.includes(key)) return earlier.failed;
  if (earlier || passed.includes(key))
    return { kind: 'check', command: check, key, output: 'The same files have passed this check before.' };

  const head = await commitUnsigned(requireRepo(croft, source.project), tree, [onto], 'To be checked');
  const { result } = await verify(croft, { ...trial, change: { start: onto, head } });
  if (!result) throw new Error('A check has given no result');
  const failed = result.failure === undefined ? undefined : result;
  await file.update(({ results } = { results: [] }) => ({
    results: [...results.filter(isFresh), { key, at: croft.now(), failed }].slice(-KEPT_RESULTS),
  }));
  return result;
}

/** A person who asks again may have mended something outside the files. */
export async function forgetFailures({ stateDir }: Croft): Promise<void> {
  await known.at(stateDir).update((all) => all && { results: all.results.filter(({ failed }) => !failed) });
}
