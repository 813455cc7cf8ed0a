import fs from 'node:fs';
import { git, NO_HOOKS, type Repo, runGit } from './run.ts';
import { gitPath } from './stamp.ts';

const ABANDONED_LOCK_MS = 5000;

/** The commit that a full ref name, or HEAD, points at. Read in this process where the format allows. */
export async function resolveRef(repo: Repo, ref: string): Promise<string | undefined> {
  // isomorphic-git knows only the default format: ref files and SHA-1.
  if (/^\s*(refstorage|objectformat)\s*=/im.test(fs.readFileSync(gitPath(repo.root, 'config'), 'utf8'))) {
    return (await git(repo, ['rev-parse', '--verify', '--quiet', ref], { accept: [1] })) || undefined;
  }
  const { default: reader, Errors } = await import('isomorphic-git');
  try {
    return await reader.resolveRef({ fs, dir: repo.root, ref });
  } catch (error) {
    if (error instanceof Errors.NotFoundError) return undefined;
    throw error;
  }
}

export async function isAncestor(repo: Repo, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  return (await runGit(repo, ['merge-base', '--is-ancestor', ancestor, commit], { accept: [1] })).exitCode === 0;
}

/** Moves a ref under refs/croft/, unless it is no longer at `from`. */
export async function moveOwnRef(repo: Repo, ref: string, to: string, from: string | undefined): Promise<void> {
  // Only Croft writes these refs, and in an instant, so an old lock was left by a crash.
  const lock = gitPath(repo.root, `${ref}.lock`);
  const lockedAt = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (lockedAt !== undefined && Date.now() - lockedAt > ABANDONED_LOCK_MS) fs.rmSync(lock, { force: true });
  await git(repo, ['update-ref', ref, to, from ?? ''], { config: NO_HOOKS });
}
