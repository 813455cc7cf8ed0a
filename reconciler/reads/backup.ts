/** What a `git push` of the workspace would not save. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { handleOf } from '../../schema/names.ts';
import type { Project } from '../../schema/project.ts';
import { readRecords } from '../controllers/backup/chats/records.ts';
import { MAX_FILE_BYTES, scanChats } from '../controllers/backup/chats/scan.ts';
import { readSources } from '../controllers/backup/chats/sources.ts';
import { backsUpChats } from '../controllers/backup/chats/store.ts';
import type { Croft } from '../croft.ts';
import { type Config, readConfig } from '../git/config.ts';
import { carriesChats } from '../git/push-setup.ts';
import { countUnpushed, pushRemote } from '../git/remote.ts';
import { chatsBranch, chatsRefspec, listSnapshots } from '../git/snapshots.ts';
import { type Change, readStatus } from '../git/status.ts';
import { CHATS_DIR, chatsDir, fileIn } from '../tree/layout.ts';
import { checkoutGaps } from './backup-checkouts.ts';
import { countOf, type Gap, namesOf } from './backup-gap.ts';

export type { Gap };

export interface BackupStatus {
  /** The remote that a push goes to. */
  remote: string | undefined;
  /** What the next push will carry. */
  unpushed: { commits: number; chats: boolean };
  /** What it will not. */
  unprotected: Gap[];
}

/** Looking into a checkout runs git, so a quick report looks only into the most recently used. */
const QUICK_CHECKOUTS = 12;

export async function backupStatus(croft: Croft, { thorough = false } = {}): Promise<BackupStatus> {
  const [config, changes, chats, checkouts] = await Promise.all([
    readConfig(croft),
    readStatus(croft),
    chatGaps(croft),
    checkoutGaps(croft, thorough ? Infinity : QUICK_CHECKOUTS),
  ]);
  const remote = pushRemote(config);
  const unprotected = [...(await remoteGaps(croft, config)), ...fileGaps(croft, changes), ...chats, ...checkouts];
  return { remote, unpushed: await readUnpushed(croft, remote), unprotected };
}

async function readUnpushed(croft: Croft, remote: string | undefined): Promise<BackupStatus['unpushed']> {
  if (remote === undefined) return { commits: 0, chats: false };
  const { tip } = await readSources(croft);
  const [commits, snapshots] = await Promise.all([countUnpushed(croft, remote), tip ? listSnapshots(croft) : []]);
  const pushed = snapshots.find(({ ref }) => ref === `refs/remotes/${remote}/${chatsBranch(croft.machine)}`);
  return { commits, chats: tip !== pushed?.commit };
}

async function remoteGaps(croft: Croft, config: Config): Promise<Gap[]> {
  if (pushRemote(config) === undefined) {
    const hint = 'Add a private one: git remote add origin <url>';
    return [{ kind: 'no-remote', projects: [], message: 'everything: the workspace has no remote', hint }];
  }
  if ((await readSources(croft)).tip === undefined || carriesChats(config, chatsRefspec(croft.machine))) return [];
  const message = 'the chats: a plain git push is not set up to carry them';
  return [{ kind: 'chats-not-carried', projects: [], message, hint: '"croft backup" pushes them.' }];
}

/** What `croft backup` does not commit: files that a host would refuse, and other repositories. */
export function leftOut(croft: Croft, changes: Change[]): Change[] {
  const sizeOf = (path: string): number => lstatSync(join(croft.root, path), { throwIfNoEntry: false })?.size ?? 0;
  return changes.filter(
    ({ path, kind }) => path.endsWith('/') || (kind !== 'deleted' && sizeOf(path) > MAX_FILE_BYTES),
  );
}

function tooLarge(project: string, path: string, hint: string): Gap {
  return { kind: 'too-large', projects: [project], message: `${path}: over ${MAX_FILE_BYTES / 2 ** 20} MiB`, hint };
}

function fileGaps(croft: Croft, changes: Change[]): Gap[] {
  const ownerOf = ({ path }: Change): string => handleOf(croft.tree.get(path.split('/')[0] ?? '')?.key ?? '');
  const special = new Set(leftOut(croft, changes));
  const gaps = [...special].map((change): Gap => {
    const [owner, { path }] = [ownerOf(change), change];
    if (!path.endsWith('/'))
      return tooLarge(owner, path, 'Hosts refuse such a file. Keep it elsewhere, or use Git LFS.');
    const hint = 'Push it to a remote of its own, and add it to .gitignore.';
    return { kind: 'nested-repo', projects: [owner], message: `${path}: a repository of its own`, hint };
  });
  const plain = changes.filter((change) => !special.has(change));
  if (plain.length === 0) return gaps;
  const message = `${countOf(plain.length, 'uncommitted file')}: ${namesOf(plain.map(({ path }) => path))}`;
  const hint = 'Commit, or run "croft backup".';
  return [{ kind: 'uncommitted', projects: [...new Set(plain.map(ownerOf))], message, hint }, ...gaps];
}

async function chatGaps(croft: Croft): Promise<Gap[]> {
  const records = await readRecords(croft, (await readSources(croft)).tip);
  const scans = croft.tree.all().map((project) => ({ project, ...scanChats(chatsDir(project)) }));
  const group = (kind: Gap['kind'], list: { project: Project }[], what: string, hint: string): Gap[] => {
    const projects = list.map(({ project }) => handleOf(project.key));
    return list.length === 0 ? [] : [{ kind, projects, message: `the chats of ${namesOf(projects)}: ${what}`, hint }];
  };
  const unsaved = scans.filter(
    ({ project, files, stamp }) => files.length > 0 && records.get(project.key)?.stamp !== stamp,
  );
  const sound = unsaved.filter(({ project }) => !project.orphaned && project.held === undefined);
  const off = sound.filter(({ project }) => !project.backup.chats);
  const pending = sound.filter(({ project }) => project.backup.chats);
  const broken = unsaved.filter((scan) => !sound.includes(scan));
  return [
    ...group('chats-off', off, 'backup.chats is off', 'Set it to true, if the remote is private.'),
    ...group('chats-pending', pending, 'changed since the last snapshot', '"croft backup" saves them now.'),
    ...group('chats-off', broken, 'the project file is missing or has an error', 'See "croft check".'),
    ...scans
      .filter(({ project }) => backsUpChats(project))
      .flatMap(({ project: { key }, tooLarge: files }) =>
        files.map(({ name }) =>
          tooLarge(handleOf(key), fileIn(key, `${CHATS_DIR}/${name}`), 'Any smaller version stays in the backup.'),
        ),
      ),
  ];
}
