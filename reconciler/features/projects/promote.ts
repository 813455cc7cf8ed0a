import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { withoutCredentials } from '../../../schema/credentials.ts';
import { CroftError } from '../../../schema/error.ts';
import { parseInput } from '../../../schema/issues.ts';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { checkoutName } from '../../../schema/repo.ts';
import { promoteRequest } from '../../../schema/project-input.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import { ignoreLines } from '../../adapters/tree/lines.ts';
import type { Croft } from '../../croft.ts';
import { editProject } from '../commits/index.ts';
import { addIgnoreLines, cloneCheckout } from '../worktrees/index.ts';
import { editsFor, implyCommands } from './implied.ts';
import { noteUnsavedCredentials } from './unsaved-credentials.ts';

function refusal(project: Project, checkout: string): string | undefined {
  if (project.key === ROOT_KEY) return 'The root cannot be promoted';
  if (project.held !== undefined) return `Mend this first: ${project.held}`;
  if (project.orphaned) return `"${project.key}" has no project.yaml`;
  if (project.repoBacked) return `"${project.key}" already has a repo`;
  if (project.path !== undefined) return `"${project.key}" works in ${project.path}, so it cannot have a checkout`;
  return existsSync(checkout) ? `${checkout} is in the way of the checkout` : undefined;
}

/** Gives a notebook a repo, in place: its notes, CLAUDE.md and chats stay. A failed clone changes nothing. */
export async function promoteProject(croft: Croft, key: string, request: unknown): Promise<Project> {
  const { repo } = parseInput(promoteRequest, request);
  const checkout = join(croft.root, key, checkoutName(repo));
  const promotable = (): Project => {
    const project = croft.tree.require(key);
    const reason = refusal(project, checkout);
    if (reason !== undefined) throw new CroftError('conflict', reason);
    return project;
  };
  promotable();
  await withScratch(croft.stateDir, async (scratch) => {
    await cloneCheckout(croft, key, repo, join(scratch, 'checkout'));
    await withLock(join(croft.stateDir, 'locks', 'promote'), async () => {
      await addIgnoreLines(croft, promotable(), ignoreLines(key, checkout));
      const unmanage = croft.tree.declared(key).managed ? [{ path: ['managed'], value: false }] : [];
      const { worktree, tasks } = promotable();
      const implied = editsFor(implyCommands(join(scratch, 'checkout')), { setup: worktree.setup, check: tasks.check });
      // The file changes before the checkout arrives, so that after a crash between the two the reconciler clones it.
      await editProject(
        croft,
        key,
        [{ path: ['repo'], value: withoutCredentials(repo) }, ...unmanage, ...implied],
        `Promote ${key}`,
      );
    });
    if (!isRepo(checkout)) renameSync(join(scratch, 'checkout'), checkout);
  });
  croft.nudge(key);
  return noteUnsavedCredentials(croft, croft.tree.require(key), repo);
}
