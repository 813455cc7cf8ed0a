import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Size } from '../../../schema/size.ts';
import { shownText } from '../tree/browse.ts';
import { git, type GitOptions, type Repo, runGit } from './run.ts';
import { literally } from './status.ts';
import { withOwnIndex } from './work.ts';

export interface Diff {
  /** A unified diff from its first hunk on. Empty for a binary file. */
  patch: string;
  binary: boolean;
  truncated: boolean;
}

export interface FileDiff {
  /** From the top of the repository. */
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  /** Its path before a rename. */
  from?: string;
  /** Lines, counted over the whole file. */
  added: number;
  removed: number;
  /** It is binary or very large, so its lines have not been counted. */
  uncounted?: true;
  /** Set where that has changed, as in `100644` and `100755`. */
  modes?: [before: string, after: string];
  /** The id of its contents. Absent for a file that is removed, or only on disk. */
  blob?: string;
}

export interface DiffRange {
  /** Absent: nothing, as before the first commit. */
  from?: string;
  /** Absent: the files as they are on disk, new ones included. */
  to?: string;
  pathspecs?: string[];
}

// A checkout's own configuration must not choose a program to run, or change the format.
const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--no-relative', '--find-renames', '--submodule=short'];

const KINDS: Record<string, FileDiff['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };

function parseFiles(output: string): FileDiff[] {
  const fields = output.split('\0');
  const files: FileDiff[] = [];
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [before = '', after = '', , id = '', letter = ''] = (fields[at++] ?? '').slice(1).split(' ');
    const kind = KINDS[letter.charAt(0)] ?? 'modified';
    const hasNewMode = before !== after && kind !== 'added' && kind !== 'deleted';
    const modes: FileDiff['modes'] = hasNewMode ? [before, after] : undefined;
    const from = kind === 'renamed' ? fields[at++] : undefined;
    files.push({
      path: fields[at++] ?? '',
      kind,
      from,
      added: 0,
      removed: 0,
      modes,
      blob: /^0+$/.test(id) ? undefined : id,
    });
  }
  const byPath = new Map(files.map((file) => [file.path, file]));
  while (at < fields.length) {
    const [, added, removed, path] = /^(\S+)\t(\S+)\t(.*)$/s.exec(fields[at++] ?? '') ?? [];
    // A rename has its two paths in fields of their own.
    const file = byPath.get(path === '' ? (fields[(at += 2) - 1] ?? '') : (path ?? ''));
    if (file)
      Object.assign(file, added === '-' ? { uncounted: true } : { added: Number(added), removed: Number(removed) });
  }
  return files;
}

export function sizeOf(files: FileDiff[]): Size {
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  const uncounted = files.filter((file) => file.uncounted).length || undefined;
  return { files: files.length, added: total('added'), removed: total('removed'), uncounted };
}

export interface Comparison {
  files: FileDiff[];
  /** One file's diff, cut off at `maxBytes`. */
  diffOf: (file: FileDiff, maxBytes: number) => Promise<Diff>;
}

/** Runs `task` with what is needed to compare a range. The repository's own index is not touched. */
async function withRange<Result>(
  repo: Repo,
  { from, to, pathspecs = [] }: DiffRange,
  task: (sides: string[], options: GitOptions) => Promise<Result>,
): Promise<Result> {
  const start = from ?? (await git(repo, ['hash-object', '-t', 'tree', '/dev/null']));
  if (to !== undefined) return task([start, to], {});
  return withOwnIndex(repo, async (options) => {
    // It fails for a pathspec that matches nothing, and passes over a nested repository with no commit.
    await git(
      repo,
      ['add', '--intent-to-add', '--ignore-errors', '--', ...(pathspecs.length > 0 ? pathspecs : ['.'])],
      { ...options, accept: [1, 128] },
    );
    return task([start], options);
  });
}

export function compareRange<Result>(
  repo: Repo,
  range: DiffRange,
  read: (comparison: Comparison) => Result | Promise<Result>,
): Promise<Result> {
  return withRange(repo, range, async (sides, given) => {
    // Above the threshold git calls a file binary without loading it.
    const options = {
      ...given,
      config: { ...given.config, 'core.bigFileThreshold': '8m', 'diff.suppressBlankEmpty': 'false' },
    };
    const listing = await git(
      repo,
      ['diff', ...PLAIN, '-z', '--raw', '--no-abbrev', '--numstat', ...sides, '--', ...(range.pathspecs ?? [])],
      options,
    );
    const diffOf = async ({ path, from }: FileDiff, maxBytes: number): Promise<Diff> => {
      const paths = [from ?? path, path].map(literally);
      const { stdout, truncated } = await runGit(repo, ['diff', ...PLAIN, ...sides, '--', ...paths], {
        ...options,
        maxBytes,
      });
      const firstHunk = stdout.search(/^@@ /m);
      if (firstHunk === -1) return { patch: '', binary: /^Binary files /m.test(stdout), truncated };
      return {
        patch: shownText(path, stdout.slice(firstHunk, stdout.lastIndexOf('\n') + 1)),
        binary: false,
        truncated,
      };
    };
    return read({ files: parseFiles(listing), diffOf });
  });
}

/** The start of a range's patch, for a model to read. */
export function readPatch(repo: Repo, range: DiffRange): Promise<string> {
  return withRange(repo, range, (sides, options) =>
    git(repo, ['diff', ...PLAIN, ...sides, '--'], { ...options, maxBytes: 200_000 }),
  );
}

/** Prints a range as the person's own `git diff` would, through their pager. False where it holds no change. */
export function showRange(repo: Repo, range: DiffRange, flags: string[]): Promise<boolean> {
  return withRange(repo, range, async (sides, { env }) => {
    const { execa } = await import('execa');
    const options = { env: { ...repo.env, ...env }, extendEnv: false, stdio: 'inherit', reject: false } as const;
    const diff = (...more: string[]): Promise<{ exitCode?: number }> =>
      execa('git', ['-C', repo.root, '-c', 'core.splitIndex=false', 'diff', ...more, ...sides, '--'], options);
    if ((await diff('--quiet')).exitCode === 0) return false;
    await diff('--find-renames', ...flags);
    return true;
  });
}

/** Merges two edits of a text, keeping the lines of both where they conflict. `scratch` is a folder to work in. */
export async function mergeTexts(
  repo: Repo,
  scratch: string,
  base: string,
  ours: string,
  theirs: string,
): Promise<string> {
  const files = [ours, base, theirs].map((text, index) => ({ text, file: join(scratch, String(index)) }));
  for (const { text, file } of files) await writeFile(file, text);
  return (await runGit(repo, ['merge-file', '--stdout', '--union', ...files.map(({ file }) => file)])).stdout;
}
