/** Which projects have chats in which snapshots. A snapshot has the workspace's own layout: `<slug>/.chats/…`. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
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
import { CHATS_DIR, fileIn } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { chatOfFile, familyOf } from '../../chats/index.ts';
import { renamedTo } from '../../moves/index.ts';
import { FORGOTTEN_FILE } from './layout.ts';
import {
  type Endings,
  ENDINGS_FILE,
  followLife,
  joinEndings,
  type Life,
  lifeOf,
  lifeOfFolder,
  parseEndings,
} from './lives.ts';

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
  /** The lives of names that any machine has seen end, and those that this one has cleared up after. */
  endings: { all: Endings; own: Endings };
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

  const applied = new Map([...endings.all].map(([key, all]) => [key, all.slice(0, lifeOf(endings.own, key))]));
  const byKey = new Map<string, Source[]>();
  for (const [commit, top] of tops) {
    for (const { name, oid } of top.folders) {
      const [folder, tree] = name === CHATS_DIR ? [ROOT_KEY, oid] : [name, `${oid}:${CHATS_DIR}`];
      const life = lifeOfFolder(top.endings, folder);
      const key = await ownerOf(croft, applied, life);
      const own = commit === tip && life.key === folder;
      if (key !== undefined) byKey.set(key, [...(byKey.get(key) ?? []), { ref: top.ref, commit, folder, tree, own }]);
    }
  }
  return { snapshots, tip, unmerged: [...unmerged], byKey, forgotten, endings };
}

/** The project here that these chats belong to. None, if it was deleted, or this machine has yet to make room for it. */
async function ownerOf(croft: Croft, endings: Endings, from: Life): Promise<string | undefined> {
  const { key, life } = followLife(endings, from) ?? {};
  if (key === undefined || life !== lifeOf(endings, key)) return undefined;
  const isLeft = key !== ROOT_KEY && !existsSync(join(croft.root, fileIn(key)));
  return (isLeft ? await renamedTo(croft, key) : undefined)?.key ?? key;
}

/** Whether another machine has given this name to a new project, for which this one has yet to make room. */
export function isOutlived({ endings }: Sources, key: string): boolean {
  return lifeOf(endings.own, key) < lifeOf(endings.all, key);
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
