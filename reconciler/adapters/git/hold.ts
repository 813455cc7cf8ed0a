import { messageOf } from '../../../schema/error.ts';
import { cachedReads } from '../state/cache.ts';
import { listNames } from '../state/disk.ts';
import { stampOf } from '../state/stamp.ts';
import { gitPath, readHead } from './paths.ts';
import { type Env, git } from './run.ts';

const OPERATIONS = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  sequencer: 'a cherry-pick or revert',
  BISECT_LOG: 'a bisect',
};

const cached = cachedReads<string>();

/** What git has left half done in a working tree, as a clause. */
export function operationIn(root: string, names = listNames(gitPath(root))): string | undefined {
  const operation = Object.entries(OPERATIONS).find(([name]) => names.includes(name));
  return operation && `${operation[1]} is under way`;
}

/** Why the working tree may not be what the person means right now. Runs git only when the index has changed. */
export async function repoHold(root: string, env: Env = process.env): Promise<string | undefined> {
  const names = listNames(gitPath(root));
  if (!names.includes('HEAD')) return undefined;
  const operation = operationIn(root, names);
  if (operation !== undefined) return operation;
  if (!readHead(root).startsWith('ref:')) return 'HEAD is detached';
  // Passes wait for this answer, so a git that hangs is given up on sooner.
  const listUnmerged = (): Promise<string> => git({ root, env }, ['ls-files', '--unmerged'], { patience: 0.25 });
  try {
    const unmerged = await cached(root, stampOf([gitPath(root, 'index')]), listUnmerged);
    return unmerged === '' ? undefined : 'some paths are unmerged';
  } catch (error) {
    return messageOf(error);
  }
}
