/** Commits that undo others, known by the sentence that `git revert` writes. */
import { gitRecords, type Repo } from './run.ts';

const COMMITS_SEARCHED = 1000;

export interface RecentHistory {
  /** Newest first. */
  commits: { id: string; message: string }[];
  /** By commit, the one that has reverted it, unless that has been reverted in its turn. */
  reverts: Map<string, string>;
  /** By commit, the one that has reverted its revert. */
  restores: Map<string, string>;
}

export async function readReverts(repo: Repo, tip: string): Promise<RecentHistory> {
  const flags = ['-z', '--no-show-signature', '--topo-order', `--max-count=${COMMITS_SEARCHED}`, '--format=%H %P%n%B'];
  const commits = (await gitRecords(repo, ['log', ...flags, tip, '--'])).map((record) => {
    const cut = record.indexOf('\n');
    const [id = '', , merged] = record.slice(0, cut).split(' ');
    return { id, merged, message: record.slice(cut + 1) };
  });
  const reverts = new Map<string, string>();
  const restores = new Map<string, string>();
  // Newest first, so it is known by then whether a revert still stands.
  for (const [at, { id, message }] of commits.entries())
    for (const [, given = ''] of message.matchAll(/^This reverts commit ([\da-f]{7,})/gm)) {
      // A rebase gives the commit another id than its revert names, but the same subject.
      const target =
        commits.find((each) => each.id.startsWith(given) || each.merged?.startsWith(given)) ??
        commits.slice(at + 1).find((each) => message.startsWith(`Revert "${each.message.split('\n', 1)[0]}"\n`));
      const undoneBy = reverts.get(id);
      // With `land: merge`, a change is in two commits, and either may be named.
      for (const commit of [target?.id ?? given, target?.merged ?? []].flat())
        (undoneBy === undefined ? reverts : restores).set(commit, undoneBy ?? id);
    }
  return { commits, reverts, restores };
}
