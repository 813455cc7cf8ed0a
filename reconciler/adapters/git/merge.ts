import { CROFT_EMAIL } from './config.ts';
import { gitRecorded } from './crash.ts';
import { GitError, isGitFault } from './errors.ts';
import { git, gitRecords, NO_HOOKS, type Repo, runGit } from './run.ts';
import { requireWritable } from './writable.ts';

/** `merge=ours` in .gitattributes names a driver that git does not have until this is set. */
export const OURS_DRIVER = { key: 'merge.ours.driver', value: 'true' };

export interface Merge {
  tree: string;
  /** These paths hold conflict markers in `tree`, or only one side. */
  conflicts: string[];
  /** By conflicting path. They are found through renames. */
  versions: Map<string, Versions>;
  /** Git's account of each conflict. */
  messages: string[];
}

/** The blobs of a file that conflicts. A side that lacks the file has none. */
export type Versions = Partial<Record<(typeof STAGES)[number], string>>;

const STAGES = ['base', 'ours', 'theirs'] as const;

function versionsIn(records: string[]): Map<string, Versions> {
  const versions = new Map<string, Versions>();
  for (const record of records) {
    const [, oid, stage, path = '.'] = /^\d+ (\w+) ([123])\t(.*)$/s.exec(record) ?? [];
    versions.set(path, { ...versions.get(path), [STAGES[Number(stage) - 1] ?? 'base']: oid });
  }
  return versions;
}

/** Merges in the object store alone: the index and the working tree are not touched. */
export async function mergeTrees(
  repo: Repo,
  ours: string,
  theirs: string,
  config?: Record<string, string>,
): Promise<Merge> {
  try {
    const args = ['merge-tree', '--write-tree', '-z', ours, theirs];
    const { stdout, exitCode } = await runGit(repo, args, { config, accept: [1] });
    const [files = '', account = ''] = stdout.split('\0\0');
    const [tree = '', ...records] = files.split('\0').filter((record) => record !== '');
    const versions = versionsIn(records);
    const messages = account.split('\0').flatMap((field) => /^(CONFLICT .*)\n$/s.exec(field)?.[1] ?? []);
    // Some conflicts, such as a folder renamed two ways, name no file.
    const conflicts = exitCode === 1 && versions.size === 0 ? ['.'] : [...versions.keys()];
    return { tree, versions, conflicts, messages };
  } catch (error) {
    if (!isGitFault(error, 'other') || !/usage: git merge-tree/.test(error.message)) throw error;
    throw new GitError('other', 'Croft needs git 2.38 or later to merge', 'Upgrade git, or merge by hand.');
  }
}

/** For the workspace, where a file added to a project that the other machine renamed belongs in the new folder. */
export function mergeCommits(repo: Repo, ours: string, theirs: string): Promise<Merge> {
  return mergeTrees(repo, ours, theirs, { [OURS_DRIVER.key]: OURS_DRIVER.value, 'merge.directoryRenames': 'true' });
}

/** The lines of a file in `commit` that someone other than Croft committed, and that `other` has not yet merged. */
export async function linesByPeople(repo: Repo, commit: string, other: string, path: string): Promise<string[]> {
  const flags = ['--line-porcelain', '--root', '--no-textconv', '--no-ignore-revs-file'];
  const blame = await git(repo, ['blame', ...flags, `${other}..${commit}`, '--', path]);
  return [...blame.matchAll(/((?:[^\t\n][^\n]*\n)+)\t([^\n]*)\n?/g)].flatMap(([, header = '', line = '']) => {
    const facts = header.split('\n');
    return facts.includes('boundary') || facts.includes(`committer-mail <${CROFT_EMAIL}>`) ? [] : [line];
  });
}

/** Git refuses, and changes nothing, where that would overwrite a file that is uncommitted or ignored. */
export async function fastForward(repo: Repo, commit: string): Promise<void> {
  await requireWritable(repo, commit);
  const flags = ['--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore'];
  await gitRecorded(repo, ['merge', ...flags, commit], [], { config: NO_HOOKS });
}

/** The paths that both sides have changed since they parted. */
export async function listChangedByBoth(
  repo: Repo,
  ours: string,
  theirs: string,
  pathspecs: string[],
): Promise<string[]> {
  const changed = (from: string, to: string): Promise<string[]> =>
    gitRecords(repo, ['diff', '--name-only', '-z', '--no-renames', `${from}...${to}`, '--', ...pathspecs]);
  const own = await changed(theirs, ours);
  return own.length === 0 ? [] : (await changed(ours, theirs)).filter((path) => own.includes(path));
}
