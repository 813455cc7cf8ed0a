/** Erases on this machine what any machine has forgotten. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Project } from '../../../schema/project.ts';
import { chatIdOf } from '../../adapters/engine/chat-files.ts';
import { gitPath } from '../../adapters/git/paths.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { defineStore } from '../../adapters/state/store.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import {
  type Controllers,
  type Pass,
  type Plan,
  projectController,
  rootController,
  type Step,
} from '../../loop/controller.ts';
import { readForgotten, snapshotChats } from '../backup/index.ts';
import { type ChatIndex, familyOf, updateChatIndex } from '../chats/index.ts';
import type { Keeper } from '../moves/index.ts';
import { listTrash } from '../trash/index.ts';

/** A project, in the tree or in the trash. */
type Folder = Pick<Project, 'dir'>;

/** The families that this machine's state has been cleared of. */
const cleared = defineStore({
  path: 'erased.json',
  version: 1,
  schema: z.object({ families: z.array(z.string()) }),
  onDamage: 'rebuild',
});

function hasNews({ stateDir }: Croft, forgotten: ReadonlySet<string>): boolean {
  const known = forgotten.size === 0 ? [] : (cleared.at(stateDir).read()?.families ?? []);
  return [...forgotten].some((family) => !known.includes(family));
}

/** The transcripts, and the folders beside them. They can come back, as from a stash or an import. */
function forgottenIn(project: Folder, forgotten: ReadonlySet<string>): string[] {
  if (forgotten.size === 0) return [];
  return listNames(chatsDir(project)).filter((name) => forgotten.has(familyOf(chatIdOf(name) ?? name)));
}

/** Says whether there was anything to erase. */
async function eraseFiles(project: Folder, forgotten: ReadonlySet<string>): Promise<boolean> {
  const names = forgottenIn(project, forgotten);
  if (names.length === 0) return false;
  for (const name of names) rmSync(join(chatsDir(project), name), { recursive: true, force: true });
  const stays = (chat: string): boolean => !forgotten.has(familyOf(chat));
  const dropEntries = (index: ChatIndex): void => {
    index.chats = Object.fromEntries(Object.entries(index.chats).filter(([chat]) => stays(chat)));
    index.current = Object.fromEntries(Object.entries(index.current).filter(([, chat]) => stays(chat)));
  };
  // A damaged index is reported elsewhere, and holds no word of a chat.
  await updateChatIndex(project.dir, dropEntries).catch(() => undefined);
  return true;
}

export async function eraseForgotten(croft: Croft, keepers: Keeper[]): Promise<void> {
  const forgotten = await readForgotten(croft);
  if (forgotten.size === 0) return;
  const isGone = (chat: string): boolean => forgotten.has(familyOf(chat));
  await withLock(join(croft.stateDir, 'locks', 'erase'), async () => {
    // Processes first, because Claude Code writes to its transcript as it exits.
    for (const keeper of keepers) await keeper.erase?.(croft, isGone);
    for (const project of croft.tree.all()) if (await eraseFiles(project, forgotten)) croft.nudge(project.key);
    for (const trashed of listTrash(croft)) await eraseFiles(trashed, forgotten);
    await snapshotChats(croft, []);
    await cleared.at(croft.stateDir).write({ families: [...forgotten] });
  });
}

export function forgetControllers(keepers: Keeper[]): Controllers {
  const step: Step = {
    kind: 'erase',
    description: 'Erase the chats that have been forgotten',
    run: (croft) => eraseForgotten(croft, keepers),
  };
  const plan = (isDue: boolean): Plan => ({ steps: isDue ? [step] : [] });
  // A git that fails is shown once, by the backup.
  const forgottenNow = (croft: Croft, { isLast }: Pass): Promise<ReadonlySet<string>> =>
    readForgotten(croft, { inBurst: !isLast }).catch(() => new Set());
  return {
    project: [
      projectController({
        name: 'forget',
        observe: async (croft, project, pass) => forgottenIn(project, await forgottenNow(croft, pass)).length > 0,
        plan: (_project, isDue) => plan(isDue),
      }),
    ],
    root: [
      rootController({
        name: 'forget',
        observe: async (croft, pass) => hasNews(croft, await forgottenNow(croft, pass)),
        plan,
        watch: ({ root }) => [gitPath(root)],
      }),
    ],
  };
}
