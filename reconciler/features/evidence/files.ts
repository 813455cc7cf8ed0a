/** The files that a change touches, with their texts on both sides. */
import { posix } from 'node:path';
import ignore from 'ignore';
import { type Change, diffEntries, type Entry, isSubmodule, objectOf } from '../../adapters/git/change.ts';
import { readBlobs, readSizes } from '../../adapters/git/objects.ts';
import { gitRecords, type Repo } from '../../adapters/git/run.ts';

/** A larger file is data. It is put back and named like any other, but its lines are not read. */
export const MAX_TEXT_BYTES = 1_000_000;
const MAX_TOTAL_BYTES = 100_000_000;

export interface Side {
  /** Its mode and object id. */
  entry: string;
  size: number;
  /** Absent for a submodule, and for a file that is binary or too large. */
  text?: string;
}

export interface ChangedFile {
  path: string;
  /** Each is absent where that commit lacks the file. */
  before?: Side;
  after?: Side;
}

export async function readChangedFiles(repo: Repo, { start, head }: Change): Promise<ChangedFile[]> {
  const changes = await diffEntries(repo, start, head);
  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const ids = entries.filter((entry): boolean => !isSubmodule(entry)).map(objectOf);
  const sizes = await readSizes(repo, ids);
  let total = 0;
  const small = [...sizes].flatMap(([id, size]) =>
    size <= MAX_TEXT_BYTES && (total += size) <= MAX_TOTAL_BYTES ? id : [],
  );
  const texts = new Map((await readBlobs(repo, small)).map((text, at) => [small[at], text]));
  const sideOf = (entry: Entry): Side | undefined => {
    if (entry === undefined) return undefined;
    const text = texts.get(objectOf(entry));
    return { entry, size: sizes.get(objectOf(entry)) ?? 0, text: text?.includes('\0') ? undefined : text };
  };
  return changes.map(({ path, before, after }) => ({ path, before: sideOf(before), after: sideOf(after) }));
}

/** The commit that a change starts from. */
export interface Base {
  paths: string[];
  read: (paths: string[]) => Promise<(string | undefined)[]>;
  /** The text files that have this word. */
  search: (word: string) => Promise<string[]>;
}

export async function openBase(repo: Repo, commit: string): Promise<Base> {
  const listed = await gitRecords(repo, ['ls-tree', '-r', '-z', '--name-only', commit]);
  return {
    paths: listed.filter((path) => !path.includes('\n')),
    read: (paths) =>
      readBlobs(
        repo,
        paths.map((path) => `${commit}:${path}`),
      ),
    async search(word) {
      const found = await gitRecords(repo, ['grep', '-zlIwF', '-e', word, commit, '--'], { accept: [1] });
      return found.map((each) => each.slice(commit.length + 1));
    },
  };
}

/** For patterns in the syntax of .gitignore. */
export function matcherOf(patterns: string[], { ignoreCase = false } = {}): (path: string) => boolean {
  const rules = ignore({ ignoreCase, allowRelativePaths: true }).add(
    patterns.map((each) => each.replace(/^\.\//, '/')),
  );
  return (path) => rules.ignores(path);
}

export const nameOf = (path: string): string => posix.basename(path);
export const stemOf = (path: string): string => posix.parse(path).name;

export const isProse = (path: string): boolean => /\.(md|mdx|rst|adoc)$|(^|\/)(README|CHANGE|HISTORY|LICEN)/.test(path);

export const isLockfile = (path: string): boolean =>
  /\.lockb?$|-lock\.(json|yaml)$|^(npm-shrinkwrap\.json|go\.sum)$/.test(nameOf(path));

export const isCode = (path: string): boolean =>
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|c|h|cc|cpp|hpp|cs|php|swift|sh|vue|svelte|scala|exs?|lua|pl|pm|zig|dart|hs|pyi)$/.test(
    path,
  );

/** What JavaScript or Python imports it as. */
export const moduleOf = (path: string): string => path.replace(/(\/(index|__init__))?\.([cm]?[jt]sx?|py)$/, '');
