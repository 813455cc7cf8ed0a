/** Keeps forgotten chats out of the snapshots and their history, here and on the remote. */

import { moveOwnRef } from '../../../adapters/git/refs.ts';
import { type NetworkOptions, replaceBranch } from '../../../adapters/git/remote.ts';
import { dropReflog, withoutFiles } from '../../../adapters/git/rewrite.ts';
import { CHATS_REF, type Snapshot } from '../../../adapters/git/snapshots.ts';
import { cachedReads } from '../../../adapters/state/cache.ts';
import type { Croft } from '../../../croft.ts';
import { placeInSnapshot } from './layout.ts';
import { readRecords, writeRecords } from './records.ts';
import { isForgotten, readSources, type Sources } from './sources.ts';

const cached = cachedReads<string | undefined>();

/** What a snapshot is without the forgotten chats. Undefined if it is that already. */
export function purged(croft: Croft, { ref, commit }: Snapshot, { forgotten }: Sources): Promise<string | undefined> {
  if (forgotten.size === 0) return Promise.resolve(undefined);
  const isGone = (path: string): boolean => isForgotten(forgotten, placeInSnapshot(path)?.name ?? '');
  return cached(`${croft.root} ${ref}`, `${commit} ${forgotten.size}`, () => withoutFiles(croft, ref, isGone));
}

/** Call it under the snapshots' lock. Gives the sources as they are afterwards. */
export async function purgeOwn(croft: Croft, sources: Sources): Promise<Sources> {
  const own = sources.snapshots.find(({ ref }) => ref === CHATS_REF);
  const clean = own && (await purged(croft, own, sources));
  if (!own || clean === undefined) return sources;
  const records = await readRecords(croft, own.commit);
  await moveOwnRef(croft, CHATS_REF, clean, own.commit);
  await dropReflog(croft, CHATS_REF);
  await writeRecords(croft, clean, records);
  return readSources(croft);
}

/** Every machine's branch, since one that is switched off cannot see to its own. Fetch first. */
export async function purgeRemote(croft: Croft, remote: string, options: NetworkOptions): Promise<void> {
  const sources = await readSources(croft);
  const prefix = `refs/remotes/${remote}/`;
  for (const snapshot of sources.snapshots.filter(({ ref }) => ref.startsWith(prefix))) {
    const clean = await purged(croft, snapshot, sources);
    if (clean !== undefined)
      await replaceBranch(croft, remote, snapshot.ref.slice(prefix.length), snapshot.commit, clean, options);
    // A fetch of a branch that was purged elsewhere leaves the old history in the reflog too.
    if (sources.forgotten.size > 0) await dropReflog(croft, snapshot.ref);
  }
}
