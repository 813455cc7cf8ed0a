import type { Stats } from 'node:fs';
import { basename, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { ROOT_KEY } from '../../schema/names.ts';
import { CHATS_DIR, IGNORE_FILE, mayBeProject, MCP_FILE } from '../tree/layout.ts';

const OPTIONS = { ignoreInitial: true, followSymlinks: false };

/** An allow-list, so that the watcher never enters a checkout, a worktree or .git. */
function isWatched([first = '', ...rest]: string[], stats: Stats | undefined): boolean {
  if (rest.length === 0)
    return first === '' || mayBeProject(first) || [CHATS_DIR, IGNORE_FILE, MCP_FILE].includes(first);
  if (first !== CHATS_DIR && !mayBeProject(first)) return false;
  const inside = first === CHATS_DIR ? [first, ...rest] : rest;
  if (inside[0] === CHATS_DIR && inside.length === 1) return true;
  return inside.length === (inside[0] === CHATS_DIR ? 2 : 1) && stats?.isDirectory() !== true;
}

/** Reports the key of each workspace in which something happens. The kind of event is never trusted. */
export function watchTree(root: string, onKey: (key: string) => void): FSWatcher {
  const partsOf = (path: string): string[] => path.slice(root.length + 1).split(sep);
  const ignored = (path: string, stats?: Stats): boolean => !isWatched(partsOf(path), stats);
  return watch(root, { ...OPTIONS, depth: 2, ignored }).on('all', (_event, path) => {
    const [first = ROOT_KEY, ...rest] = partsOf(path);
    if (mayBeProject(first)) onKey(first);
    if (rest.length === 0 || first === CHATS_DIR) onKey(ROOT_KEY);
  });
}

/** Reports the name of each entry that changes in one directory, which need not exist yet. */
export function watchDir(dir: string, onName: (name: string) => void): FSWatcher {
  return watch(dir, { ...OPTIONS, depth: 0, atomic: false }).on('all', (_event, path) => onName(basename(path)));
}
