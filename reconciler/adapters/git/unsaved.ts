import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../../../schema/error.ts';
import { isInside, realPath } from '../state/disk.ts';
import { enclosingRepos } from './ignored.ts';
import { gitPath, sharedPath } from './paths.ts';
import { isRepo } from './repos.ts';
import { type Env, git, type Repo } from './run.ts';
import { readOwnStatus } from './status.ts';
import { confirmPushed, countLocalCommits, countOnlyTagged, isShallow } from './unpushed.ts';
import { waryRepo, waryWorktree } from './wary.ts';

export interface UnsavedOptions {
  /** The directory that the project works in. Confined code may have written any repository but that one. */
  workingDir?: string;
  /** Whether the remotes may be asked about tags and shallow clones, where git has no record of what is pushed. */
  mayAsk?: boolean;
  /** Branches that the caller reports by itself. */
  except?: string[];
}

async function openRepo(dir: string, env: Env, workingDir: string): Promise<Repo> {
  const [root] = enclosingRepos(workingDir);
  if (root === undefined) return waryRepo(dir, env);
  if (root === dir) return { root, env };
  const isOurs = isInside(realPath(sharedPath(root)), realPath(gitPath(dir)));
  return isOurs ? waryWorktree({ root, env }, dir) : waryRepo(dir, env);
}

/**
 * What exists only in this checkout or worktree, as phrases such as "2 uncommitted files".
 * Branches, tags and stashes are shared, so they are counted for the checkout alone. Ask each submodule separately.
 */
export async function unsavedWork(
  dir: string,
  env: Env = process.env,
  { workingDir = dir, mayAsk = true, except = [] }: UnsavedOptions = {},
): Promise<string[]> {
  if (!isRepo(dir)) return [];
  const repo = await openRepo(dir, env, workingDir);
  // A submodule's .git is a file, as a worktree's is, but its branches are its own.
  const isMain = sharedPath(dir) === gitPath(dir);
  const revisions = isMain
    ? ['HEAD', ...except.map((branch) => `--exclude=${branch}`), '--branches', '--not', '--remotes']
    : ['HEAD', '--not', '--branches', '--remotes'];
  const [{ changes, unreadable }, commits, tagged, stashes] = await Promise.all([
    readOwnStatus(repo),
    countUnpushed(repo, revisions, mayAsk),
    isMain ? countOnlyTagged(repo, mayAsk) : 0,
    isMain ? git(repo, ['stash', 'list', '--format=%H']) : '',
  ]);
  return [
    counted(changes.length, 'uncommitted file', 'uncommitted files'),
    counted(unreadable.length, 'unreadable folder', 'unreadable folders'),
    counted(commits, 'unpushed commit', 'unpushed commits'),
    counted(tagged, 'commit that only a tag holds', 'commits that only tags hold'),
    counted(stashes === '' ? 0 : stashes.split('\n').length, 'stash', 'stashes'),
  ].flat();
}

/** A shallow clone tracks one branch at most, so it has no record of what it took from, or pushed to, any other. */
async function countUnpushed(repo: Repo, revisions: string[], mayAsk: boolean): Promise<number> {
  const count = await countLocalCommits(repo, revisions);
  const isInDoubt = count > 0 && isShallow(repo);
  return isInDoubt && mayAsk && (await confirmPushed(repo)) ? countLocalCommits(repo, revisions) : count;
}

/** Every checkout, worktree and submodule in or below `dir`, also inside one another. No symlink is followed. */
export async function findRepos(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch((error: unknown) => {
    // An agent may still be at work here.
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  });
  const found = entries.some(({ name }) => name === '.git') ? [dir] : [];
  for (const entry of entries) {
    if (entry.isDirectory() && entry.name !== '.git') found.push(...(await findRepos(path.join(dir, entry.name))));
  }
  return found;
}

function counted(count: number, one: string, many: string): string[] {
  return count === 0 ? [] : [`${count} ${count === 1 ? one : many}`];
}
