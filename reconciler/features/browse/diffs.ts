/** A range of changes as a page shows it: every file with true counts, and the diffs of as many as read well at once. */
import { lookup } from 'mrmime';
import PQueue from 'p-queue';
import { CroftError } from '../../../schema/error.ts';
import type { Size } from '../../../schema/size.ts';
import { compareRange, type Diff, type DiffRange, type FileDiff, sizeOf } from '../../adapters/git/diff.ts';
import { type Repo, runGit } from '../../adapters/git/run.ts';
import { pagesOf } from './patch-pages.ts';

const MAX_FILES = 3000;
const MAX_DIFFS = 40;
const MAX_DIFF_BYTES = 64 * 1024;
const MAX_FILE_DIFF_BYTES = 32 * 1024 * 1024;
const MAX_PICTURE_BYTES = 200 * 1024;
const MAX_FILE_PICTURE_BYTES = 8 * 1024 * 1024;

export interface ShownFile extends FileDiff {
  /** Absent past the first MAX_DIFFS files. */
  diff?: Diff;
  /** Of an image, as `data:` URLs. One that is too large is absent. */
  pictures?: { before?: string; after?: string };
  /** Set where `diff` is one page of a longer one. Both count from 1. */
  page?: number;
  pages?: number;
}

export interface DiffSet {
  files: ShownFile[];
  /** How many files have changed, including those past MAX_FILES. */
  total: number;
  size: Size;
}

async function readPictures(
  repo: Repo,
  { from, to }: DiffRange,
  file: FileDiff,
  maxBytes: number,
): Promise<ShownFile['pictures']> {
  const type = lookup(file.path);
  if (!file.uncounted || !type?.startsWith('image/') || to === undefined) return undefined;
  const read = async (name: string): Promise<string | undefined> => {
    const { bytes, truncated, exitCode } = await runGit(repo, ['cat-file', 'blob', name], { maxBytes, accept: [128] });
    return truncated || exitCode !== 0 ? undefined : `data:${type};base64,${bytes.toString('base64')}`;
  };
  return { before: from && (await read(`${from}:${file.from ?? file.path}`)), after: await read(`${to}:${file.path}`) };
}

export function readDiffSet(
  repo: Repo,
  range: DiffRange,
  mayShow: (file: FileDiff) => boolean = () => true,
): Promise<DiffSet> {
  return compareRange(repo, range, async ({ files, diffOf }) => {
    const describe = async (file: FileDiff, index: number): Promise<ShownFile> => {
      if (index >= MAX_DIFFS || !mayShow(file)) return file;
      const pictures = await readPictures(repo, range, file, MAX_PICTURE_BYTES);
      const diff = await diffOf(file, MAX_DIFF_BYTES);
      const [patch = '', next] = pagesOf(diff.patch);
      return { ...file, diff: { ...diff, patch, truncated: diff.truncated || next !== undefined }, pictures };
    };
    const tasks = files.slice(0, MAX_FILES).map((file, index) => () => describe(file, index));
    return { files: await new PQueue({ concurrency: 4 }).addAll(tasks), total: files.length, size: sizeOf(files) };
  });
}

/** With no `page`, all of it. */
export function readFileDiff(repo: Repo, range: DiffRange, path: string, page?: number): Promise<ShownFile> {
  return compareRange(repo, range, async ({ files, diffOf }) => {
    const file = files.find((each) => each.path === path);
    if (!file)
      throw new CroftError(
        'not_found',
        `"${path}" has no changes here`,
        'They may have been committed, landed or undone.',
      );
    const diff = await diffOf(file, MAX_FILE_DIFF_BYTES);
    const shown = { ...file, diff, pictures: await readPictures(repo, range, file, MAX_FILE_PICTURE_BYTES) };
    if (page === undefined) return shown;
    const pages = pagesOf(diff.patch);
    const patch = pages[page - 1];
    if (patch === undefined) throw new CroftError('not_found', `The diff of "${path}" has no page ${page}`);
    const truncated = diff.truncated && page === pages.length;
    return { ...shown, diff: { ...diff, patch, truncated }, page, pages: pages.length };
  });
}
