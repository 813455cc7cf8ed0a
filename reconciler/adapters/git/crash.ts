/** Git removes its locks unless it is killed outright, as by a power cut. Croft clears up after its own git only. */
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isAlive } from '../state/process.ts';
import { GitError } from './errors.ts';
import { gitPath, readHead, sharedPath } from './paths.ts';
import { git, type GitOptions, NO_HOOKS, type Repo } from './run.ts';
import { literally } from './status.ts';

/** Git takes its locks as it starts, so a lock from any other time is somebody else's. */
const TAKEN_WITHIN_MS = 2000;
const ABANDONED_AFTER_MS = 3000;

const journalOf = (repo: Repo): string => gitPath(repo.root, 'croft', 'git-running');
const modified = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

/** Runs a command that locks the index, leaving a record while it runs. `paths` are those it may leave half staged. */
export async function gitRecorded(repo: Repo, args: string[], paths: string[], options: GitOptions): Promise<void> {
  const journal = journalOf(repo);
  mkdirSync(dirname(journal), { recursive: true });
  const record = (pid: number): void => writeFileSync(journal, [pid, ...paths].join('\0'));
  try {
    await git(repo, args, { ...options, onStart: record });
  } finally {
    rmSync(journal, { force: true });
  }
}

/** Call this first, under the lock that keeps Croft's own commits apart. */
export async function clearCrashLocks(repo: Repo): Promise<void> {
  const journal = journalOf(repo);
  const startedAt = modified(journal);
  if (startedAt === undefined) return;
  const [pid = '', ...paths] = readFileSync(journal, 'utf8').split('\0');
  const own = ['index', 'HEAD', 'ORIG_HEAD'].map((name) => gitPath(repo.root, name));
  const locks = [...own, sharedPath(repo.root, readHead(repo.root).replace('ref: ', ''))]
    .map((file) => `${file}.lock`)
    .filter((lock) => Math.abs((modified(lock) ?? Infinity) - startedAt) < TAKEN_WITHIN_MS);

  if (locks.length > 0) {
    if (
      (Number(pid) > 0 && isAlive(Number(pid))) ||
      locks.some((lock) => Date.now() - (modified(lock) ?? 0) < ABANDONED_AFTER_MS)
    ) {
      throw new GitError('locked', 'A git command from before Croft restarted still holds the index', 'Croft retries.');
    }
    for (const lock of locks) rmSync(lock, { force: true });
    // A commit replaces the index and moves the branch in two steps.
    await unstage(repo, paths);
  }
  rmSync(journal, { force: true });
}

export async function unstage(repo: Repo, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git(repo, ['reset', '--quiet', ...FROM_STDIN], { input: pathspecInput(paths), config: NO_HOOKS });
}

export const FROM_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];
export const pathspecInput = (paths: string[]): string => paths.map(literally).join('\0');
