/**
 * Chats that a project already has when Croft first sees it are not swept by themselves: adopting a folder with years
 * of them must not start a run of model calls.
 */

import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { listTranscripts } from '../../adapters/claude/index.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Pass, rootController, type Step } from '../../loop/controller.ts';
import { chatsToRestore } from '../backup/index.ts';
import { markMet, readFolders } from '../moves/index.ts';
import { setAsideChats } from './unswept.ts';

export async function isMet(croft: Croft, { key }: Project): Promise<boolean> {
  return (await readFolders(croft)).get(key)?.met === true;
}

/** One whose chats cannot be listed is given a step of its own, which shows why. */
function mayHaveChats(project: Project): boolean {
  try {
    return listTranscripts(chatsDir(project)).length > 0;
  } catch {
    return true;
  }
}

async function observe(croft: Croft, { isLast }: Pass): Promise<{ bare: string[]; withChats: Project[] }> {
  const known = await readFolders(croft);
  const observed: Awaited<ReturnType<typeof observe>> = { bare: [], withChats: [] };
  for (const project of croft.tree.all().filter(({ key }) => known.has(key) && !known.get(key)?.met)) {
    // What a backup brings counts as having been there.
    if ((await chatsToRestore(croft, project, { inBurst: !isLast }).catch(() => [])).length > 0) continue;
    if (mayHaveChats(project)) observed.withChats.push(project);
    else observed.bare.push(project.key);
  }
  return observed;
}

function setAside({ key, dir }: Project): Step {
  return {
    kind: 'set-aside',
    subject: key,
    key,
    description: `Leave the earlier chats of ${slugOf(key)} to "croft sweep"`,
    run: (croft) => setAsideChats(dir).then(() => markMet(croft, [key])),
  };
}

function meet(keys: string[]): Step {
  const description = 'Note which projects have been seen';
  return { kind: 'meet', description, quiet: true, isBookkeeping: true, run: (croft) => markMet(croft, keys) };
}

export const newProjectsController = rootController({
  name: 'new projects',
  observe,
  plan: ({ bare, withChats }) => ({ steps: [...(bare.length > 0 ? [meet(bare)] : []), ...withChats.map(setAside)] }),
});
