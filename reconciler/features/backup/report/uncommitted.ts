/** Files of the workspace that no commit holds, and which of them `croft backup` has to leave out. */
import { accessSync, constants, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { HELPER_HINT, isSecretFile } from '../../../../schema/credentials.ts';
import { slugOf } from '../../../../schema/names.ts';
import { namesOf, plural } from '../../../../schema/words.ts';
import { findLfsPaths } from '../../../adapters/git/lfs.ts';
import { type Change, readFullStatus } from '../../../adapters/git/status.ts';
import { unlessMissing } from '../../../adapters/state/disk.ts';
import type { Croft } from '../../../croft.ts';
import { holdsCredentials } from '../../commits/index.ts';
import type { Gap } from './gap.ts';
import { ignoredGaps } from './ignored.ts';

/** GitHub refuses a push that has a file over 100 MiB anywhere in its history. */
const MAX_FILE_BYTES = 95 * 1024 * 1024;

/** A larger `.key` is a presentation. */
const MAX_SECRET_BYTES = 64 * 1024;

const OBSTACLES = {
  'nested-repo': ['a repository of its own', 'Push it to a remote of its own, and add it to .gitignore.'],
  'too-large': [
    `over ${MAX_FILE_BYTES / 2 ** 20} MiB`,
    'Hosts refuse such a file. Keep it elsewhere, or run "git lfs install --skip-repo" and then "git lfs track" for it.',
  ],
  credentials: ['its repo holds credentials', `Take them out of the URL. ${HELPER_HINT}`],
  secrets: [
    'Croft commits no new file with such a name, which may hold secrets',
    'Add it to .gitignore. To back it up all the same, run "git add" for it.',
  ],
  unreadable: ['it cannot be read', 'Check its permissions, or add it to .gitignore.'],
} as const;

type Obstacle = keyof typeof OBSTACLES;

function obstacleTo(croft: Croft, { path, kind }: Change): Obstacle | undefined {
  if (path.endsWith('/')) return 'nested-repo';
  if (kind === 'deleted') return undefined;
  const file = join(croft.root, path);
  try {
    return unlessMissing(() => {
      const stats = lstatSync(file);
      if (stats.isFile()) accessSync(file, constants.R_OK);
      if (holdsCredentials(croft, path)) return 'credentials';
      if (kind === 'untracked' && isSecretFile(path) && stats.size <= MAX_SECRET_BYTES) return 'secrets';
      return stats.size > MAX_FILE_BYTES ? 'too-large' : undefined;
    });
  } catch {
    // One such file would make `git add` refuse all the others.
    return 'unreadable';
  }
}

/** By path. */
async function findObstacles(croft: Croft, changes: Change[]): Promise<Map<string, Obstacle>> {
  const obstacles = new Map<string, Obstacle>();
  for (const change of changes) {
    const obstacle = obstacleTo(croft, change);
    if (obstacle !== undefined) obstacles.set(change.path, obstacle);
  }
  // Of a file that LFS tracks, a commit holds only a small pointer.
  const large = [...obstacles.keys()].filter((path) => obstacles.get(path) === 'too-large');
  for (const path of await findLfsPaths(croft, large)) obstacles.delete(path);
  return obstacles;
}

/** The paths of those changes that no backup can commit. */
export async function leftOut(croft: Croft, changes: Change[]): Promise<string[]> {
  return [...(await findObstacles(croft, changes)).keys()];
}

export async function fileGaps(croft: Croft): Promise<Gap[]> {
  const { changes, unreadable, ignored } = await readFullStatus(croft);
  const ownerOf = (path: string): string => slugOf(croft.tree.keyOfPath(path));
  const gapAt = (path: string, kind: Obstacle): Gap => {
    const [what, hint] = OBSTACLES[kind];
    return { kind, projects: [ownerOf(path)], message: `${path}: ${what}`, hint };
  };
  const obstacles = await findObstacles(croft, changes);
  const secrets = [...obstacles.keys()].filter((path) => obstacles.get(path) === 'secrets');
  const gaps = [
    ...(await ignoredGaps(croft, ignored)),
    ...unreadable.map((path) => gapAt(path, 'unreadable')),
    ...[...obstacles].flatMap(([path, obstacle]) => (obstacle === 'secrets' ? [] : gapAt(path, obstacle))),
    ...(secrets.length === 0
      ? []
      : [{ ...gapAt(namesOf(secrets), 'secrets'), projects: [...new Set(secrets.map(ownerOf))] }]),
  ];
  const plain = changes.map(({ path }) => path).filter((path) => !obstacles.has(path));
  if (plain.length === 0) return gaps;
  const message = `${plural(plain.length, 'uncommitted file')}: ${namesOf(plain)}`;
  const hint = 'Commit, or run "croft backup".';
  return [{ kind: 'uncommitted', projects: [...new Set(plain.map(ownerOf))], message, hint }, ...gaps];
}
