/** Refills a missing .chats/ from the snapshots, and takes in what other machines have added. */
import { join } from 'node:path';
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { FAILURE_KEPT_MS } from '../../../adapters/state/cache.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import type { Croft } from '../../../croft.ts';
import { type Plan, projectController } from '../../../loop/controller.ts';
import { isOutlived, isSuperseded } from '../../identity/index.ts';
import { movingFrom } from '../../moves/index.ts';
import { sourcesToTake } from './receipt.ts';
import { refillChats } from './refill.ts';
import { readSources, type Source, type Sources } from './sources.ts';

/** Bounds the room that unpacked chats take, and how long an agent waits for those of other projects. */
const BATCH_PROJECTS = 250;

function dueSources(project: Project, { byKey }: Sources): Source[] {
  return project.orphaned ? [] : sourcesToTake(project, byKey.get(project.key));
}

export async function chatsToRestore(croft: Croft, project: Project, { inBurst = false } = {}): Promise<Source[]> {
  return project.orphaned ? [] : dueSources(project, await readSources(croft, { inBurst }));
}

/** After a clone every project is due, so others come along. Each of those meets its failure in its own turn. */
export async function restoreChats(croft: Croft, project: Project): Promise<void> {
  await withLock(join(croft.stateDir, 'backup', 'restore'), async () => {
    const sources = await readSources(croft);
    if (dueSources(project, sources).length === 0) return;
    const batch = [project];
    for (const other of croft.tree.all()) {
      if (batch.length === BATCH_PROJECTS) break;
      if (other.key !== project.key && mayComeAlong(other, sources)) batch.push(other);
    }
    const failures = await refillChats(croft, batch, sources);
    if (failures.has(project.key)) throw failures.get(project.key);
  });
}

function mayComeAlong(project: Project, sources: Sources): boolean {
  try {
    // The folder of an earlier project may be emptied just now, for the next one of its name.
    return !isOutlived(sources.endings, project.key) && dueSources(project, sources).length > 0;
  } catch {
    // Its folder cannot be read, which its own pass reports.
    return false;
  }
}

/** Undefined sources: git failed. That is shown once, on the root, and not on every project. */
function planRestore(project: Project, sources: Source[] | undefined, now: number): Plan {
  if (sources === undefined) return { steps: [], recheckAt: now + FAILURE_KEPT_MS };
  if (sources.length === 0) return { steps: [] };
  const description = `Restore the chats of ${slugOf(project.key)} from the backup`;
  return { steps: [{ kind: 'restore', description, run: (croft) => restoreChats(croft, project) }] };
}

export const restoreController = projectController({
  name: 'restore',
  observe: async (croft, project, { isLast }) => {
    const sources = await readSources(croft, { inBurst: !isLast }).catch(() => undefined);
    return sources && dueSources(project, sources);
  },
  plan: planRestore,
});

/**
 * What an agent must wait for, or it would begin a blank chat in place of its own. The project is nudged when the wait
 * ends. A git that fails is shown elsewhere, and is no reason to keep an agent from starting.
 */
export async function awaitedChats(croft: Croft, project: Project): Promise<string | undefined> {
  const orphan = await movingFrom(croft, project).catch(() => undefined);
  if (orphan) return `its chats have yet to move from ${orphan.key}/`;
  if (
    await readSources(croft)
      .then(({ endings }) => isSuperseded(croft, project, endings))
      .catch(() => false)
  )
    return 'the chats of an earlier project of its name are being moved out';
  const sources = await chatsToRestore(croft, project).catch(() => []);
  return sources.length === 0 ? undefined : 'its chats are being restored';
}
