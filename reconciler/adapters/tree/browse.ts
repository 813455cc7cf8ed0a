/** A workspace's files as a visitor may see them. Every read of an authored file goes through `locate`. */
import { closeSync, openSync, readdirSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join, posix, relative } from 'node:path';
import { hideCredentials } from '../../../schema/credentials.ts';
import { CroftError, hasCode } from '../../../schema/error.ts';
import { byName } from '../../../schema/order.ts';
import { isInside } from '../state/disk.ts';
import { PROJECT_FILE } from './layout.ts';

export interface Located {
  /** As asked for, normalised: relative, with no slash at either end. Empty for the base itself. */
  path: string;
  /** Absolute, with symlinks resolved. */
  file: string;
  stats: Stats;
}

const isDotted = (name: string): boolean => name.startsWith('.');

/** Only the part below the base is judged, and its last name may be a dotfile unless it is a folder. */
function checkDotRule(path: string, isFolder: boolean): void {
  const names = path.split('/');
  if (names[0] === '..') throw leadsOut();
  if ((isFolder ? names : names.slice(0, -1)).some(isDotted)) {
    throw new CroftError('forbidden', 'Folders whose names start with a dot are not shown');
  }
}

function leadsOut(): CroftError {
  return new CroftError('forbidden', 'That path leads out of the project', 'Give a path inside the project folder.');
}

function explained<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const name = path === '' ? 'The project folder' : `"${path}"`;
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG')) {
      throw new CroftError('not_found', `${name} does not exist`);
    }
    if (hasCode(error, 'EACCES', 'EPERM')) {
      throw new CroftError('forbidden', `${name} cannot be read`, 'Check its permissions.');
    }
    throw error;
  }
}

/** Finds a file or folder below `base`. The path is judged as written, and again once symlinks are resolved. */
export function locate(base: string, asked: string): Located {
  if (asked.includes('\0')) throw new CroftError('invalid', 'A path cannot hold a NUL character');
  if (asked.startsWith('/')) throw leadsOut();
  const path = posix.normalize(`./${asked}/`).replace(/^\.\/$|\/$/, '');
  checkDotRule(path, false);
  return explained(path, () => {
    const realBase = realpathSync.native(base);
    const file = realpathSync.native(join(realBase, path));
    if (!isInside(realBase, file)) throw leadsOut();
    const stats = statSync(file);
    // Reading a pipe or a device could block for ever.
    if (!stats.isFile() && !stats.isDirectory()) throw new CroftError('invalid', `"${path}" is not a regular file`);
    for (const spelling of [path, relative(realBase, file)]) checkDotRule(spelling, stats.isDirectory());
    return { path, file, stats };
  });
}

/** Undefined where `locate` would refuse. */
export function tryLocate(base: string, path: string): Located | undefined {
  try {
    return locate(base, path);
  } catch (error) {
    if (error instanceof CroftError) return undefined;
    throw error;
  }
}

export function isProjectFile(file: string): boolean {
  return basename(file) === PROJECT_FILE;
}

/** Text from a file as it may be shown. A project.yaml that was written by hand may have credentials in its `repo`. */
export function shownText(file: string, text: string): string {
  return isProjectFile(file) ? hideCredentials(text) : text;
}

/** The names in a folder, without dot entries, in natural order. */
export function namesIn({ path, file }: Located): string[] {
  return explained(path, () => readdirSync(file))
    .filter((name) => !isDotted(name))
    .sort(byName);
}

export function readBytes({ path, file }: Located, start: number, length: number): Buffer {
  const descriptor = explained(path, () => openSync(file, 'r'));
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
}
