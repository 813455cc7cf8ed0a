/**
 * Counts the commits that exist only in one clone. Remote-tracking branches do not tell the whole story: git keeps no
 * record of which tags a remote has, and a shallow clone may track no branch at all.
 */
import { existsSync } from 'node:fs';
import * as z from 'zod';
import { readText } from '../state/disk.ts';
import { defineStore } from '../state/store.ts';
import { GitError } from './errors.ts';
import { gitPath, sharedPath } from './paths.ts';
import { git, type Repo } from './run.ts';

/** Those of this clone's refs, by object id, that its remotes had when they were last asked. It is in the git folder. */
const confirmed = defineStore({
  path: 'croft-pushed.json',
  version: 1,
  schema: z.object({ ids: z.array(z.string()) }),
  onDamage: 'rebuild',
});

const idsIn = (text = ''): string[] => text.match(/^[\da-f]{40,64}\b/gm) ?? [];

export const isShallow = ({ root }: Repo): boolean => existsSync(sharedPath(root, 'shallow'));

/** Objects that are known to exist elsewhere, although no remote-tracking branch may lead to them. */
function knownElsewhere({ root }: Repo): string[] {
  // This is how a submodule gets a commit that is on none of the fetched branches.
  const fetchedById = readText(gitPath(root, 'FETCH_HEAD'))?.match(/^([\da-f]+)(?=\t\t'\1' of (?!\.$))/gm) ?? [];
  // The commits at which a shallow history is cut off can only have been fetched.
  const cutOff = idsIn(readText(sharedPath(root, 'shallow')));
  return [...fetchedById, ...cutOff, ...(confirmed.at(sharedPath(root)).read()?.ids ?? [])];
}

/** `revisions` are as for `git rev-list`, and name the remote-tracking branches that count as pushed. */
export async function countLocalCommits(repo: Repo, revisions: string[]): Promise<number> {
  const known = knownElsewhere(repo);
  const args = ['rev-list', '--count', '--ignore-missing', '--stdin', ...revisions, '--'];
  return Number(await git(repo, args, { input: known.map((id) => `^${id}\n`).join('') }));
}

async function listRemoteIds(repo: Repo, remote: string): Promise<string[]> {
  try {
    return idsIn(await git(repo, ['ls-remote', '--heads', '--tags', '--', remote], { patience: 0.25 }));
  } catch (error) {
    // A remote that does not answer confirms nothing, so the commits go on counting as unpushed.
    if (error instanceof GitError) return [];
    throw error;
  }
}

/** Asks the remotes which of this clone's branches and tags they have, and remembers that. Says whether it learnt anything. */
export async function confirmPushed(repo: Repo): Promise<boolean> {
  const [remotes, refs] = await Promise.all([
    git(repo, ['remote']),
    git(repo, ['show-ref', '--head', '--dereference'], { accept: [1] }),
  ]);
  const answers = await Promise.all((remotes.match(/.+/g) ?? []).map((remote) => listRemoteIds(repo, remote)));
  const own = new Set(idsIn(refs));
  const file = confirmed.at(sharedPath(repo.root));
  const before = new Set(file.read()?.ids);
  const learnt = answers.flat().filter((id) => own.has(id) && !before.has(id));
  if (learnt.length > 0) await file.write({ ids: [...new Set([...before, ...learnt])] });
  return learnt.length > 0;
}

/** Commits that a tag holds, and that neither HEAD nor any branch does. With `mayAsk`, a doubt is put to the remotes. */
export async function countOnlyTagged(repo: Repo, mayAsk: boolean): Promise<number> {
  const revisions = ['--tags', '--not', 'HEAD', '--branches', '--remotes'];
  const count = await countLocalCommits(repo, revisions);
  return count > 0 && mayAsk && (await confirmPushed(repo)) ? countLocalCommits(repo, revisions) : count;
}
