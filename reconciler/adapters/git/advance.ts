/** Moves a branch forward, and its files too where the person has it checked out. */
import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CroftError, hasCode } from '../../../schema/error.ts';
import { namesOf } from '../../../schema/words.ts';
import { readText, writeAtomic } from '../state/disk.ts';
import { diffEntries, isSubmodule } from './change.ts';
import { filesInTheWay, GitError, isGitFault, retryLocked } from './errors.ts';
import { operationIn } from './hold.ts';
import { gitPath } from './paths.ts';
import { git, NO_HOOKS, type Repo, runGit } from './run.ts';
import { readStatus } from './status.ts';
import { restoreFiles } from './work.ts';
import { listCheckouts } from './worktrees.ts';
import { requireWritable } from './writable.ts';

const OPTIONS = { config: NO_HOOKS, patience: 5 };
const FAST_FORWARD = ['--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];

/** While a checkout is being updated, this file names the two commits. */
const journalOf = ({ root }: Repo): string => gitPath(root, 'croft-update');

function editsInTheWay(branch: string, files: string[]): CroftError {
  const message = `uncommitted edits are in the way where ${branch} is checked out: ${namesOf(files)}`;
  return new CroftError('conflict', message, 'Commit or stash them.');
}

function nameFullDisk(error: unknown, { root }: Repo): unknown {
  const isFull =
    hasCode(error, 'ENOSPC', 'EDQUOT') ||
    (error instanceof GitError && /unable to write|No space left|Out of diskspace|quota exceeded/i.test(error.output));
  const hint = 'Free some space there, and commit nothing meanwhile: Croft then completes the checkout.';
  return isFull ? new CroftError('unavailable', `the disk that holds ${root} is full`, hint) : error;
}

/** Whether the file is missing, or holds only a first part of what `commit` has for it. */
async function isPartOf(checkout: Repo, commit: string, path: string): Promise<boolean> {
  const stats = lstatSync(join(checkout.root, path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats?.isDirectory() !== true;
  const { bytes, exitCode } = await runGit(checkout, ['cat-file', '--filters', `${commit}:${path}`], { accept: [128] });
  return exitCode === 0 && bytes.subarray(0, stats.size).equals(readFileSync(join(checkout.root, path)));
}

/** Git leaves the files that it had written when a full disk or a power cut stopped it. They would look like edits. */
async function undoCutUpdate(checkout: Repo): Promise<void> {
  const [from, to] = readText(journalOf(checkout))?.split(' ') ?? [];
  if (from === undefined || to === undefined) return;
  const tracked: string[] = [];
  if (from === (await git(checkout, ['rev-parse', 'HEAD'])))
    for (const { path, before } of await diffEntries(checkout, from, to)) {
      if (!(await isPartOf(checkout, to, path))) continue;
      rmSync(join(checkout.root, path), { force: true });
      if (before !== undefined) tracked.push(path);
    }
  await restoreFiles(checkout, from, tracked);
  rmSync(journalOf(checkout));
}

/** Throws what the person must first put right. Gives the commit that the checkout is at. */
async function requireRoom(checkout: Repo, branch: string, commit: string): Promise<string> {
  await undoCutUpdate(checkout);
  const head = await git(checkout, ['rev-parse', 'HEAD']);
  const [changed, edited] = await Promise.all([diffEntries(checkout, head, commit), readStatus(checkout)]);
  const paths = new Set(changed.flatMap(({ path, before }) => (isSubmodule(before) ? [] : path)));
  const files = edited.flatMap(({ path }) => (paths.has(path) ? path : []));
  if (files.length > 0) throw editsInTheWay(branch, files);
  await requireWritable(checkout, commit);
  return head;
}

/** Where the branch is checked out, if anywhere. Throws while the person is in the middle of changing it. */
async function findCheckout(repo: Repo, branch: string): Promise<Repo | undefined> {
  const checkouts = await listCheckouts(repo);
  for (const { dir, branch: current } of checkouts) {
    // A rebase or a bisect detaches HEAD, and notes the branch that it will return to.
    const notes = ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START'];
    const returnsTo = notes.map((name) => readText(gitPath(dir, name))?.trim().replace('refs/heads/', ''));
    const operation = current === branch || returnsTo.includes(branch) ? operationIn(dir) : undefined;
    if (operation !== undefined) throw new CroftError('conflict', `${operation} in ${dir}`, 'Finish or abort it.');
  }
  const root = checkouts.find((each) => each.branch === branch)?.dir;
  return root === undefined ? undefined : { ...repo, root };
}

/** Throws if `advanceBranch` would have to wait for the person. */
export async function requireAdvanceable(repo: Repo, branch: string, commit: string): Promise<void> {
  const checkout = await findCheckout(repo, branch);
  if (checkout)
    await requireRoom(checkout, branch, commit).catch((error: unknown) => {
      throw nameFullDisk(error, checkout);
    });
}

/** Changes nothing if the branch has gone elsewhere meanwhile, or an uncommitted or ignored file is in the way. */
export async function advanceBranch(repo: Repo, branch: string, commit: string): Promise<void> {
  const checkout = await findCheckout(repo, branch);
  if (!checkout) {
    const flags = ['--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-maintenance'];
    await git(repo, ['fetch', ...flags, '.', `${commit}:refs/heads/${branch}`], OPTIONS);
    return;
  }
  try {
    await writeAtomic(journalOf(checkout), `${await requireRoom(checkout, branch, commit)} ${commit}`);
    await retryLocked(() => git(checkout, ['merge', '--quiet', ...FAST_FORWARD, commit], OPTIONS));
    rmSync(journalOf(checkout));
  } catch (error) {
    if (isGitFault(error, 'overwrite') || isGitFault(error, 'locked')) rmSync(journalOf(checkout), { force: true });
    throw isGitFault(error, 'overwrite') ? editsInTheWay(branch, filesInTheWay(error)) : nameFullDisk(error, checkout);
  }
}
