/** Git LFS: a commit holds a small pointer, and the file's content is in a store beside git's objects. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, rename } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { listNames } from '../state/disk.ts';
import { readConfig, valueOf } from './config.ts';
import { readBlobs } from './objects.ts';
import { sharedPath } from './paths.ts';
import { git, type GitOptions, gitRecords, type Repo } from './run.ts';

const MAX_POINTER_BYTES = 1024;
const POINTER = /^version \S+\n(?:ext-.*\n)*oid sha256:([\da-f]{64})\nsize \d+\n/;

async function storeOf(repo: Repo): Promise<string> {
  return resolve(sharedPath(repo.root), valueOf(await readConfig(repo), 'lfs.storage') ?? 'lfs', 'objects');
}

const fileIn = (store: string, id: string): string => join(store, id.slice(0, 2), id.slice(2, 4), id);

/** Until `git lfs install` has set up the filter, git ignores `filter=lfs` and commits whole files. */
async function isInstalled(repo: Repo): Promise<boolean> {
  return (await git(repo, ['config', '--get-regexp', '^filter\\.lfs\\.(clean|process)$', '.'], { accept: [1] })) !== '';
}

/** Those of these paths that a commit would hold as pointers. */
export async function findLfsPaths(repo: Repo, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || !(await isInstalled(repo))) return [];
  const input = paths.map((path) => `${path}\0`).join('');
  const fields = await gitRecords(repo, ['check-attr', '-z', '--stdin', 'filter'], { input });
  // Git answers with three fields for each path: the path, the attribute and its value.
  return paths.filter((_, index) => fields[index * 3 + 2] === 'lfs');
}

/** Uploads what the commit's pointers need. Git LFS leaves that to a pre-push hook, which a person's own can displace. */
export async function pushLfsFiles(repo: Repo, remote: string, commit: string, options: GitOptions): Promise<void> {
  if (listNames(await storeOf(repo)).length === 0 || !(await isInstalled(repo))) return;
  await git(repo, ['lfs', 'push', remote, commit], options);
}

/** Copies into `dir` the content of every pointer that these revisions, as for `git rev-list`, add. */
export async function exportLfsFiles(repo: Repo, revisions: string[], dir: string): Promise<void> {
  const store = await storeOf(repo);
  if (listNames(store).length === 0) return;
  const flags = ['--objects', '--no-object-names', `--filter=blob:limit=${MAX_POINTER_BYTES}`];
  const objects = await git(repo, ['rev-list', ...flags, ...revisions, '--']);
  const ids = (await readBlobs(repo, objects.match(/.+/g) ?? [])).flatMap(
    (text) => POINTER.exec(text ?? '')?.[1] ?? [],
  );
  await mkdir(dir, { recursive: true });
  // Content that this clone never downloaded is on the LFS server, where the other clone can get it too.
  for (const id of ids) if (existsSync(fileIn(store, id))) await copyFile(fileIn(store, id), join(dir, id));
}

/** Adds what `exportLfsFiles` wrote to this clone's store. */
export async function importLfsFiles(repo: Repo, dir: string): Promise<void> {
  for (const id of listNames(dir).filter((name) => /^[\da-f]{64}$/.test(name))) {
    const file = fileIn(await storeOf(repo), id);
    if (existsSync(file)) continue;
    await mkdir(dirname(file), { recursive: true });
    // The store can be on another disk, and must never hold part of a file under its real name.
    await copyFile(join(dir, id), `${file}.part`);
    await rename(`${file}.part`, file);
  }
}
