/** Keeps the machine's other users out of a workspace. Task files quote agents, so that takes the whole folder. */
import { chmodSync, statSync } from 'node:fs';
import { CroftError } from '../../../schema/error.ts';
import { gitDirOf, stateDirOf } from '../tree/root.ts';

const OTHERS = 0o077;

const modeOf = (dir: string): number => statSync(dir, { throwIfNoEntry: false })?.mode ?? 0;

/** The git folder may lie outside the root, and holds the snapshots. */
export function listOpenFolders(root: string): string[] {
  return [root, gitDirOf(root), stateDirOf(root)].filter((dir) => (modeOf(dir) & OTHERS) !== 0);
}

/** Never fails, since a command must still work on a disk that has no permissions. */
export function closeFolders(root: string): void {
  for (const dir of listOpenFolders(root)) {
    try {
      chmodSync(dir, modeOf(dir) & ~OTHERS);
    } catch {
      // `requireClosed` names it.
    }
  }
}

export function requireClosed(root: string): void {
  closeFolders(root);
  if (!listOpenFolders(root).includes(root)) return;
  const hint = 'It must be yours, and on a disk that has Unix permissions.';
  throw new CroftError('unavailable', `other users of this machine can read ${root}, and its chats`, hint);
}
