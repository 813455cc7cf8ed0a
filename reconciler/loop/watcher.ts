import type { Stats } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { ROOT_KEY } from '../../schema/names.ts';
import { isInside } from '../adapters/state/disk.ts';
import { CHATS_DIR, mayBeProject, TASKS_DIR } from '../adapters/tree/layout.ts';

const IN_PROJECT = [CHATS_DIR, TASKS_DIR];

/** An allow-list, so that the watcher never enters a checkout, a worktree or .git. */
function isWatched([first = '', second, ...deeper]: string[]): boolean {
  if (second === undefined) return first === CHATS_DIR || mayBeProject(first);
  return deeper.length === 0 && mayBeProject(first) && IN_PROJECT.includes(second);
}

/** The folder whose watch gave a raw event. */
const watchedPathOf = (details: unknown): string | undefined => (details as { watchedPath?: string }).watchedPath;

export interface TreeListener {
  /** Something happened in this project, which is all that a pass needs to know. */
  onKey: (key: string) => void;
  /**
   * A watched folder was moved, removed or given other permissions. A watch stays with its folder, and chokidar can miss
   * that another has taken the name at once, as in a git checkout. So the tree should be watched anew.
   */
  onStale: () => void;
}

/** Tracks only folders, and takes changes to files from their raw events. So its memory does not grow with the chats. */
export function watchTree(root: string, { onKey, onStale }: TreeListener): FSWatcher {
  const namesOf = (path: string): string[] => path.slice(root.length + 1).split(sep);
  const ignored = (path: string, stats?: Stats): boolean =>
    path !== root && (stats?.isDirectory() === false || !isWatched(namesOf(path)));
  const report = (path: string): void => {
    const [first = ROOT_KEY, ...rest] = namesOf(path);
    if (first === '.git') return;
    if (mayBeProject(first)) onKey(first);
    if (rest.length === 0 || IN_PROJECT.includes(first)) onKey(ROOT_KEY);
  };
  const folders = new Set<string>();
  let isReady = false;
  return watch(root, { ignored, depth: 2, followSymlinks: false, atomic: false })
    .on('ready', () => (isReady = true))
    .on('addDir', (path) => {
      folders.add(path);
      // What was written in a new folder before its watch was set has made no event.
      if (isReady) report(path);
    })
    .on('raw', (event, name, details) => {
      const path = join(watchedPathOf(details) ?? root, name ?? '');
      if (isInside(root, path)) report(path);
      if (event === 'rename' && folders.has(path)) onStale();
    });
}

/** Reports the name of each entry that changes in one directory, which need not exist yet. */
export function watchDir(dir: string, onName: (name: string) => void): FSWatcher {
  // Raw events come at once, where the others are held back while a file keeps changing.
  return watch(dir, { ignoreInitial: true, followSymlinks: false, depth: 0, atomic: false })
    .on('all', (_event, path) => onName(basename(path)))
    .on('raw', (_event, name, details) => {
      // Until the directory exists, chokidar watches its parent, where everything else of Croft's is written.
      if (isInside(dir, watchedPathOf(details) ?? dir)) onName(basename(name ?? ''));
    });
}
