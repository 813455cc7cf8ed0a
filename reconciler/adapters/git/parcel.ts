/** Carries branches, and files that are not committed, from one clone of a repository to another. */
import { fingerprint } from '../state/stamp.ts';
import { branchTip, hasCommit, readBranches, treeOf } from './branches.ts';
import { exportLfsFiles, importLfsFiles } from './lfs.ts';
import { commitTree } from './objects.ts';
import { isAncestor } from './refs.ts';
import { git, NO_HOOKS, type Repo } from './run.ts';
import { workingTree } from './work.ts';
import { listCheckouts } from './worktrees.ts';

/** One working tree as it stands. */
export interface TreeState {
  branch: string;
  head: string;
  /** A commit on `head` with all that is uncommitted, if anything is. */
  draft?: string;
}

const PARCEL_REF = 'refs/croft/parcel';

/** What was last handed over from a working tree, which is then known to exist elsewhere too. */
const handedRef = (branch: string): string => `refs/croft/handed/${fingerprint(branch).slice(0, 16)}`;

/** Changes no file and no branch. Undefined where nothing has been committed yet. */
export async function readTreeState(repo: Repo, detached: string): Promise<TreeState | undefined> {
  if (!(await hasCommit(repo, 'HEAD'))) return undefined;
  const head = await git(repo, ['rev-parse', 'HEAD']);
  const tree = await workingTree(repo);
  const branch = (await git(repo, ['branch', '--show-current'])) || detached;
  if (tree === (await treeOf(repo, head))) return { branch, head };
  const draft = await commitTree(repo, tree, [head], 'Uncommitted work');
  await git(repo, ['update-ref', handedRef(branch), draft], { config: NO_HOOKS });
  return { branch, head, draft };
}

/** A bundle holds only the pointers of LFS files, so their content goes in a folder beside it. */
const lfsFolderOf = (bundle: string): string => `${bundle}.lfs`;

/** Leaves out what the repository's remotes have. */
export async function writeBundle(repo: Repo, commits: string[], file: string): Promise<void> {
  const top = await commitTree(repo, await treeOf(repo, commits[0] ?? 'HEAD'), [...new Set(commits)], 'Parcel');
  await git(repo, ['update-ref', PARCEL_REF, top], { config: NO_HOOKS });
  const revisions = [PARCEL_REF, '--not', '--remotes'];
  await git(repo, ['bundle', 'create', '--quiet', file, ...revisions], { patience: 10 });
  await exportLfsFiles(repo, revisions, lfsFolderOf(file));
}

export async function readBundle(repo: Repo, file: string): Promise<void> {
  const flags = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
  await importLfsFiles(repo, lfsFolderOf(file));
  // If that fails and the bundle needs it, the next command says which commits are missing.
  await git(repo, ['fetch', '--all', ...flags], { patience: 5 }).catch(() => {});
  await git(repo, ['fetch', ...flags, '--', file, `+${PARCEL_REF}:${PARCEL_REF}`], { patience: 10 });
}

/** Makes a branch that must be new, under the first free name. Gives that. */
export async function keepAsBranch(repo: Repo, name: string, commit: string): Promise<string> {
  const branches = await readBranches(repo);
  let free = name;
  for (let count = 2; (branches.get(`refs/heads/${free}`) ?? commit) !== commit; count++) free = `${name}-${count}`;
  await git(repo, ['update-ref', `refs/heads/${free}`, commit], { config: NO_HOOKS });
  return free;
}

/** Puts a branch that is checked out nowhere at `head`. Gives the branch that keeps what it had, if `head` lacks that. */
export async function replaceLocalBranch(repo: Repo, branch: string, head: string): Promise<string | undefined> {
  const tip = await branchTip(repo, branch);
  const kept =
    tip === undefined || (await isAncestor(repo, tip, head))
      ? undefined
      : await keepAsBranch(repo, `${branch}-earlier`, tip);
  await git(repo, ['branch', '--force', '--no-track', '--', branch, head]);
  return kept;
}

/** Makes a working tree as another stood. False, with nothing changed, if that would lose a commit or an edit. */
export async function restoreTreeState(repo: Repo, { branch, head, draft }: TreeState): Promise<boolean> {
  const tree = await workingTree(repo);
  const tip = await branchTip(repo, branch);
  const current = await git(repo, ['branch', '--show-current']);
  const known = ['HEAD', handedRef(current), draft ?? head];
  const isSafe = (await Promise.all(known.map((commit) => treeOf(repo, commit).catch(() => '')))).includes(tree);
  const hasMore = tip !== undefined && !(await isAncestor(repo, tip, head));
  const isTaken = current !== branch && (await listCheckouts(repo)).some((each) => each.branch === branch);
  if (!isSafe || hasMore || isTaken || current === '') return false;
  const options = { config: NO_HOOKS, patience: 5 };
  // With every file in the index, those that the other tree lacks go too.
  await git(repo, ['read-tree', '--reset', tree], options);
  await git(repo, ['read-tree', '--reset', '-u', draft ?? head], options);
  await git(repo, ['update-ref', `refs/heads/${branch}`, head], options);
  await git(repo, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`], options);
  await git(repo, ['reset', '--quiet'], options);
  return true;
}
