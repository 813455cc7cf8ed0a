/** The branches of a project's own repository. */
import { CroftError } from '../../../schema/error.ts';
import { listNames } from '../state/disk.ts';
import { stampOf } from '../state/stamp.ts';
import { asPerson, readConfig, valueOf } from './config.ts';
import { retryLocked } from './errors.ts';
import { mergeTrees } from './merge.ts';
import { sharedPath } from './paths.ts';
import { isAncestor, resolveRef } from './refs.ts';
import { pushRemote } from './remote.ts';
import { git, type Repo, runGit } from './run.ts';

export interface Base {
  name: string;
  /** What work starts from and lands on: the upstream's tip where that contains the local one. */
  tip: string;
  /** Absent where there is only the remote's branch. */
  local?: string;
  remote?: string;
  upstream?: string;
}

/** The commit of each local and remote-tracking branch, by full name. */
export async function readBranches(repo: Repo): Promise<Map<string, string>> {
  const lines = await git(repo, ['for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads', 'refs/remotes']);
  return new Map([...lines.matchAll(/^(\S+) (\w+)$/gm)].map(([, ref = '', commit = '']) => [ref, commit]));
}

export async function branchTip(repo: Repo, branch: string): Promise<string | undefined> {
  return (
    (await git(repo, ['rev-parse', '--verify', '--quiet', `refs/heads/${branch}^{commit}`], { accept: [1] })) ||
    undefined
  );
}

async function remoteDefault(repo: Repo, remote: string | undefined): Promise<string | undefined> {
  if (remote === undefined) return undefined;
  const ref = await git(repo, ['symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`], { accept: [1, 128] });
  return ref.slice(`refs/remotes/${remote}/`.length) || undefined;
}

export interface BaseOptions {
  /** The remote is asked first. Offline, it goes on with what it has. */
  fetch?: boolean;
  /** What `readBranches` has just given. */
  branches?: Map<string, string>;
}

export async function findBase(repo: Repo, wanted: string | undefined, options: BaseOptions = {}): Promise<Base> {
  const config = await readConfig(repo);
  const usual = pushRemote({ ...config, branch: wanted });
  const [named, before] = await Promise.all([
    wanted ?? remoteDefault(repo, usual),
    options.branches ?? readBranches(repo),
  ]);
  const has = (name?: string): boolean =>
    before.has(`refs/heads/${name}`) || before.has(`refs/remotes/${usual}/${name}`);
  const name =
    wanted === undefined
      ? [named, 'main', 'master', config.branch].find((each) => each !== undefined && has(each))
      : has(wanted)
        ? wanted
        : wanted.replace(`${usual}/`, '');
  if (name === undefined)
    throw new CroftError(
      'conflict',
      `${repo.root} has no branch to start from`,
      'Make a first commit there, or set worktree.base.',
    );

  const followed = valueOf(config, `branch.${name}.remote`);
  const remote = config.values.has(`remote.${followed}.url`) ? followed : usual;
  const tracking = `refs/remotes/${remote}/${name}`;
  const isFetched = options.fetch && remote !== undefined && (await fetchBranch(repo, remote, name));
  const [local, upstream] = isFetched
    ? [await resolveRef(repo, `refs/heads/${name}`), await resolveRef(repo, tracking)]
    : [before.get(`refs/heads/${name}`), before.get(tracking)];
  const tip =
    local !== undefined && upstream !== undefined && (await isAncestor(repo, local, upstream))
      ? upstream
      : (local ?? upstream);
  if (tip === undefined)
    throw new CroftError('not_found', `${repo.root} has no branch "${name}"`, 'Make it, or name another base.');
  return { name, tip, local, remote, upstream };
}

/** Says whether it could. `name` may end in `*`. */
export const fetchBranch = (repo: Repo, remote: string, name: string): Promise<boolean> =>
  fetchRefspec(repo, remote, `+refs/heads/${name}:refs/remotes/${remote}/${name}`);

/** Says whether it could. */
export function fetchRefspec(repo: Repo, remote: string, refspec: string): Promise<boolean> {
  const flags = [
    '--progress',
    '--no-tags',
    '--prune',
    '--no-prune-tags',
    '--no-write-fetch-head',
    '--no-recurse-submodules',
    '--no-auto-maintenance',
  ];
  const args = ['fetch', ...flags, '--', remote, refspec];
  return retryLocked(() => git(repo, args, { patience: 0.25 })).then(
    () => true,
    () => false,
  );
}

/** Changes whenever one of these branches, or a remote's copy of it, may have moved. */
export function branchesStamp({ root }: Repo, names: string[]): string {
  const folders = [
    'refs/heads',
    ...listNames(sharedPath(root, 'refs/remotes')).map((remote) => `refs/remotes/${remote}`),
  ];
  const refs = folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
  return stampOf(['packed-refs', 'reftable', ...refs].map((name) => sharedPath(root, name)));
}

export function treeOf(repo: Repo, commit: string): Promise<string> {
  return git(repo, ['rev-parse', `${commit}^{tree}`]);
}

export function mergeBase(repo: Repo, one: string, other: string): Promise<string> {
  return git(repo, ['merge-base', one, other]);
}

/** Whether merging `head` would add nothing to `commit`, as after a merge, a squash or a rebase. */
export async function holdsWork(repo: Repo, commit: string, head: string): Promise<boolean> {
  if (await isAncestor(repo, head, commit)) return true;
  const { tree, conflicts } = await mergeTrees(repo, commit, head);
  return conflicts.length === 0 && tree === (await treeOf(repo, commit));
}

/** Says whether it is gone. One that is checked out stays. */
export async function deleteBranch(repo: Repo, branch: string): Promise<boolean> {
  return (await runGit(repo, ['branch', '--delete', '--force', '--', branch], { accept: [1] })).exitCode === 0;
}

/** Unless somebody has pushed to it since it was at `from`. */
export async function deleteRemoteBranch(repo: Repo, remote: string, branch: string, from: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  if ((await git(repo, ['ls-remote', '--', remote, ref])).startsWith(from))
    await git(repo, ['push', '--no-signed', `--force-with-lease=${ref}:${from}`, '--', remote, `:${ref}`]);
}

/** A commit by the person, signed if they sign. No ref is moved. */
export async function commitAsPerson(repo: Repo, tree: string, parents: string[], message: string): Promise<string> {
  const signs = (await git(repo, ['config', '--type=bool', '--default=false', 'commit.gpgsign'])) === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(repo, args, { input: `${message.trim()}\n`, env: await asPerson(repo) });
}

export async function hasCommit(repo: Repo, commit: string): Promise<boolean> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${commit}^{commit}`];
  return (await runGit(repo, args, { accept: [1] })).exitCode === 0;
}

/** The latest commit in `range` with a line in its message that matches this extended regular expression. */
export async function findByMessageLine(repo: Repo, range: string, pattern: string): Promise<string | undefined> {
  const args = ['rev-list', '--max-count=1', '--extended-regexp', `--grep=^${pattern}$`, range, '--'];
  return (await git(repo, args)) || undefined;
}

/** The branches of a remote under `prefix` that `commit` contains. */
export async function listMerged(repo: Repo, remote: string, prefix: string, commit: string): Promise<string[]> {
  const folder = `refs/remotes/${remote}/`;
  const refs = await git(repo, ['for-each-ref', '--format=%(refname)', `--merged=${commit}`, folder + prefix]);
  return refs.split('\n').flatMap((ref) => ref.slice(folder.length) || []);
}

/** A commit that contains both. Undefined where they conflict. No ref is moved. */
export async function joinCommits(
  repo: Repo,
  one: string,
  other: string,
  message: string,
): Promise<string | undefined> {
  if (await isAncestor(repo, other, one)) return one;
  if (await isAncestor(repo, one, other)) return other;
  const { tree, conflicts } = await mergeTrees(repo, one, other);
  return conflicts.length > 0 ? undefined : commitAsPerson(repo, tree, [one, other], message);
}
