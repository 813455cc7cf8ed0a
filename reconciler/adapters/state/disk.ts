import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CroftError, hasCode } from '../../../schema/error.ts';

/** The result of a read, or undefined where there is no such file. Any other failure is thrown. */
export function unlessMissing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Most of what a pass looks for is not there, and asking costs a tenth of catching an error. */
function isThere(path: string): true | undefined {
  return statSync(path, { throwIfNoEntry: false }) && true;
}

/** Keeps a BOM and CRLF, so that writing the text back keeps them too. */
export function readText(file: string): string | undefined {
  return unlessMissing(() => isThere(file) && readFileSync(file, 'utf8'));
}

export function listNames(dir: string): string[] {
  return unlessMissing(() => isThere(dir) && readdirSync(dir)) ?? [];
}

/** The path with its symlinks resolved, or as it is where it does not exist. */
export function realPath(path: string): string {
  return unlessMissing(() => realpathSync.native(path)) ?? path;
}

/** Where a write to this path would go: with every symlink resolved, also one that leads to nothing yet. */
export function destinationOf(path: string): string {
  const real = unlessMissing(() => realpathSync.native(path));
  if (real !== undefined) return real;
  const dir = destinationOf(dirname(path));
  const here = join(dir, basename(path));
  if (!unlessMissing(() => lstatSync(here))?.isSymbolicLink()) return here;
  const target = readlinkSync(here);
  // Joined as text, because ".." after a symlink is not the folder before it.
  return destinationOf(target.startsWith('/') ? target : `${dir}/${target}`);
}

/** Whether `path` is `dir` or lies below it. Both must be absolute and normalised. */
export function isInside(dir: string, path: string): boolean {
  return path === dir || path.startsWith(dir.endsWith('/') ? dir : `${dir}/`);
}

/** Whether no symlink leads `path`, which is relative to `dir`, out of it. */
export function staysInside(dir: string, path: string): boolean {
  return isInside(realPath(dir), destinationOf(join(dir, path)));
}

/** Makes a folder and its parents, but not .git, or the project folder above a .chats: if that is missing it was moved. */
export function makeDir(dir: string): void {
  const [owner] = /^.*\/\.git(?=\/croft(\/|$))|^.+(?=\/\.chats$)/.exec(dir) ?? [];
  if (owner !== undefined && !isThere(owner)) throw new CroftError('not_found', `${owner} is gone`);
  mkdirSync(dir, { recursive: true });
}

/** Readers see the old content or the new, never part of either. Makes the folder if need be. */
export async function writeAtomic(file: string, content: string | Buffer): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  makeDir(dirname(file));
  await writeFileAtomic(file, content);
}
