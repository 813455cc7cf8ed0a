/** Runs the hooks and the check on one change. */
import { join } from 'node:path';
import { treeOf } from '../../adapters/git/branches.ts';
import { type Change, isEmptyChange } from '../../adapters/git/change.ts';
import { commitUnsigned, listIgnored } from '../../adapters/git/work.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { runCommand, SetupError } from '../runs/index.ts';
import { type Isolated, readWork, requireRepo, worktreeRepoOf } from '../worktrees/index.ts';
import { type Pool, prepareCheckout, withCheckout } from './checkout.ts';
import { hasHooks, hasInstalledHooks, runHooks } from './hooks.ts';
import type { CheckLog } from './log.ts';
import { checkKey, type CheckResult } from './result.ts';

export interface VerifyRequest {
  /** The worktree that the work comes from. */
  source: Isolated;
  pool: Pool;
  change: Change;
  check?: string;
  /** With a message, the hooks run too. */
  message?: string;
  /** A hook may change the files, as a formatter does. The check then runs on what it has made of them. */
  mayReformat?: boolean;
  log?: CheckLog;
  signal: AbortSignal;
}

export interface Verified {
  /** The change's own head, or a commit on it with what the hooks have changed. */
  head: string;
  /** As the hooks have accepted it. Absent if they have not. */
  message?: string;
  /** The check's result, or that of the `setup` or hook that failed before it. Absent if there is neither. */
  result?: CheckResult;
  /** The ignored files and folders that the checkout held after the check. */
  ignored?: string[];
}

async function verifyIn(croft: Croft, checkout: Isolated, trial: VerifyRequest, scratch: string): Promise<Verified> {
  const { source, change, check, log, signal } = trial;
  const repo = requireRepo(croft, source.project);
  const worktree = worktreeRepoOf(croft, checkout);
  let { head } = change;
  let { message } = trial;
  let tree = await treeOf(repo, head);
  const preparation = { source, change, standIn: join(scratch, 'git'), log, signal };
  await prepareCheckout(croft, checkout, preparation);
  const withHooks = async (): Promise<boolean> =>
    ((await hasInstalledHooks(preparation.standIn)) || (await hasHooks(croft, source))) &&
    !(await isEmptyChange(repo, change));
  if (message !== undefined && (await withHooks())) {
    const hooked = await runHooks(croft, checkout, preparation, message);
    if ('refusal' in hooked) return { head, result: hooked.refusal };
    message = hooked.message;
    if (trial.mayReformat && hooked.tree !== tree) {
      tree = hooked.tree;
      head = await commitUnsigned(worktree, tree, [head], 'Take in what the hooks changed');
    }
    // The check must see the commit's files, whatever else a hook has left.
    if (check !== undefined && (head !== change.head || (await readWork(worktree, change.start)) !== tree))
      await prepareCheckout(croft, checkout, {
        ...preparation,
        change: { ...change, head },
        standIn: join(scratch, 'git-again'),
      });
  }
  if (check === undefined) return { head, message };
  const key = checkKey(source.project, tree, check);
  const ran = await runCommand(croft, checkout, check, { signal, onOutput: log?.of(check) });
  return {
    head,
    message,
    result: { kind: 'check', command: check, key, ...ran },
    ignored: await listIgnored(worktree),
  };
}

export async function verify(croft: Croft, trial: VerifyRequest): Promise<Verified> {
  const { source, change, check, message } = trial;
  const isNeeded = check !== undefined || (message !== undefined && (await hasHooks(croft, source)));
  if (!isNeeded) return { head: change.head, message };
  try {
    return await withCheckout(source, trial.pool, (checkout) =>
      withScratch(croft.stateDir, (scratch) => verifyIn(croft, checkout, trial, scratch)),
    );
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { head: change.head, result: resultOfSetup(error) };
  }
}

export const resultOfSetup = ({ command, failure, output }: SetupError): CheckResult => ({
  kind: 'setup',
  command,
  failure,
  output,
});
