/** A new project of an old name starts empty, here and on every machine that still holds what the old one left. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_SLUG_LENGTH } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { type Controllers, projectController } from '../../../loop/controller.ts';
import { hasContent, scanChats } from '../../chats/index.ts';
import {
  endingsForNewFolders,
  endingsForNewProject,
  endingsForReturn,
  endingsToCatchUp,
  findReturn,
  isOutlived,
  isSuperseded,
  presentName,
} from '../../identity/index.ts';
import { endProject, followRename, type Keeper, moveOutTo } from '../../moves/index.ts';
import { privacyKeeper } from './privacy.ts';
import { readSources } from './sources.ts';
import { dropChats, recordEndings } from './store.ts';

const holdsChats = ({ root }: Croft, key: string): boolean => hasContent(scanChats(chatsDir({ dir: join(root, key) })));

/** Before a project with this project.yaml is made under a name that has no folder. */
export async function clearName(croft: Croft, key: string, text: string): Promise<void> {
  const { endings } = await readSources(croft);
  await recordEndings(croft, await endingsForNewProject(croft, endings, key, text));
  await dropChats(croft, key);
}

/** A folder that comes with chats has been moved or undeleted, and is no new project. */
export async function welcomeProjects(croft: Croft, keys: string[], isFirstLook: boolean): Promise<void> {
  const { endings } = await readSources(croft);
  const empty = keys.filter((key) => !holdsChats(croft, key));
  await recordEndings(croft, await endingsForNewFolders(croft, endings, empty, isFirstLook));
}

/** A folder with no project.yaml is shown as orphaned, and nothing in it expires. */
function placeForDeleted({ root }: Croft, key: string): string {
  const start = `${key.slice(0, MAX_SLUG_LENGTH - 12).replace(/-$/, '')}-deleted`;
  let place = start;
  for (let n = 2; existsSync(join(root, place)); n++) place = `${start}-${n}`;
  return place;
}

/** Sends the earlier project's state, chats and checkouts after it if it was renamed, and sets them aside if not. */
function makeRoom(croft: Croft, keepers: Keeper[], project: Project): Promise<void> {
  const { key } = project;
  return withLock(join(croft.stateDir, 'backup', 'succession'), async () => {
    const { endings } = await readSources(croft);
    if (!(await isSuperseded(croft, project, endings))) return;
    const renamed = presentName(endings, key);
    const aside = placeForDeleted(croft, key);
    if (renamed === undefined) {
      if (holdsChats(croft, key)) await privacyKeeper.move(croft, key, aside);
      await endProject(croft, keepers, key, () => moveOutTo(croft, project, aside));
    } else if (renamed !== key) {
      await followRename(croft, keepers, key, renamed);
      for (const place of [renamed, aside]) await moveOutTo(croft, project, place);
    }
    await recordEndings(croft, endingsToCatchUp((await readSources(croft)).endings, [key]));
  });
}

/** For a backup or a sync. Only there does a return count, since a reset may be undone in a moment. */
export async function settleNames(croft: Croft, keepers: Keeper[]): Promise<void> {
  for (const key of (await readSources(croft)).endings.all.keys()) {
    const project = croft.tree.read(key);
    if (!project) continue;
    await makeRoom(croft, keepers, project);
    const { endings } = await readSources(croft);
    const life = await findReturn(croft, project, endings);
    if (life !== undefined) await recordEndings(croft, endingsForReturn(endings, key, life));
  }
}

export function successionControllers(keepers: Keeper[]): Controllers {
  const controller = projectController({
    name: 'succession',
    async observe(croft, project, { isLast }) {
      // A git that fails is shown once, on the root.
      const sources = await readSources(croft, { inBurst: !isLast }).catch(() => undefined);
      if (!sources || project.orphaned || !isOutlived(sources.endings, project.key)) return 'clear';
      return (await isSuperseded(croft, project, sources.endings)) ? 'due' : 'unmerged';
    },
    plan(project, state) {
      if (state !== 'due') return { steps: [], isWaiting: state === 'unmerged' };
      const description = `Clear ${project.key} of what an earlier project of that name left`;
      return { steps: [{ kind: 'make-room', description, run: (croft) => makeRoom(croft, keepers, project) }] };
    },
  });
  return { project: [controller], root: [] };
}
