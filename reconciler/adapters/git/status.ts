import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cachedReads } from '../state/cache.ts';
import { listNames } from '../state/disk.ts';
import { stampOf } from '../state/stamp.ts';
import { gitPath } from './paths.ts';
import { type GitOptions, gitRecords, type Repo, runGit } from './run.ts';

export type ChangeKind = 'added' | 'modified' | 'deleted' | 'untracked' | 'conflicted';

export interface Change {
  /** From the top of the repository. A nested repository is one entry that ends in "/". */
  path: string;
  kind: ChangeKind;
  staged: boolean;
}

export const literally = (path: string): string => `:(literal)${path}`;

export interface TreeStatus {
  changes: Change[];
  /** Folders that git could not list, each ending in "/". What is in them may have changed too. */
  unreadable: string[];
}

/** Looks within `pathspecs`, if any are given. Never takes the index lock. */
export function readTreeStatus(repo: Repo, pathspecs: string[] = []): Promise<TreeStatus> {
  return runStatus(repo, ['--', ...pathspecs]);
}

/** Runs no git inside a submodule, and so does not tell of uncommitted files there. */
export function readOwnStatus(repo: Repo): Promise<TreeStatus> {
  return runStatus(repo, ['--ignore-submodules=dirty']);
}

export interface FullStatus extends TreeStatus {
  /** What is untracked and matches an ignore rule. A folder ends in "/", and stands for all that is in it. */
  ignored: string[];
}

export function readFullStatus(repo: Repo): Promise<FullStatus> {
  return runStatus(repo, ['--ignored=matching']);
}

async function runStatus(repo: Repo, more: string[]): Promise<FullStatus> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', ...more];
  const { stdout, stderr } = await runGit(repo, args);
  const all = stdout.split('\0').filter((record) => record !== '');
  const records = all.filter((record) => !record.startsWith('!!'));
  const refused = stderr.matchAll(/^warning: could not open directory '(.+)': (?!No such file)/gm);
  return {
    changes: records.map((record) => ({
      path: record.slice(3),
      kind: kindOf(record.slice(0, 2)),
      staged: !' ?'.includes(record.charAt(0)),
    })),
    unreadable: [...refused].flatMap(([, path]) => path ?? []),
    ignored: all.filter((record) => record.startsWith('!!')).map((record) => record.slice(3)),
  };
}

export async function readStatus(repo: Repo, pathspecs: string[] = []): Promise<Change[]> {
  return (await readTreeStatus(repo, pathspecs)).changes;
}

async function listByMode(repo: Repo, mode: string, options?: GitOptions): Promise<string[]> {
  return (await gitRecords(repo, ['ls-files', '--stage', '-z'], options)).flatMap((record) =>
    record.startsWith(`${mode} `) ? [record.slice(record.indexOf('\t') + 1)] : [],
  );
}

/** The paths at which git tracks a commit of another repository. */
export const listGitlinks = (repo: Repo, options?: GitOptions): Promise<string[]> =>
  listByMode(repo, '160000', options);

const cachedLinks = cachedReads<string[]>();

/** The symbolic links that are tracked. */
export function listLinks(repo: Repo): Promise<string[]> {
  return cachedLinks(repo.root, stampOf([gitPath(repo.root, 'index')]), () => listByMode(repo, '120000'));
}

/** Folders with files of which git tracks only a commit's id, though they are no submodules. No clone gets those files. */
export async function listEmbedded(repo: Repo): Promise<string[]> {
  const filled = (await listGitlinks(repo)).filter((path) => listNames(join(repo.root, path)).length > 0);
  if (filled.length === 0) return [];
  const declared = await listSubmodules(repo);
  return filled.filter((path) => !declared.includes(path));
}

/** The paths that .gitmodules declares, whether or not they are checked out. */
export async function listSubmodules(repo: Repo): Promise<string[]> {
  if (!existsSync(join(repo.root, '.gitmodules'))) return [];
  const args = ['config', '--file', '.gitmodules', '-z', '--get-regexp', '^submodule\\..*\\.path$'];
  return (await gitRecords(repo, args, { accept: [1] })).map((entry) => entry.slice(entry.indexOf('\n') + 1));
}

function kindOf(code: string): ChangeKind {
  if (code === '??') return 'untracked';
  if (code.includes('U') || code === 'AA' || code === 'DD') return 'conflicted';
  if (code.includes('D')) return 'deleted';
  return code.includes('A') ? 'added' : 'modified';
}
