/** Gives a worktree a branch and ports that nothing else has. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { keyOf, slugOf } from '../../../schema/names.ts';
import { readBranches } from '../../adapters/git/branches.ts';
import { readConfig, valueOf } from '../../adapters/git/config.ts';
import { retryLocked } from '../../adapters/git/errors.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { git, type Repo } from '../../adapters/git/run.ts';
import { listCheckouts } from '../../adapters/git/worktrees.ts';
import { listNames, realPath } from '../../adapters/state/disk.ts';
import { withLock } from '../../adapters/state/lock.ts';
import type { Croft } from '../../croft.ts';
import { type Isolated, repoDirOf, requireRepo, worktreeRootOf } from './assignment.ts';
import { listWorktrees, readWorktree, saveWorktree, type WorktreeEntry } from './registry.ts';

const PORTS_EACH = 10;
/** Below the range from which systems hand out ports by themselves. */
const FIRST_PORT = 20_000;
const BLOCKS = 1000;

function isFree(port: number): Promise<boolean> {
  return new Promise((answer) => {
    const server = createServer().once('error', () => answer(false));
    server.listen(port, '127.0.0.1', () => server.close(() => answer(true)));
  });
}

export const portsOf = ({ port }: Pick<WorktreeEntry, 'port'>): number[] =>
  Array.from({ length: PORTS_EACH }, (_, offset) => port + offset);

async function choosePort(croft: Croft): Promise<number> {
  const taken = new Set(listWorktrees(croft).map(({ port }) => port));
  // Two workspaces on one machine begin at different places.
  const first = createHash('sha1').update(croft.root).digest().readUInt16BE();
  for (let block = 0; block < BLOCKS; block++) {
    const port = FIRST_PORT + ((first + block) % BLOCKS) * PORTS_EACH;
    if (!taken.has(port) && (await Promise.all(portsOf({ port }).map(isFree))).every(Boolean)) return port;
  }
  throw new CroftError('unavailable', 'No ports are left for another worktree', 'Land or drop some tasks.');
}

const ownerKey = (branch: string): string => `branch.${branch}.croftproject`;

/** `isFresh`: no branch that exists will do. Otherwise one will that is no other project's, as an agent's own from before. */
async function chooseBranch(croft: Croft, assignment: Isolated, wanted: string, isFresh: boolean): Promise<string> {
  const { key } = assignment.project;
  const repo = requireRepo(croft, assignment.project);
  const home = realPath(sharedPath(repo.root));
  const shares = (other: string): boolean => {
    const project = other === key ? undefined : croft.tree.get(other);
    const dir = project && repoDirOf(project);
    return dir !== undefined && realPath(sharedPath(dir)) === home;
  };
  const taken = new Set(
    listWorktrees(croft)
      .filter((each) => shares(each.key))
      .map(({ branch }) => branch),
  );
  const [config, branches] = await Promise.all([readConfig(repo), readBranches(repo)]);
  const existing = [...branches.keys()].map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ''));
  if (isFresh) for (const branch of existing) taken.add(branch);
  else
    for (const { dir, branch } of await listCheckouts(repo))
      if (dir !== worktreeRootOf(assignment) && existsSync(dir)) taken.add(branch);
  // Git keeps branches as files, so no name can be both a branch and a folder of branches.
  const stem = wanted.split('/').reduce((folder, name) => `${folder}${existing.includes(folder) ? '-' : '/'}${name}`);
  for (let count = 0; ; count++) {
    const branch = [stem, count > 0 && slugOf(key), count > 1 && count].filter(Boolean).join('-');
    if (existing.some((other) => other.startsWith(`${branch}/`))) continue;
    const owner = valueOf(config, ownerKey(branch));
    if (!taken.has(branch) && (owner === undefined || !shares(keyOf(owner)))) return branch;
  }
}

/** So that a branch that outlives its worktree is not taken up by another project of the same repository. */
export async function markOwner(repo: Repo, branch: string, key: string): Promise<void> {
  await retryLocked(() => git(repo, ['config', '--local', ownerKey(branch), slugOf(key)]));
}

/** The worktree's entry, which is made if there is none. */
export function reserveWorktree(croft: Croft, assignment: Isolated, { isFresh = false } = {}): Promise<WorktreeEntry> {
  const { key } = assignment.project;
  const { name, branch } = assignment.worktree;
  return withLock(join(croft.stateDir, 'locks', 'worktrees'), async () => {
    const known = readWorktree(croft, key, name);
    if (known) return known;
    const [port, chosen] = await Promise.all([
      choosePort(croft),
      branch && chooseBranch(croft, assignment, branch, isFresh),
    ]);
    const stage = listNames(worktreeRootOf(assignment)).length === 0 ? 'reserved' : 'ready';
    return saveWorktree(croft, { key, name, branch: chosen, port, stage });
  });
}
