/** Follows each listed machine, and has whichever of the two is behind the remote sync. */
import { join } from 'node:path';
import { isSameMachine } from '../../../schema/machine-status.ts';
import { ROOT_KEY } from '../../../schema/names.ts';
import { sharedPath } from '../../adapters/git/paths.ts';
import { isAncestor, resolveRef } from '../../adapters/git/refs.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import { listNames } from '../../adapters/state/disk.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, type Plan, rootController, type Step } from '../../loop/controller.ts';
import { lastSyncDir, syncFault, wantSync } from '../backup/index.ts';
import { hasMachines, type Peer } from '../machines/index.ts';
import { ask } from './connect.ts';
import { follow } from './follow.ts';
import { upstreamTip } from './look.ts';
import { isUp, LONGEST_RETRY_MS, type PeerView, readPeerViews, type Seen, seenDir, seenFile } from './seen.ts';

interface ObservedPeer extends PeerView {
  /** It has seen a commit that this machine has not merged. */
  isAhead: boolean;
  /** It has not seen the remote as this machine has, and will not find out by itself. */
  isBehind: boolean;
}

interface Observed {
  peers: ObservedPeer[];
  tip?: string;
}

const comparisons = cachedReads<boolean>();

async function observePeer(croft: Croft, peerView: PeerView, tip: string | undefined): Promise<ObservedPeer> {
  const { peer, look } = peerView;
  if (!look || !isUp(peerView)) return { ...peerView, isAhead: false, isBehind: false };
  const theirs = look.tip;
  const head = await resolveRef(croft, 'HEAD');
  const isAhead =
    theirs !== undefined &&
    theirs !== peerView.heard &&
    (await comparisons(
      `${croft.root} ${peer.name}`,
      `${theirs} ${head}`,
      async () => !(await isAncestor(croft, theirs, head ?? 'HEAD').catch(() => false)),
    ));
  const isFollowing = look.follows.some((name) => isSameMachine(name, croft.machine));
  return {
    ...peerView,
    isAhead,
    isBehind: tip !== undefined && tip !== theirs && tip !== peerView.told && !isFollowing,
  };
}

async function remember(croft: Croft, peer: Peer, change: Pick<Seen, 'heard' | 'told'>): Promise<void> {
  await seenFile(croft, peer).update((seen) => seen && { ...seen, ...change });
}

function planSyncs({ peer, look, isAhead, isBehind }: ObservedPeer, tip: string | undefined): Step[] {
  const hear: Step = {
    kind: 'hear',
    subject: `from ${peer.name}`,
    description: `Sync, since ${peer.name} has pushed`,
    quiet: true,
    run: (croft) => wantSync(croft).then(() => remember(croft, peer, { heard: look?.tip })),
  };
  const tell: Step = {
    kind: 'tell',
    subject: `to ${peer.name}`,
    description: `Tell ${peer.name} to sync`,
    quiet: true,
    lane: 'peers',
    async run(croft) {
      await ask(croft, peer, ['peer', 'sync']);
      await remember(croft, peer, { told: tip });
    },
  };
  return isAhead ? [hear] : isBehind ? [tell] : [];
}

function plan({ peers, tip }: Observed, now: number): Plan {
  // Any longer wait comes of a clock that was set back.
  const retryAt = ({ fault }: PeerView): number =>
    fault && fault.retryAt <= now + LONGEST_RETRY_MS ? fault.retryAt : 0;
  const following = peers
    .filter((each) => retryAt(each) <= now)
    .map(({ peer }): Step => ({
      kind: 'follow',
      subject: peer.name,
      description: `Follow ${peer.name}`,
      lane: 'peers',
      quiet: true,
      isBookkeeping: true,
      debounceProject: ROOT_KEY,
      run: (croft) => follow(croft, peer),
    }));
  const retries = peers.map(retryAt).filter((at) => at > now);
  return {
    steps: [...following, ...peers.flatMap((each) => planSyncs(each, tip))],
    recheckAt: retries.length > 0 ? Math.min(...retries) : undefined,
  };
}

export function peerControllers(): Controllers {
  let announced: string | undefined;
  const peers = rootController({
    name: 'machines',
    async observe(croft): Promise<Observed> {
      if (!hasMachines(croft)) return { peers: [] };
      const tip = await upstreamTip(croft);
      const observed = [] as ObservedPeer[];
      const news = `${tip} ${syncFault(croft)}`;
      if (news !== announced) croft.events.emit('upstream');
      announced = news;
      for (const peerView of readPeerViews(croft)) observed.push(await observePeer(croft, peerView, tip));
      return { peers: observed, tip };
    },
    plan,
    watch(croft) {
      // A push by hand moves only a tracking ref.
      const remotes = sharedPath(croft.root, 'refs/remotes');
      return hasMachines(croft)
        ? [seenDir(croft), lastSyncDir(croft), ...listNames(remotes).map((name) => join(remotes, name))]
        : [];
    },
  });
  return { project: [], root: [peers] };
}
