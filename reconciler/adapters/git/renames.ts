import { listCommits } from './log.ts';
import { isAncestor } from './refs.ts';
import { gitRecords, type Repo } from './run.ts';
import { literally } from './status.ts';

export interface Rename {
  from: string;
  to: string;
  /** The content did not change. */
  exact: boolean;
}

/** One side of a merge may have removed the file and put it back, later than the other side renamed it. */
async function latestRemoval(repo: Repo, path: string): Promise<string | undefined> {
  const removals = await listCommits(repo, [literally(path)], { kind: 'D' });
  if (removals.length <= 1) return removals[0]?.id;
  const additions = await listCommits(repo, [literally(path)], { kind: 'A' });
  for (const removal of removals) {
    const undone = await Promise.all(additions.map(({ id }) => isAncestor(repo, removal.id, id)));
    if (!undone.includes(true)) return removal.id;
  }
  return undefined;
}

/** The last commit of HEAD that removed `path` for good, with all that git takes it to have renamed. */
export async function findRemoval(
  repo: Repo,
  path: string,
): Promise<{ commit: string; renames: Rename[] } | undefined> {
  const commit = await latestRemoval(repo, path);
  if (commit === undefined) return undefined;
  const args = ['diff-tree', '-r', '-z', '-M30%', '--diff-filter=R', '--name-status', `${commit}^`, commit];
  const fields = await gitRecords(repo, args);
  const renames: Rename[] = [];
  while (fields.length > 0) {
    const [status, from = '', to = ''] = fields.splice(0, 3);
    renames.push({ from, to, exact: status === 'R100' });
  }
  return { commit, renames };
}
