import { setImmediate as giveWay } from 'node:timers/promises';
import { messageOf } from '../../../schema/error.ts';
import { parseQuery, plainWordIn } from '../../../schema/query.ts';
import type { Croft } from '../../croft.ts';
import { type Hit, type Scan, searchChats, searchFiles, searchNames, searchNotes } from './sources.ts';

export interface SearchOptions {
  limit: number;
  /** Only this project. */
  key?: string;
  /** Ends the search early, with no error. */
  signal?: AbortSignal;
  /** Told of each file or folder that was left out. The log, by default. */
  onUnreadable?: (path: string, cause: string) => void;
}

/** Files are read synchronously, which is fastest. The server gets a turn this often. */
const SLICE_MS = 10;

/**
 * Finds the lines and messages that hold every word, in any letter case; double quotes make a phrase. Names come
 * first, then notes, files and chats. There is no index, and one block of one file is in memory at a time.
 */
export async function* search(croft: Croft, text: string, options: SearchOptions): AsyncGenerator<Hit> {
  const { key, signal, onUnreadable = (path, cause) => croft.log(`search left out ${path}: ${cause}`) } = options;
  const query = parseQuery(text);
  const projects = key === undefined ? croft.tree.all() : [croft.tree.require(key)];
  const scan: Scan = {
    croft,
    query,
    word: plainWordIn(text),
    onUnreadable: (path, error) => onUnreadable(path, messageOf(error)),
  };
  let left = options.limit;
  if (query.length === 0 || left < 1) return;

  let sliceStart = performance.now();
  const mayGoOn = async (): Promise<boolean> => {
    if (performance.now() - sliceStart > SLICE_MS) {
      await giveWay();
      sliceStart = performance.now();
    }
    return left > 0 && signal?.aborted !== true;
  };
  for (const source of [searchNames, searchNotes, searchFiles, searchChats]) {
    for (const project of projects) {
      if (!(await mayGoOn())) return;
      for await (const hit of source(scan, project)) {
        if (hit) {
          yield hit;
          left--;
        }
        if (!(await mayGoOn())) return;
      }
    }
  }
}

/** What to say where nothing was found. */
export function describeNoHits(croft: Croft, key?: string): string {
  const projects = key === undefined ? croft.tree.all() : [croft.tree.require(key)];
  return projects.some((project) => project.workingDir !== project.contentDir)
    ? 'Nothing matches. Checkouts are left out: use "git grep" in them.'
    : 'Nothing matches.';
}
