/** Which projects have chats in which snapshots. A snapshot has the workspace's own layout: `<slug>/.chats/…`. */
import { ROOT_KEY } from '../../../../schema/names.ts';
import { listTop, readBlobs } from '../../../adapters/git/objects.ts';
import { gitPath } from '../../../adapters/git/paths.ts';
import { isAncestor } from '../../../adapters/git/refs.ts';
import {
  CHATS_REF,
  chatsBranch,
  listSnapshots,
  type Snapshot,
  snapshotsStamp,
} from '../../../adapters/git/snapshots.ts';
import { cachedReads } from '../../../adapters/state/cache.ts';
import { stampOf } from '../../../adapters/state/stamp.ts';
import { CHATS_DIR } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { chatOfFile, familyOf } from '../../chats/index.ts';
import {
  type Endings,
  joinEndings,
  type KnownEndings,
  lifeOfFolder,
  ownerFinder,
  parseEndings,
} from '../../identity/index.ts';
import { ENDINGS_FILE, FORGOTTEN_FILE } from './layout.ts';

export interface Source extends Snapshot {
  /** The key that they are under there, which is an earlier one if that machine has not heard of a rename. */
  folder: string;
  /** Names the project's chats in that snapshot. It changes only when they do. */
  tree: string;
  /** The snapshot is this machine's current one. */
  own: boolean;
}

export interface Sources {
  snapshots: Snapshot[];
  /** This machine's latest snapshot. */
  tip: string | undefined;
  /** Snapshots pushed under this machine's name that `tip` does not descend from, as after a fresh clone. */
  unmerged: string[];
  /** This machine's first, then the newest first. */
  byKey: Map<string, Source[]>;
  /** The families of the chats that any machine has forgotten. */
  forgotten: ReadonlySet<string>;
  endings: KnownEndings;
}

/** A burst of passes over thousands of projects need not ask the disk the same question thousands of times. */
const BURST_MS = 50;

const cached = cachedReads<Sources>();

/** `inBurst`: the asker is one of many passes in a row, and can do with the answer of a moment ago. */
export function readSources(croft: Croft, { inBurst = false } = {}): Promise<Sources> {
  const stamp = (): string =>
    `${snapshotsStamp(croft.root)} ${stampOf([gitPath(croft.root, 'logs', 'HEAD')])} ${croft.machine}`;
  return cached(croft.root, stamp, () => listSources(croft), inBurst ? BURST_MS : 0);
}

/** What lies at the top of a snapshot. */
interface Top extends Snapshot {
  folders: { name: string; oid: string }[];
  forgotten: string[];
  endings: Endings;
}

const cachedTops = cachedReads<Top>();

function readTop(croft: Croft, { ref, commit }: Snapshot): Promise<Top> {
  return cachedTops(`${croft.root} ${ref}`, commit, async () => {
    const entries = await listTop(croft, commit);
    const lists = [FORGOTTEN_FILE, ENDINGS_FILE];
    const hasLists = entries.some(({ name }) => lists.includes(name));
    const [forgotten = '', endings] = await readBlobs(croft, hasLists ? lists.map((file) => `${commit}:${file}`) : []);
    return {
      ref,
      commit,
      folders: entries.filter(({ isFolder }) => isFolder),
      forgotten: forgotten.split('\n').filter(Boolean),
      endings: parseEndings(endings),
    };
  });
}

async function listSources(croft: Croft): Promise<Sources> {
  const snapshots = await listSnapshots(croft);
  const tip = snapshots.find(({ ref }) => ref === CHATS_REF)?.commit;
  const commits = new Set(tip === undefined ? [] : [tip]);
  const unmerged = new Set<string>();
  for (const { ref, commit } of snapshots) {
    if (ref.endsWith(`/${chatsBranch(croft.machine)}`)) {
      if (tip !== undefined && (await isAncestor(croft, commit, tip))) continue;
      unmerged.add(commit);
    }
    commits.add(commit);
  }

  const tops = new Map<string, Top>();
  for (const commit of commits)
    tops.set(commit, await readTop(croft, snapshots.find((each) => each.commit === commit) as Snapshot));
  const forgotten = new Set([...tops.values()].flatMap((top) => top.forgotten));
  const endings = {
    all: joinEndings([...tops.values()].map((top) => top.endings)),
    own: tops.get(tip ?? [...unmerged][0] ?? '')?.endings ?? new Map(),
  };

  const ownerOf = ownerFinder(croft, endings);
  const byKey = new Map<string, Source[]>();
  for (const [commit, top] of tops) {
    for (const { name, oid } of top.folders) {
      const [folder, tree] = name === CHATS_DIR ? [ROOT_KEY, oid] : [name, `${oid}:${CHATS_DIR}`];
      const life = lifeOfFolder(top.endings, folder);
      const key = await ownerOf(life);
      const own = commit === tip && life.key === folder;
      if (key !== undefined) byKey.set(key, [...(byKey.get(key) ?? []), { ref: top.ref, commit, folder, tree, own }]);
    }
  }
  return { snapshots, tip, unmerged: [...unmerged], byKey, forgotten, endings };
}

/** Whether a file of a .chats/ folder belongs to a chat that has been forgotten. */
export function isForgotten(forgotten: ReadonlySet<string>, name: string): boolean {
  const chat = forgotten.size === 0 ? undefined : chatOfFile(name);
  return chat !== undefined && forgotten.has(familyOf(chat));
}

/** The families of the chats that any machine has forgotten. */
export async function readForgotten(croft: Croft, options?: { inBurst: boolean }): Promise<ReadonlySet<string>> {
  return (await readSources(croft, options)).forgotten;
}
