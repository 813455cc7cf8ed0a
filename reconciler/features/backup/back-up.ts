import { CroftError, hintOf, messageOf } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import { commitEverything, commitOnly } from '../../adapters/git/commit.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { retryLocked } from '../../adapters/git/errors.ts';
import { type NetworkOptions, pushRemote, upstreamOf } from '../../adapters/git/remote.ts';
import { readStatus } from '../../adapters/git/status.ts';
import type { Croft } from '../../croft.ts';
import { commitEntries, mirrorExcludes, withIndex } from '../commits/index.ts';
import { hasMachines } from '../machines/index.ts';
import type { Keeper } from '../moves/index.ts';
import { describePublic } from './audience.ts';
import { type BackupFailure, noting, readFailures, trying } from './failures.ts';
import { leftOut } from './report/uncommitted.ts';
import { configureRepo, reviewRemote } from './repository.ts';
import { notePrivacy } from './snapshots/privacy.ts';
import { purgeRemote } from './snapshots/purge.ts';
import { chatsToRestore, restoreChats } from './snapshots/restore.ts';
import { readSources } from './snapshots/sources.ts';
import { snapshotChats } from './snapshots/store.ts';
import { settleNames } from './snapshots/succession.ts';
import {
  type Exchange,
  fetchChats,
  pushBranch,
  pushChats,
  refuseIfHeld,
  sendChats,
  type SendOptions,
} from './sync/exchange.ts';
import { syncNow } from './sync/timer.ts';

export interface BackupOptions extends SendOptions {
  message?: string;
}

export interface BackupResult {
  committed: boolean;
  snapshotted: boolean;
  /** As in "origin/main". Undefined where there is no remote. */
  pushedTo: string | undefined;
}

function commitAll(croft: Croft, message: string, interactive: boolean): Promise<boolean> {
  return withIndex(croft, async () => {
    const leaveOut = await leftOut(croft, await readStatus(croft));
    return commitEverything(croft, message, { leaveOut, interactive });
  });
}

/** Commits all in one project's folder that a backup would. */
export function commitFolder(croft: Croft, key: string, message: string): Promise<void> {
  return withIndex(croft, async () => {
    await refuseIfHeld(croft);
    const changes = (await readStatus(croft)).filter(({ path }) => croft.tree.keyOfPath(path) === key);
    const left = new Set(await leftOut(croft, changes));
    const wanted = changes.filter(({ path }) => !left.has(path));
    if (wanted.length > 0) await retryLocked(() => commitOnly(croft, wanted, message));
  });
}

/** Gives what failed. A project that cannot take in its chats keeps no other from doing so. */
async function restoreAll(croft: Croft): Promise<BackupFailure[]> {
  const failures: BackupFailure[] = [];
  for (const project of croft.tree.all()) {
    try {
      if ((await chatsToRestore(croft, project)).length > 0) await restoreChats(croft, project);
    } catch (error) {
      failures.push({
        message: `the chats of ${slugOf(project.key)} could not be restored: ${messageOf(error)}`,
        hint: hintOf(error) ?? '',
      });
    }
  }
  return failures;
}

async function snapshotAll(croft: Croft, keepers: Keeper[]): Promise<boolean> {
  await settleNames(croft, keepers);
  await restoreAll(croft);
  const { tip } = await readSources(croft);
  await snapshotChats(croft, croft.tree.all());
  await configureRepo(croft);
  return tip !== (await readSources(croft)).tip;
}

/**
 * Commits everything, snapshots the chats and pushes. It pulls only where machines are listed, which push all the time.
 * A part that fails is in `backupStatus` afterwards.
 */
export async function backUp(
  croft: Croft,
  keepers: Keeper[],
  { message, ...network }: BackupOptions = {},
): Promise<BackupResult> {
  if (message?.trim() === '')
    throw new CroftError('invalid', 'The commit message is empty', 'Give one, or leave it out.');
  await refuseIfHeld(croft);
  await mirrorExcludes(croft);
  const committed = await trying(croft, 'commit', async () => {
    await commitEntries(croft, () => true);
    return commitAll(croft, message ?? `Back up the workspace on ${croft.machine}`, network.interactive ?? false);
  });
  const snapshotted = await trying(croft, 'snapshot', () => snapshotAll(croft, keepers));
  const upstream = upstreamOf(await readConfig(croft));
  if (upstream === undefined) return { committed, snapshotted, pushedTo: undefined };
  await reviewRemote(croft, 0, network.signal);
  if (hasMachines(croft)) await syncAndRestore(croft, keepers, network);
  else
    await noting(croft, 'push', async () => {
      await fetchChats(croft, upstream, network);
      await sendChats(croft, upstream, network);
      await pushBranch(croft, upstream, network);
    });
  return { committed, snapshotted, pushedTo: `${upstream.remote}/${upstream.branch}` };
}

/** Pulls and pushes what is committed, with the chats as they are now. */
export async function syncWorkspace(croft: Croft, keepers: Keeper[], options: NetworkOptions = {}): Promise<Exchange> {
  await trying(croft, 'snapshot', () => snapshotAll(croft, keepers));
  const isPublic = await reviewRemote(croft, 0, options.signal);
  const exchanged = await syncAndRestore(croft, keepers, options);
  const hasChats = (await readSources(croft)).tip !== undefined;
  return isPublic && hasChats
    ? { ...exchanged, withheld: describePublic(pushRemote(await readConfig(croft)) ?? '') }
    : exchanged;
}

async function syncAndRestore(croft: Croft, keepers: Keeper[], options: SendOptions): Promise<Exchange> {
  const outcome = await syncNow(croft, options);
  croft.tree.scan();
  await settleNames(croft, keepers);
  croft.tree.scan();
  for (const project of croft.tree.all()) await notePrivacy(croft, project);

  // Chats are exchanged even where the notes conflict.
  const unrestored = await restoreAll(croft);
  // A merged file is the base of the next merge, so it is stored before anybody edits it.
  await trying(croft, 'snapshot', () => snapshotChats(croft, croft.tree.all()).then(() => true));
  if (outcome instanceof CroftError) throw outcome;
  const { snapshot, erase, 'push-chats': refused } = readFailures(croft);
  const failures = [snapshot, erase, refused, ...unrestored].filter((failure) => failure !== undefined);
  return failures.length === 0 ? outcome : { ...outcome, failures };
}

/** Takes a forgotten chat off the remote now, and tells the other machines. Gives the remote, if there is one. */
export async function publishForgotten(croft: Croft, options: NetworkOptions): Promise<string | undefined> {
  const upstream = upstreamOf(await readConfig(croft));
  if (upstream === undefined) return undefined;
  await configureRepo(croft);
  await noting(croft, 'erase', async () => {
    await fetchChats(croft, upstream, options);
    await purgeRemote(croft, upstream.remote, options);
    await pushChats(croft, upstream, options);
  });
  return upstream.remote;
}
