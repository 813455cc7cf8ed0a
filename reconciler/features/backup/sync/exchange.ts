/** Fetch, merge away from the working tree, fast-forward, push. */
import { join } from 'node:path';
import pRetry from 'p-retry';
import { CroftError } from '../../../../schema/error.ts';
import { namesOf } from '../../../../schema/words.ts';
import { editConfig, readConfig } from '../../../adapters/git/config.ts';
import { filesInTheWay, isGitFault, isOutrun, retryLocked } from '../../../adapters/git/errors.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import { pushLfsFiles } from '../../../adapters/git/lfs.ts';
import { fastForward } from '../../../adapters/git/merge.ts';
import { isAncestor, resolveRef } from '../../../adapters/git/refs.ts';
import { fetchAll, type NetworkOptions, push, type Upstream, upstreamOf } from '../../../adapters/git/remote.ts';
import { chatsRefspec, pushedChatsRef } from '../../../adapters/git/snapshots.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import type { Croft } from '../../../croft.ts';
import { commitEntries, withIndex } from '../../commits/index.ts';
import { isOutlived } from '../../identity/index.ts';
import { ANSWER_KEPT_MS } from '../audience.ts';
import { type BackupFailure, noting, trying } from '../failures.ts';
import { ASKED } from '../push-guard.ts';
import { noteRemote } from '../remote-seen.ts';
import { reviewRemote } from '../repository.ts';
import { purgeRemote } from '../snapshots/purge.ts';
import { readSources } from '../snapshots/sources.ts';
import { snapshotChats } from '../snapshots/store.ts';
import { mergeUpstream } from './merge.ts';

export interface Exchange {
  /** As in "origin/main". */
  upstream: string;
  pulled: boolean;
  pushed: boolean;
  /** The parts that failed, while the rest was done. */
  failures?: BackupFailure[];
  /** Why the chats were kept back, if they were. */
  withheld?: BackupFailure;
}

export interface SendOptions extends NetworkOptions {
  /** The person insists on pushing the chats, even where anyone can read them. */
  publicChats?: boolean;
}

export async function refuseIfHeld(croft: Croft): Promise<void> {
  const reason = await repoHold(croft.root, croft.env);
  if (reason) throw new CroftError('conflict', `Not now: ${reason}`, 'Finish or abort that first. See "git status".');
}

export const ADD_REMOTE = 'Run "git remote add origin" in the workspace, followed by the URL of a private repository.';

async function requireUpstream(croft: Croft): Promise<Upstream> {
  const upstream = upstreamOf(await readConfig(croft));
  if (upstream) return upstream;
  throw new CroftError('invalid', 'The workspace has no remote', ADD_REMOTE);
}

export async function exchange(croft: Croft, options: SendOptions): Promise<Exchange> {
  return withLock(join(croft.stateDir, 'backup', 'sync'), async () => {
    await refuseIfHeld(croft);
    const upstream = await requireUpstream(croft);
    const done = { upstream: `${upstream.remote}/${upstream.branch}`, pulled: false, pushed: false };
    const round = async (): Promise<void> => {
      await fetchChats(croft, upstream, options);
      // The chats go first, so that a conflict in the notes does not stop their backup.
      if (await sendChats(croft, upstream, options)) done.pushed = true;
      // Uncommitted notes would stand in the way of the other machine's.
      await commitEntries(croft, () => true);
      if (await withIndex(croft, () => retryLocked(() => pull(croft, upstream)))) done.pulled = true;
      if (await pushBranch(croft, upstream, options)) done.pushed = true;
    };
    await noting(croft, 'push', () =>
      pRetry(round, { retries: 2, minTimeout: 0, shouldRetry: ({ error }) => isOutrun(error) }),
    );
    return done;
  });
}

/** Fetches, and has the projects whose chats have changed elsewhere take them in. */
export async function fetchChats(croft: Croft, { remote }: Upstream, options: NetworkOptions): Promise<void> {
  const before = await readSources(croft);
  await retryLocked(() => fetchAll(croft, remote, options));
  await noteRemote(croft, remote);
  const after = await readSources(croft);
  for (const key of after.endings.all.keys()) if (isOutlived(after.endings, key)) croft.nudge(key);
  for (const [key, sources] of after.byKey) {
    const known = before.byKey.get(key)?.map(({ tree }) => tree) ?? [];
    if (sources.some(({ tree }) => !known.includes(tree)) && croft.tree.get(key)) croft.nudge(key);
  }
}

/** After a fetch. Never throws: a host that refuses the chats must not keep the rest from being saved. */
export async function sendChats(croft: Croft, upstream: Upstream, options: SendOptions): Promise<boolean> {
  await trying(croft, 'erase', () => purgeRemote(croft, upstream.remote, options).then(() => true));
  return trying(croft, 'push-chats', () => pushChats(croft, upstream, options));
}

export async function pushChats(croft: Croft, upstream: Upstream, options: SendOptions): Promise<boolean> {
  const { remote, tracking } = upstream;
  // With no project to save, this only joins what an earlier clone on this machine pushed.
  await snapshotChats(croft, []);
  const { tip } = await readSources(croft);
  const pushed = await resolveRef(croft, pushedChatsRef(remote, croft.machine));
  if (tip === undefined || tip === pushed) return false;
  if ((await reviewRemote(croft, ANSWER_KEPT_MS, options.signal)) && !options.publicChats) return false;
  // A host makes the first branch that it receives the one that a clone checks out.
  if ((await resolveRef(croft, tracking)) === undefined) await pushBranch(croft, upstream, options);
  await push({ root: croft.root, env: { ...croft.env, ...ASKED } }, remote, [chatsRefspec(croft.machine)], options);
  return true;
}

export async function pushBranch(croft: Croft, upstream: Upstream, options: NetworkOptions): Promise<boolean> {
  const ours = await resolveRef(croft, 'HEAD');
  const theirs = await resolveRef(croft, upstream.tracking);
  const isAhead = ours !== undefined && (theirs === undefined || !(await isAncestor(croft, ours, theirs)));
  if (isAhead) {
    await requireUnmoved(croft, upstream);
    await pushLfsFiles(croft, upstream.remote, ours, options);
    await push(croft, upstream.remote, [`${ours}:refs/heads/${upstream.branch}`], options);
  }
  if (!upstream.configured && ours !== undefined) {
    await editConfig(croft, [
      { key: `branch.${upstream.local}.remote`, add: upstream.remote },
      { key: `branch.${upstream.local}.merge`, add: `refs/heads/${upstream.branch}` },
    ]);
  }
  return isAhead;
}

/** The network takes time, in which the person may have switched branch or begun a rebase. */
async function requireUnmoved(croft: Croft, { local }: Upstream): Promise<void> {
  await refuseIfHeld(croft);
  if ((await readConfig(croft)).branch === local) return;
  throw new CroftError('conflict', `The branch changed from ${local} meanwhile`, 'Nothing was merged or pushed.');
}

async function pull(croft: Croft, upstream: Upstream): Promise<boolean> {
  const ours = await resolveRef(croft, 'HEAD');
  const theirs = await resolveRef(croft, upstream.tracking);
  if (theirs === undefined || (ours !== undefined && (await isAncestor(croft, theirs, ours)))) return false;
  const isBehind = ours === undefined || (await isAncestor(croft, ours, theirs));
  const merged = isBehind ? theirs : await mergeUpstream(croft, ours, theirs, upstream);
  await requireUnmoved(croft, upstream);
  try {
    await fastForward(croft, merged);
  } catch (error) {
    if (!isGitFault(error, 'overwrite')) throw error;
    const message = `sync would overwrite uncommitted changes to ${namesOf(filesInTheWay(error))}`;
    throw new CroftError('conflict', message, 'Nothing was changed. Commit or stash them.');
  }
  return true;
}
