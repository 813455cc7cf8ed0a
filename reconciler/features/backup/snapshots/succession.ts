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
  endProject,
  essenceOf,
  findReplaced,
  followRename,
  type Former,
  type Keeper,
  lastHolder,
  moveOutTo,
  readEssence,
} from '../../moves/index.ts';
import { type Ending, followLife, lifeOf } from './lives.ts';
import { privacyKeeper } from './privacy.ts';
import { isOutlived, readSources } from './sources.ts';
import { dropChats, recordEndings } from './store.ts';
import { findReturn, isStillHere, isSuperseded } from './tenure.ts';

const holdsChats = ({ root }: Croft, key: string): boolean => hasContent(scanChats(chatsDir({ dir: join(root, key) })));

/** A former project, and what `readEssence` gives for the one that takes its name. */
type Succession = [former: Former, essence: string];

/** For names whose folders hold nothing of an earlier project. `handovers` may be news to every machine. */
async function beginLives(
  croft: Croft,
  keys: string[],
  handovers: ReadonlyMap<string, Succession> = new Map(),
): Promise<void> {
  const { all, own } = (await readSources(croft)).endings;
  const wanted = keys.map((key): [string, Ending[]] => {
    const [known = [], handover] = [all.get(key), handovers.get(key)];
    if (!handover) return [key, known];
    const [{ renamedTo, ...former }, essence] = handover;
    if (known.some(({ mark, next }) => mark === former.mark && next?.key !== key)) return [key, known];
    const next = renamedTo === undefined ? undefined : { key: renamedTo, life: lifeOf(own, renamedTo) };
    return [key, [...known, { ...former, hasTwin: essence === former.essence, next }]];
  });
  await recordEndings(croft, new Map(wanted.filter(([key, endings]) => endings.length > lifeOf(own, key))));
}

/** Before a project with this project.yaml is made under a name that has no folder. */
export async function clearName(croft: Croft, key: string, text: string): Promise<void> {
  const former = await lastHolder(croft, key);
  await beginLives(croft, [key], new Map(former ? [[key, [former, essenceOf(key, text)]]] : []));
  await dropChats(croft, key);
}

/** A folder that comes with chats has been moved or undeleted, and is no new project. */
export async function welcomeProjects(croft: Croft, keys: string[], isFirstLook: boolean): Promise<void> {
  const { all, own } = (await readSources(croft)).endings;
  const empty: string[] = [];
  for (const key of keys.filter((each) => !holdsChats(croft, each))) {
    const ending = all.get(key)?.[lifeOf(own, key)];
    if (!ending || !(await isStillHere(croft, key, ending))) empty.push(key);
  }
  const formers = await findReplaced(croft, isFirstLook ? [] : empty);
  await beginLives(
    croft,
    empty,
    new Map([...formers].map(([key, former]) => [key, [former, readEssence(croft, key)]])),
  );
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
    const sources = await readSources(croft);
    if (!(await isSuperseded(croft, project, sources))) return;
    const { all, own } = sources.endings;
    const renamed = followLife(all, { key, life: lifeOf(own, key) })?.key;
    const aside = placeForDeleted(croft, key);
    if (renamed === undefined) {
      if (holdsChats(croft, key)) await privacyKeeper.move(croft, key, aside);
      await endProject(croft, keepers, key, () => moveOutTo(croft, project, aside));
    } else if (renamed !== key) {
      await followRename(croft, keepers, key, renamed);
      for (const place of [renamed, aside]) await moveOutTo(croft, project, place);
    }
    await beginLives(croft, [key]);
  });
}

/** For a backup or a sync. Only there does a return count, since a reset may be undone in a moment. */
export async function settleNames(croft: Croft, keepers: Keeper[]): Promise<void> {
  for (const key of (await readSources(croft)).endings.all.keys()) {
    const project = croft.tree.read(key);
    if (!project) continue;
    await makeRoom(croft, keepers, project);
    const sources = await readSources(croft);
    const life = await findReturn(croft, project, sources);
    if (life === undefined) continue;
    const endings = sources.endings.own.get(key) ?? [];
    const next = { key, life: endings.length };
    await recordEndings(
      croft,
      new Map([[key, endings.map((each, index) => (index === life ? { ...each, next } : each))]]),
    );
  }
}

export function successionControllers(keepers: Keeper[]): Controllers {
  const controller = projectController({
    name: 'succession',
    async observe(croft, project, { isLast }) {
      // A git that fails is shown once, on the root.
      const sources = await readSources(croft, { inBurst: !isLast }).catch(() => undefined);
      if (!sources || project.orphaned || !isOutlived(sources, project.key)) return 'clear';
      return (await isSuperseded(croft, project, sources)) ? 'due' : 'unmerged';
    },
    plan(project, state) {
      if (state !== 'due') return { steps: [], isWaiting: state === 'unmerged' };
      const description = `Clear ${project.key} of what an earlier project of that name left`;
      return { steps: [{ kind: 'make-room', description, run: (croft) => makeRoom(croft, keepers, project) }] };
    },
  });
  return { project: [controller], root: [] };
}
