/** What a `git push` of the workspace would not save. */
import { plural } from '../../../../schema/words.ts';
import { type Config, readConfig } from '../../../adapters/git/config.ts';
import { carriesChats } from '../../../adapters/git/push-setup.ts';
import { countStashes, countUnpushed, countUnpushedElsewhere, pushRemote } from '../../../adapters/git/remote.ts';
import { chatsRefspec, pushedChatsRef } from '../../../adapters/git/snapshots.ts';
import { countOnlyTagged } from '../../../adapters/git/unpushed.ts';
import type { Croft } from '../../../croft.ts';
import { describePublic, knownAudience } from '../audience.ts';
import { isRemoteInDoubt, type Part, readFailures } from '../failures.ts';
import { hasRemoteChanged } from '../remote-seen.ts';
import { readSources } from '../snapshots/sources.ts';
import { ADD_REMOTE } from '../sync/exchange.ts';
import { chatGaps } from './chats.ts';
import { checkoutGaps, type CheckoutLooks } from './checkouts.ts';
import type { Gap } from './gap.ts';
import { linkGaps } from './links.ts';
import { fileGaps } from './uncommitted.ts';

export interface BackupStatus {
  /** The remote that a push goes to. */
  remote: string | undefined;
  /** What the next push will carry. */
  unpushed: { commits: number; chats: boolean };
  /** What it will not. */
  unprotected: Gap[];
}

/**
 * With `looks`, what was found in long-unused checkouts within the last minute is believed, and the network is not used.
 * Without it, a remote is asked about tags where git's own records leave a doubt.
 */
export async function backupStatus(croft: Croft, looks?: CheckoutLooks): Promise<BackupStatus> {
  const config = await readConfig(croft);
  const remote = pushRemote(config);
  const [files, links, unpushed, aside, checkouts, chats] = await Promise.all([
    fileGaps(croft),
    linkGaps(croft),
    readUnpushed(croft, config),
    asideGaps(croft, remote, looks === undefined),
    checkoutGaps(croft, looks),
    chatGaps(croft),
  ]);
  const gaps = [...(await remoteGaps(croft, config)), ...files, ...links, ...aside, ...chats, ...checkouts];
  return { remote, unpushed, unprotected: [...(await failureGaps(croft, unpushed, gaps)), ...gaps] };
}

/** A failure is shown for as long as what it failed to save is unsaved, however that is then mended. */
async function failureGaps(croft: Croft, unpushed: BackupStatus['unpushed'], gaps: Gap[]): Promise<Gap[]> {
  const has = (kind: Gap['kind']): boolean => gaps.some((gap) => gap.kind === kind);
  const stands: Record<Part, boolean> = {
    commit: has('uncommitted'),
    snapshot: has('chats-pending'),
    // With nothing to push, the remote may still be gone with all that it held.
    push: unpushed.commits > 0 || unpushed.chats || (await isRemoteInDoubt(croft)),
    'push-chats': unpushed.chats,
    erase: true,
  };
  return Object.entries(readFailures(croft)).flatMap(([part, failure]): Gap[] =>
    stands[part as Part] ? [{ kind: 'failed', projects: [], ...failure }] : [],
  );
}

/** What the person has put aside in the workspace's own repository, which a push of the branch leaves behind. */
async function asideGaps(croft: Croft, remote: string | undefined, mayAsk: boolean): Promise<Gap[]> {
  if (remote === undefined) return [];
  const [stashes, commits, tagged] = await Promise.all([
    countStashes(croft),
    countUnpushedElsewhere(croft, remote),
    countOnlyTagged(croft, mayAsk),
  ]);
  const gaps: [count: number, Gap][] = [
    [
      stashes,
      {
        kind: 'stash',
        projects: [],
        message: plural(stashes, 'stashed change'),
        hint: 'Pop and commit, or drop: see "git stash list".',
      },
    ],
    [
      commits,
      {
        kind: 'branch',
        projects: [],
        message: `${plural(commits, 'commit')} on other branches`,
        hint: 'Push or merge them: see "git branch -v".',
      },
    ],
    [
      tagged,
      {
        kind: 'tag',
        projects: [],
        message: `${plural(tagged, 'commit')} held only by tags`,
        hint: 'Run "git push --tags", and then "croft backup".',
      },
    ],
  ];
  return gaps.flatMap(([count, gap]) => (count > 0 ? [gap] : []));
}

async function readUnpushed(croft: Croft, config: Config): Promise<BackupStatus['unpushed']> {
  const remote = pushRemote(config);
  if (remote === undefined) return { commits: 0, chats: false };
  const [commits, { tip, snapshots }] = await Promise.all([countUnpushed(croft, remote), readSources(croft)]);
  const pushed = snapshots.find(({ ref }) => ref === pushedChatsRef(remote, croft.machine));
  return { commits, chats: tip !== undefined && tip !== pushed?.commit && !knownAudience(croft, config)?.isPublic };
}

async function remoteGaps(croft: Croft, config: Config): Promise<Gap[]> {
  const remote = pushRemote(config);
  if (remote === undefined) {
    const hint = ADD_REMOTE;
    return [{ kind: 'no-remote', projects: [], message: 'everything: the workspace has no remote', hint }];
  }
  if (hasRemoteChanged(croft, config, remote)) {
    const message = `perhaps everything: ${remote} has a URL that Croft has not yet looked at`;
    return [{ kind: 'new-remote', projects: [], message, hint: 'Run "croft backup".' }];
  }
  const { tip, snapshots } = await readSources(croft);
  if (tip === undefined) return [];
  if (knownAudience(croft, config)?.isPublic) {
    const { message, hint } = describePublic(remote);
    const hasSome = snapshots.some(({ ref }) => ref.startsWith(`refs/remotes/${remote}/`));
    const exposed = `later chats: anyone can read ${remote}, which has your chats so far in its branches croft-chats/*`;
    return [{ kind: 'chats-public', projects: [], message: hasSome ? exposed : message, hint }];
  }
  if (carriesChats(config, chatsRefspec(croft.machine))) return [];
  const message = 'the chats: a plain git push is not set up to carry them';
  return [{ kind: 'chats-not-carried', projects: [], message, hint: '"croft backup" pushes them.' }];
}
