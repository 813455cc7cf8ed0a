import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { type Env, git } from './run.ts';
import { gitPath, stampedCache, stampOf } from './stamp.ts';

const OPERATIONS = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase',
  MERGE_HEAD: 'a merge',
  CHERRY_PICK_HEAD: 'a cherry-pick',
  REVERT_HEAD: 'a revert',
  sequencer: 'a cherry-pick or revert',
  BISECT_LOG: 'a bisect',
};

const cached = stampedCache<string | undefined>();

/**
 * Why the working tree is not to be taken as the person's intent right now, if it is not.
 * Runs git only when the index has changed.
 */
export async function repoHold(root: string, env: Env = process.env): Promise<string | undefined> {
  if (!existsSync(gitPath(root, 'HEAD'))) return undefined;
  return readOperation(root) ?? cached(root, stampOf(root, ['index']), () => unmergedHold(root, env));
}

function readOperation(root: string): string | undefined {
  const entries = new Set(readdirSync(gitPath(root)));
  const operation = Object.entries(OPERATIONS).find(([name]) => entries.has(name));
  if (operation !== undefined) return `${operation[1]} is under way`;
  return readFileSync(gitPath(root, 'HEAD'), 'utf8').startsWith('ref:') ? undefined : 'HEAD is detached';
}

async function unmergedHold(root: string, env: Env): Promise<string | undefined> {
  // Passes wait for this answer, so a git that hangs is given up on sooner.
  const unmerged = await git({ root, env }, ['ls-files', '--unmerged'], { patience: 0.25 });
  return unmerged === '' ? undefined : 'some paths are unmerged';
}
