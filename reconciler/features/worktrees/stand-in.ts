import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import type { Croft } from '../../croft.ts';
import { type Isolated, worktreeRootOf } from './assignment.ts';
import { readWorktree, saveWorktree } from './registry.ts';

/**
 * Points a worktree that nobody works in at another git folder, for the length of `task`. Meanwhile it counts as not yet
 * made, so that after a crash it is thrown away, and Croft runs no git with that folder.
 */
export async function withGitDir<Result>(
  croft: Croft,
  assignment: Isolated,
  gitDir: string,
  task: () => Promise<Result>,
): Promise<Result> {
  const entry = readWorktree(croft, assignment.project.key, assignment.worktree.name);
  if (!entry) throw new CroftError('not_found', `${worktreeRootOf(assignment)} has gone`);
  const marker = join(worktreeRootOf(assignment), '.git');
  const own = await readFile(marker);
  await saveWorktree(croft, { ...entry, stage: 'reserved' });
  try {
    await writeFile(marker, `gitdir: ${gitDir}\n`);
    return await task();
  } finally {
    await writeFile(marker, own);
    await saveWorktree(croft, entry);
  }
}
