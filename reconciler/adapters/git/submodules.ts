import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRepo } from './repos.ts';
import { git, gitRecords, NO_HOOKS, type Repo } from './run.ts';
import { readStatus } from './status.ts';

export interface Submodule {
  path: string;
  /** The commit that the index names. */
  staged: string;
  checkedOut: string;
}

const hasSubmodules = ({ root }: Repo): boolean => existsSync(join(root, '.gitmodules'));
const inside = (repo: Repo, path: string): Repo => ({ ...repo, root: join(repo.root, path) });

/** Those that are checked out. */
export async function listSubmodules(repo: Repo): Promise<Submodule[]> {
  const found: Submodule[] = [];
  for (const record of hasSubmodules(repo) ? await gitRecords(repo, ['ls-files', '--stage', '-z']) : []) {
    const [, staged, path] = /^160000 (\w+) 0\t(.*)$/s.exec(record) ?? [];
    if (staged !== undefined && path !== undefined && isRepo(join(repo.root, path)))
      found.push({ path, staged, checkedOut: await git(inside(repo, path), ['rev-parse', 'HEAD']) });
  }
  return found;
}

/** The uncommitted files inside submodules, from the top of `repo`. */
export async function listSubmoduleEdits(repo: Repo): Promise<string[]> {
  const edits: string[] = [];
  for (const { path } of await listSubmodules(repo))
    edits.push(...(await readStatus(inside(repo, path))).map((change) => `${path}/${change.path}`));
  return edits;
}

/** `lender` is another worktree, whose submodules may have commits that no remote has yet. */
export async function updateSubmodules(repo: Repo, lender?: Repo): Promise<void> {
  if (!hasSubmodules(repo)) return;
  const options = { config: NO_HOOKS, patience: 5 };
  const update = (): Promise<string> =>
    git(repo, ['submodule', 'update', '--init', '--recursive', '--checkout', '--progress'], options);
  await update().catch(async (error: unknown) => {
    if (!lender) throw error;
    for (const { path } of await listSubmodules(lender))
      if (isRepo(join(repo.root, path)))
        await git(inside(repo, path), ['fetch', '--no-tags', '--', join(lender.root, path), 'HEAD'], options);
    await update();
  });
}

/** Whether a clone could get this commit of a submodule. The submodule's remotes are asked. */
export async function isPublished(repo: Repo, path: string, commit: string): Promise<boolean> {
  const submodule = inside(repo, path);
  if (!isRepo(submodule.root)) return false;
  const isOnBranch = async (): Promise<boolean> =>
    (await git(submodule, ['rev-list', '--max-count=1', commit, '--not', '--remotes', '--']).catch(() => commit)) ===
    '';
  if (await isOnBranch()) return true;
  const refspec = '+refs/heads/*:refs/remotes/origin/*';
  await git(submodule, ['fetch', '--progress', '--no-recurse-submodules', 'origin', refspec]);
  // A release's tag can be on no branch.
  return (await isOnBranch()) || (await git(submodule, ['ls-remote', '--tags', 'origin'])).includes(commit);
}
