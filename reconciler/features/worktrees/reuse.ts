/** A worktree that nobody works in can be used for one commit after another. */
import { join } from 'node:path';
import type { Change } from '../../adapters/git/change.ts';
import { forceCheckout, listIgnored, revealChanges } from '../../adapters/git/work.ts';
import { discard } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { type Isolated, worktreeRepoOf } from './assignment.ts';
import { isCache } from './left-out.ts';
import { makeWorktree, openWorktree } from './make.ts';
import { notePrepared, NOTHING_PREPARED, readPrepared } from './prepared.ts';
import { saveWorktree } from './registry.ts';
import { forceRemoveWorktree } from './remove.ts';

async function reset(croft: Croft, assignment: Isolated, commit: string): Promise<boolean> {
  const entry = await openWorktree(croft, assignment);
  const worktree = worktreeRepoOf(croft, assignment);
  if (!entry || readPrepared(worktree).setup !== assignment.project.worktree.setup) return false;
  await saveWorktree(croft, { ...entry, stage: 'made' });
  await forceCheckout(worktree, commit);
  const { installed, setup } = readPrepared(worktree);
  // Python would take its bytecode for that of another file of the same size that is written within the same second.
  const isKept = (path: string): boolean =>
    !path.endsWith('__pycache__/') && (installed.includes(path) || isCache(join(worktree.root, path)));
  for (const path of await listIgnored(worktree)) if (!isKept(path)) await discard(join(worktree.root, path));
  await notePrepared(worktree, { ...NOTHING_PREPARED, before: undefined, installed, setup });
  return true;
}

/**
 * Puts it at the change's head, yet to be set up. Of its earlier uses it keeps only caches, and the ignored files that
 * the same `setup` made. One that cannot be reset, whatever the cause, is made anew.
 */
export async function reuseWorktree(croft: Croft, assignment: Isolated, { start, head }: Change): Promise<void> {
  if (!(await reset(croft, assignment, head).catch(() => false))) {
    await forceRemoveWorktree(croft, assignment);
    await makeWorktree(croft, assignment, head);
  }
  await revealChanges(worktreeRepoOf(croft, assignment), start);
}
