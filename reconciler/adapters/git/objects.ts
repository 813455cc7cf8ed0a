import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { AS_CROFT } from './config.ts';
import { git, gitRecords, NO_HOOKS, type Repo, runGit } from './run.ts';
import { literally } from './status.ts';

export interface StoredFile {
  path: string;
  oid: string;
  size: number;
}

/** Sets a path to a blob, or removes it. */
export interface TreeEdit {
  path: string;
  oid: string | undefined;
}

/** The regular files of a commit or tree, within `folders` if any are given. Paths that lead upward are left out. */
export async function listFiles(repo: Repo, tree: string, folders: string[] = []): Promise<StoredFile[]> {
  return (await gitRecords(repo, ['ls-tree', '-r', '-l', '-z', tree, '--', ...folders.map(literally)])).flatMap(
    (record) => {
      const [, oid, size, file] = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(record) ?? [];
      if (oid === undefined || file === undefined || file.split('/').includes('..')) return [];
      return [{ path: file, oid, size: Number(size) }];
    },
  );
}

/** The files and folders at the top of a commit. */
export async function listTop(repo: Repo, commit: string): Promise<{ name: string; oid: string; isFolder: boolean }[]> {
  return (await gitRecords(repo, ['ls-tree', '-z', commit], { patience: 0.25 })).flatMap((record) => {
    const [, type, oid, name] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(record) ?? [];
    return oid === undefined || name === undefined ? [] : [{ name, oid, isFolder: type === 'tree' }];
  });
}

/** The text of each object, named as in `HEAD:garden/OVERVIEW.md`; undefined where there is none. */
export async function readBlobs(repo: Repo, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}\n`).join('');
  const { bytes } = await runGit(repo, ['cat-file', '--batch=%(objectsize)'], { input });
  let offset = 0;
  return names.map(() => {
    const start = bytes.indexOf('\n', offset) + 1;
    const size = Number(bytes.toString('utf8', offset, start));
    offset = Number.isNaN(size) ? start : start + size + 1;
    return Number.isNaN(size) ? undefined : bytes.toString('utf8', start, start + size);
  });
}

/** The size of each object in bytes, by its id. */
export async function readSizes(repo: Repo, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const sizes = await git(repo, ['cat-file', '--batch-check=%(objectsize)'], { input: `${ids.join('\n')}\n` });
  return new Map(sizes.split('\n').map((size, at) => [ids[at] ?? '', Number(size)]));
}

export async function storeText(repo: Repo, text: string): Promise<string> {
  return git(repo, ['hash-object', '-w', '--stdin'], { input: text });
}

/** Stores files byte for byte, whatever .gitattributes and core.autocrlf say. Returns their ids in order. */
export async function storeFiles(repo: Repo, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const input = files.map((file) => `${file}\n`).join('');
  const args = ['hash-object', '-w', '--no-filters', '--stdin-paths'];
  return (await git(repo, args, { input, patience: 5 })).split('\n');
}

/** Builds a tree in an index of its own, so that the person's index is never touched. */
export async function editTree(repo: Repo, base: string | undefined, edits: TreeEdit[]): Promise<string> {
  const scratch = await mkdtemp(path.join(tmpdir(), 'croft-index-'));
  const config = { ...NO_HOOKS, 'core.splitIndex': 'false', 'core.sparseCheckout': 'false', 'core.fsmonitor': '' };
  const options = { config, env: { GIT_INDEX_FILE: path.join(scratch, 'index') } };
  const noObject = '0'.repeat(base?.length ?? 40);
  const input = edits.map(({ path, oid }) => `${oid === undefined ? `0 ${noObject}` : `100644 ${oid}`}\t${path}\0`);
  try {
    if (base !== undefined) await git(repo, ['read-tree', base], options);
    await git(repo, ['update-index', '-z', '--index-info'], { ...options, input: input.join('') });
    return await git(repo, ['write-tree'], options);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function commitTree(repo: Repo, tree: string, parents: string[], message: string): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git(repo, args, { input: `${message}\n`, env: AS_CROFT });
}

/** Each snapshot stores a transcript's last piece anew, and git's own trigger counts objects, not bytes. */
export async function packIfLarge(repo: Repo, maxLooseBytes: number): Promise<void> {
  const looseKiB = Number(/^size: (\d+)$/m.exec(await git(repo, ['count-objects', '-v']))?.[1]);
  if (looseKiB * 1024 < maxLooseBytes) return;
  await git(repo, ['repack', '-d', '-q', '--no-write-bitmap-index'], { patience: 20 });
  await git(repo, ['gc', '--auto', '--quiet'], { patience: 20 });
}

/** Whether an object id is that of these bytes, without asking git. */
export function isBlobOf(oid: string | undefined, bytes: Buffer): boolean {
  return (
    oid !== undefined &&
    oid ===
      createHash(oid.length === 40 ? 'sha1' : 'sha256')
        .update(`blob ${bytes.length}\0`)
        .update(bytes)
        .digest('hex')
  );
}

/** Each version of a file in the history of a commit, newest first, with when it was stored. */
export async function listVersions(repo: Repo, commit: string, path: string): Promise<{ oid: string; at: number }[]> {
  const flags = [
    '--format=%ct',
    '--raw',
    '--root',
    '-m',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
    '--full-history',
  ];
  const output = await git(repo, ['log', ...flags, commit, '--', literally(path)], {
    config: { 'log.follow': 'false' },
  });
  return [...output.matchAll(/^(\d+)\n\n:\d+ 100\d+ \w+ (\w+)/gm)].map(([, at, oid = '']) => ({ oid, at: Number(at) }));
}
