import { join, relative } from 'node:path';
import { parseAgentId, ROOT_KEY } from '../../../schema/names.ts';
import { isInside } from '../../adapters/state/disk.ts';
import { listPanes } from '../../adapters/tmux/panes.ts';
import type { Croft } from '../../croft.ts';

/** Whether an engine is running in the project's folder, as an agent or not. */
export async function isInUse(croft: Croft, key: string): Promise<boolean> {
  const isIn = (cwd: string): boolean =>
    isInside(join(croft.root, key), cwd) &&
    (key !== ROOT_KEY || croft.tree.keyOfPath(relative(croft.root, cwd)) === key);
  if ((await croft.chats.findOpenDirs()).some(isIn)) return true;
  return (await listPanes(croft.tmux)).some(({ dead, label }) => !dead && parseAgentId(label.id)?.key === key);
}
