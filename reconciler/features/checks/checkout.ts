/** Checks run in a checkout of the commit, so that no agent's or person's loose files take part. */
import type { Project } from '../../../schema/project.ts';
import type { Change } from '../../adapters/git/change.ts';
import { makeStandIn } from '../../adapters/git/stand-in.ts';
import type { Croft } from '../../croft.ts';
import { runSetup, worktreeSetupOf } from '../runs/index.ts';
import {
  forceRemoveWorktree,
  type Isolated,
  isolatedAssignment,
  listWorktrees,
  prepareWorktree,
  reuseWorktree,
  worktreeRootOf,
  worktreeRepoOf,
} from '../worktrees/index.ts';
import type { CheckLog } from './log.ts';

/** The reconciler checks tasks, several at once. A command checks a roster agent's work, under the lock on landing. */
export type Pool = 'check' | 'check-agents';

const inUse = new Set<string>();

const checkoutOf = (project: Project, role: string, name: string): Isolated =>
  isolatedAssignment(project, role, { name });

async function using<Result>(checkout: Isolated, use: () => Promise<Result>): Promise<Result> {
  inUse.add(worktreeRootOf(checkout));
  try {
    return await use();
  } finally {
    inUse.delete(worktreeRootOf(checkout));
  }
}

/** Lends the first of the project's checkouts that is free. It is kept afterwards, so that `setup` has less to do next time. */
export function withCheckout<Result>(
  { project, role }: Isolated,
  pool: Pool,
  use: (checkout: Isolated) => Promise<Result>,
): Promise<Result> {
  for (let number = 1; ; number++) {
    const checkout = checkoutOf(project, role, `.${pool}-${number}`);
    if (!inUse.has(worktreeRootOf(checkout))) return using(checkout, () => use(checkout));
  }
}

export interface Preparation {
  /** The worktree that the work comes from. */
  source: Isolated;
  change: Change;
  /** Where a git folder for `setup` is made. It may install hooks there. */
  standIn: string;
  log?: CheckLog;
  signal: AbortSignal;
}

/** Puts a checkout at the head of a change, and runs `setup`. */
export async function prepareCheckout(
  croft: Croft,
  checkout: Isolated,
  { source, change, standIn, log, signal }: Preparation,
): Promise<void> {
  await reuseWorktree(croft, checkout, change);
  const { onCopy, setup } = worktreeSetupOf(croft, checkout, signal);
  const run = async (command: string): Promise<void> => {
    await makeStandIn(worktreeRepoOf(croft, checkout), standIn);
    await runSetup(croft, checkout, command, { signal, standIn, onOutput: log?.of(command) });
  };
  await prepareWorktree(croft, checkout, {
    onCopy,
    setup: setup && { ...setup, run: () => run(setup.command) },
    lender: worktreeRepoOf(croft, source),
  });
}

/** Removes the checkouts that were needed only while several checks ran at once. */
export async function trimCheckouts(croft: Croft, project: Project): Promise<void> {
  for (const { key, name } of listWorktrees(croft)) {
    const checkout = checkoutOf(project, 'check', name);
    const isSpare = key === project.key && Number(/^\.check-(\d+)$/.exec(name)?.[1]) > 1;
    if (isSpare && !inUse.has(worktreeRootOf(checkout)))
      await using(checkout, () => forceRemoveWorktree(croft, checkout));
  }
}
