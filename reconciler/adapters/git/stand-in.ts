/**
 * A git folder that confined code may write, for hooks that stash and stage. It borrows the repository's objects. Once
 * it has been lent, Croft runs no git with it.
 */
import { existsSync } from 'node:fs';
import { cp, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { realPath } from '../state/disk.ts';
import { gitPath, sharedPath } from './paths.ts';
import { git, type Repo } from './run.ts';

const SHARED = ['config', 'hooks', 'info', 'shallow'];
const OWN = ['index', 'info/sparse-checkout', 'config.worktree'];

/** Makes it in `dir`, with the worktree's index. HEAD is detached at the worktree's. */
export async function makeStandIn(worktree: Repo, dir: string): Promise<void> {
  const { root } = worktree;
  const head = await git(worktree, ['rev-parse', 'HEAD']);
  await git(worktree, ['clone', '--quiet', '--mirror', '--shared', '--template=', '--', sharedPath(root), dir], {
    config: { 'protocol.file.allow': 'always' },
  });
  const sources = [
    ...SHARED.map((name) => [name, sharedPath(root, name)]),
    ...OWN.map((name) => [name, gitPath(root, name)]),
  ];
  for (const [name = '', source = ''] of sources)
    if (existsSync(source))
      await cp(source, join(dir, name), { recursive: true, dereference: true, filter: (path) => existsSync(path) });
  const keys = sharedPath(root, 'git-crypt');
  if (existsSync(keys)) await symlink(realPath(keys), join(dir, 'git-crypt'));
  const config = ['config', '--file', join(dir, 'config')];
  await git(worktree, [...config, 'core.bare', 'false']);
  await git(worktree, [...config, 'core.worktree', root]);
  await writeFile(join(dir, 'HEAD'), `${head}\n`);
}
