import { CROFT_EMAIL } from './config.ts';
import { git, gitRecords, type Repo } from './run.ts';
import { literally } from './status.ts';

export interface Commit {
  id: string;
  subject: string;
  author: string;
  /** When it was committed, in ISO 8601. */
  date: string;
  byCroft: boolean;
}

export interface LogOptions {
  /** HEAD by default. */
  range?: string;
  pathspecs?: string[];
  limit: number;
  skip?: number;
}

/** Newest first. Empty where nothing has been committed yet. */
export async function readLog(
  repo: Repo,
  { range = 'HEAD', pathspecs = [], limit, skip = 0 }: LogOptions,
): Promise<Commit[]> {
  const format = '--format=%H%n%cI%n%ce%n%an%n%s';
  const args = ['log', '-z', '--no-show-signature', format, `--max-count=${limit}`, `--skip=${skip}`];
  const records = await gitRecords(repo, [...args, '--ignore-missing', range, '--', ...pathspecs], {
    config: { 'log.follow': 'false' },
  });
  return records.map((record) => {
    const [id = '', date = '', committer, author = '', subject = ''] = record.split('\n');
    return { id, subject, author, date, byCroft: committer === CROFT_EMAIL };
  });
}

/** The whole messages of the latest hundred commits in a range, but for merges. Oldest first. */
export async function readMessages(repo: Repo, range: string): Promise<string[]> {
  const flags = ['-z', '--no-show-signature', '--no-merges', '--reverse', '--max-count=100', '--format=%B'];
  return (await gitRecords(repo, ['log', ...flags, range, '--'])).map((message) => message.trim());
}

export interface CommitFilter {
  /** Leaves out these commits and their ancestors. The first must exist; the others may have been pruned. */
  since?: string[];
  /** Only those that added, or deleted, such a path. */
  kind?: 'A' | 'D';
}

// A name that came and went on one side of a merge is otherwise simplified out of the history.
const EVERY_CHANGE = ['--full-history', '--no-merges', '--no-renames', '--no-follow', '--no-show-signature'];

/** The commits of HEAD that touch these paths, newest first, each with the second in which it was first made. */
export async function listCommits(
  repo: Repo,
  pathspecs: string[],
  { since = [], kind }: CommitFilter = {},
): Promise<{ id: string; at: number }[]> {
  const filter = kind === undefined ? [] : [`--diff-filter=${kind}`];
  const range = ['--not', ...since.slice(0, 1), '--ignore-missing', ...since.slice(1), '--not', 'HEAD'];
  const output = await git(repo, ['log', '--format=%H %at', ...EVERY_CHANGE, ...filter, ...range, '--', ...pathspecs]);
  return [...output.matchAll(/^(\w+) (\d+)$/gm)].map(([, id = '', at]) => ({ id, at: Number(at) }));
}

/** Every path that a commit in this range has touched. */
export async function listTouched(repo: Repo, range: string): Promise<string[]> {
  return gitRecords(repo, ['log', '--format=', '-z', '--name-only', ...EVERY_CHANGE, range, '--']);
}

/** Those of these paths that a commit of HEAD has ever deleted. */
export async function listEverDeleted(repo: Repo, pathspecs: string[]): Promise<Set<string>> {
  const args = [
    'log',
    '--format=',
    '-z',
    '--name-only',
    '--diff-filter=D',
    ...EVERY_CHANGE,
    '--ignore-missing',
    'HEAD',
  ];
  return new Set(await gitRecords(repo, [...args, '--', ...pathspecs]));
}

/** The latest commits, of any branch or the reflog, that added or changed a file. Newest first. */
export async function listEdits(repo: Repo, path: string, limit: number): Promise<string[]> {
  const args = ['log', '--format=%H', `--max-count=${limit}`, '--diff-filter=AM', ...EVERY_CHANGE];
  return (await git(repo, [...args, '--branches', '--remotes', '--reflog', '--', literally(path)]))
    .split('\n')
    .filter(Boolean);
}

/** Whether any commit of HEAD has had this text in a file that the pattern matches, in any letter case. */
export async function hasEverHad(repo: Repo, text: string, pattern: string): Promise<boolean> {
  const args = ['log', '--format=%H', '--max-count=1', `-S${text}`, ...EVERY_CHANGE, '--ignore-missing', 'HEAD'];
  return (await git(repo, [...args, '--', `:(icase)${pattern}`])) !== '';
}
