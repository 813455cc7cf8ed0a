/** Finds the edits that the watcher has missed, by their files' times. That costs far less than a pass over each project. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listNames } from '../adapters/state/disk.ts';
import { CHANGELOG_FILE, OVERVIEW_FILE, PROJECT_FILE, SETTINGS_FILE, TASKS_DIR } from '../adapters/tree/layout.ts';

function changedAt(path: string): number | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })?.ctimeMs;
  } catch {
    // The project's own pass says why it cannot be read.
    return 0;
  }
}

/** A folder's own time tells of a file that was added, removed or replaced. A folder that has gone has changed. */
export function hasChangedSince(dir: string, since: number): boolean {
  const isNewer = (path: string): boolean => (changedAt(path) ?? 0) >= since;
  if ((changedAt(dir) ?? Infinity) >= since) return true;
  if ([PROJECT_FILE, SETTINGS_FILE, OVERVIEW_FILE, CHANGELOG_FILE].some((name) => isNewer(join(dir, name))))
    return true;
  const tasks = join(dir, TASKS_DIR);
  return (
    changedAt(tasks) !== undefined && (isNewer(tasks) || listNames(tasks).some((name) => isNewer(join(tasks, name))))
  );
}
