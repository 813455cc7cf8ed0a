/** A project's `tasks/` folder. A file is parsed again only when it has changed. */
import { isUtf8 } from 'node:buffer';
import { accessSync, constants, existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CroftError, hasCode, messageOf } from '../../../schema/error.ts';
import { type Problem, problemIn } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { parseTask, type TaskFile, taskNameOf } from '../../../schema/task.ts';
import { oncePerObject, StampedCache } from '../../adapters/state/cache.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { isRacy, stampOfStats } from '../../adapters/state/stamp.ts';
import { fileIn, TASKS_DIR, tasksDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';

export const MAX_TASKS = 5000;
const MAX_SUBFOLDERS = 100;
const MAX_FILE_BYTES = 1_000_000;

export interface FoundFile extends TaskFile {
  /** From the root. */
  path: string;
  changedAt: number;
}

const parsed = new StampedCache<FoundFile>(
  30_000_000,
  ({ text, prompt, entries }) => 1000 + text.length + prompt.length + entries.join('').length,
);

function unreadable(path: string, message: string, hint: string): TaskFile {
  return {
    ...parseTask(path, ''),
    readable: false,
    problems: [problemIn(path, 'warning', 'invalid_task', message, hint)],
  };
}

function parseFile(path: string, absolute: string, size: number): TaskFile {
  if (size > MAX_FILE_BYTES)
    return unreadable(path, 'the file is over 1 MB', 'Move the rest to another file, and name that.');
  const bytes = readFileSync(absolute);
  if (isUtf8(bytes) && !bytes.includes(0)) return parseTask(path, bytes.toString());
  return unreadable(path, 'the file is not UTF-8 text', 'Save it with the UTF-8 encoding.');
}

/** Undefined where there is no regular file. A link could lead to one that an agent may edit. */
export function readTaskFile({ root }: Croft, path: string): FoundFile | undefined {
  const absolute = join(root, path);
  const stats = lstatSync(absolute, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return undefined;
  const stamp = stampOfStats(stats);
  const changedAt = stats.ctimeMs;
  const known = parsed.get(absolute, stamp);
  if (known) return known;
  let task: TaskFile;
  try {
    task = stats.isFile()
      ? parseFile(path, absolute, stats.size)
      : unreadable(path, 'it is not a regular file', 'Put the file itself here.');
  } catch (error) {
    task = unreadable(path, `the file cannot be read: ${messageOf(error)}`, 'Check its permissions.');
  }
  const file = { ...task, path, changedAt };
  if (!isRacy(changedAt)) parsed.set(absolute, stamp, file);
  return file;
}

export interface TaskFolder {
  /** The paths of each name's files. More than one is a problem. */
  paths: Map<string, string[]>;
  /** When a file last came or went. */
  changedAt: number;
  /** Why none of its files was looked at. A task that is not in `paths` may then still have one. */
  problem?: Problem;
}

/** Editors keep their own copies under names such as ".#name.md". */
export const isTaskFileName = (name: string): boolean => /^[^./][^/]*\.md$/i.test(name);

const changeTime = (dir: string): number => statSync(dir, { throwIfNoEntry: false })?.ctimeMs ?? 0;

export function readTaskFolder(project: Project): TaskFolder {
  const paths = new Map<string, string[]>();
  const unseen = (cause: string, hint: string): Problem =>
    problemIn(fileIn(project.key, TASKS_DIR), 'warning', 'invalid_task', `${cause}, so no task is looked at`, hint);
  try {
    const stats = lstatSync(join(project.dir, TASKS_DIR), { throwIfNoEntry: false });
    const dir = stats && !stats.isFile() && tasksDir(project);
    if (!dir) return { paths, changedAt: changeTime(project.dir) };
    if (stats.isSymbolicLink() && !existsSync(dir))
      return {
        paths,
        changedAt: 0,
        problem: unseen('it is a link to nothing', 'Bring back what it leads to, or remove it.'),
      };
    accessSync(dir, constants.R_OK | constants.X_OK);
    const names = listNames(dir).filter(isTaskFileName).sort();
    const changedAt = changeTime(dir);
    if (names.length > MAX_TASKS) {
      const hint = 'Move finished ones to a folder within it.';
      return { paths, changedAt, problem: unseen(`it has more than ${MAX_TASKS} files`, hint) };
    }
    for (const file of names) {
      const name = taskNameOf(file);
      paths.set(name, [...(paths.get(name) ?? []), fileIn(project.key, `${TASKS_DIR}/${file}`)]);
    }
    return { paths, changedAt };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return { paths, changedAt: 0 };
    const cause = `it cannot be read (${messageOf(error)})`;
    return { paths, changedAt: 0, problem: unseen(cause, 'Check its permissions.') };
  }
}

/** For a command that needs to know a project's tasks. */
export function requireTaskFolder(project: Project): TaskFolder {
  const folder = readTaskFolder(project);
  if (folder.problem)
    throw new CroftError('conflict', `${folder.problem.file}: ${folder.problem.message}`, folder.problem.hint);
  return folder;
}

/** Backlog.md may pad the numbers of an id, so `task-012` is `task-12`. */
const withoutPadding = (id: string): string => id.replace(/\b0+(?=\d)/g, '');

/** The file `task-12 - Some title.md`, as Backlog.md names it, is also known as `task-12` and as `12`. */
function idsOf(file: string): string[] {
  const [, id, number = ''] = /^([a-z]+-(\d+(?:\.\d+)*)) - /i.exec(file) ?? [];
  return id === undefined ? [] : [id, number].map((each) => withoutPadding(taskNameOf(each)));
}

function indexBy(items: string[], keysOf: (item: string) => string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const item of items) for (const key of keysOf(item)) index.set(key, [...(index.get(key) ?? []), item]);
  return index;
}

const namesById = oncePerObject(({ paths }: TaskFolder) =>
  indexBy([...paths.keys()], (name) => idsOf(basename(paths.get(name)?.[0] ?? ''))),
);

/** The name of the task that an entry of `after` means. It is returned unchanged unless it is the id of exactly one. */
export function resolveAfter(folder: TaskFolder, given: string): string {
  if (folder.paths.has(given)) return given;
  const [name = given, rival] = namesById(folder).get(withoutPadding(given)) ?? [];
  return rival === undefined ? name : given;
}

interface Listing {
  subfolders: string[];
  byName: Map<string, string[]>;
  byId: Map<string, string[]>;
}

const listings = new StampedCache<Listing>(
  20 * MAX_TASKS,
  ({ subfolders, byName }) => 1 + subfolders.length + byName.size,
);

/** Undefined for a folder that has gone or cannot be read. A link is neither a file nor a subfolder here. */
function listFolder(dir: string): Listing | undefined {
  try {
    const stats = statSync(dir);
    const stamp = stampOfStats(stats);
    const known = listings.get(dir, stamp);
    if (known) return known;
    const entries = readdirSync(dir, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
    const subfolders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
    const files = entries.filter((entry) => entry.isFile() && isTaskFileName(entry.name)).map(({ name }) => name);
    const listing = {
      subfolders,
      byName: indexBy(files, (file) => [taskNameOf(file)]),
      byId: indexBy(files, idsOf),
    };
    if (!isRacy(stats.ctimeMs)) listings.set(dir, stamp, listing);
    return listing;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP')) return undefined;
    throw error;
  }
}

/**
 * The file of a task that was moved to a subfolder of `tasks/`, by its name or its id. A clone has no record of such
 * a task, so only the file can say that it is done. Of several files, one that is done wins, and then the shallowest.
 */
export function findTaskFile(croft: Croft, project: Project, name: string): FoundFile | undefined {
  const top = tasksDir(project);
  if (top === undefined) return undefined;
  const id = withoutPadding(name);
  const paths: string[] = [];
  const folders = listFolder(top)?.subfolders.slice(0, MAX_SUBFOLDERS) ?? [];
  for (const folder of folders) {
    const listing = listFolder(`${top}/${folder}`);
    if (!listing) continue;
    for (const file of listing.byName.get(name) ?? listing.byId.get(id) ?? []) paths.push(`${folder}/${file}`);
    for (const inner of listing.subfolders.slice(0, MAX_SUBFOLDERS - folders.length))
      folders.push(`${folder}/${inner}`);
  }
  const found = paths.flatMap((path) => readTaskFile(croft, fileIn(project.key, `${TASKS_DIR}/${path}`)) ?? []);
  return found.find(({ status }) => status === 'done') ?? found[0];
}
