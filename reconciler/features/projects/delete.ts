import { renameSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { CroftError, messageOf } from '../../../schema/error.ts';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { findRepos, unsavedWork } from '../../adapters/git/unsaved.ts';
import { isInside } from '../../adapters/state/disk.ts';
import { resolvePath } from '../../adapters/tree/facts.ts';
import { WORK_DIR } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { copyPrivacy, dropChats, wantSync } from '../backup/index.ts';
import { commitRemoval } from '../commits/index.ts';
import { endProject, type Keeper } from '../moves/index.ts';
import { machinesAtWork } from '../peers/index.ts';
import { KEPT_DAYS, makeRoomInTrash, restoreFromTrash, type Trashed } from '../trash/index.ts';

/** Every repository in the folder counts, at any depth, whether or not project.yaml names it. */
async function listUnsaved(croft: Croft, { dir, workingDir }: Project): Promise<string[]> {
  const found: string[] = [];
  try {
    // Checks run in worktrees whose names start with a dot, and those hold nobody's work.
    for (const place of (await findRepos(dir)).filter((each) => !each.startsWith(`${join(dir, WORK_DIR)}/.`))) {
      const work = await unsavedWork(place, croft.env, { workingDir });
      if (work.length > 0) found.push(`${relative(croft.root, place)} has ${work.join(', ')}`);
    }
  } catch (error) {
    found.push(`not all of it could be checked (${messageOf(error)})`);
  }
  return found;
}

/** Ends a project's agents and moves its folder to the trash. A `path` directory is never touched. */
export async function deleteProject(
  croft: Croft,
  keepers: Keeper[],
  key: string,
  { force = false } = {},
): Promise<Trashed> {
  if (key === ROOT_KEY) throw new CroftError('invalid', 'The root cannot be deleted');
  const project = croft.tree.require(key);
  const { dir, path } = project;
  if (path !== undefined && isInside(dir, resolvePath(path, croft.home))) {
    throw new CroftError(
      'conflict',
      `The path ${path} lies inside the folder of "${key}"`,
      'Move that directory out first.',
    );
  }
  const [busy] = force ? [] : machinesAtWork(croft, key);
  if (busy !== undefined)
    throw new CroftError(
      'conflict',
      `"${key}" has agents or open tasks on ${busy}, whose work is not saved here`,
      `End those first, or delete it there with "croft on ${busy} delete ${key} --yes".`,
    );
  const unsaved = force ? [] : await listUnsaved(croft, project);
  if (unsaved.length > 0) {
    throw new CroftError(
      'conflict',
      `"${key}" holds work that is saved nowhere else: ${unsaved.join('; ')}`,
      `Commit and push it, or force the deletion: the trash then keeps it for ${KEPT_DAYS} days.`,
    );
  }

  const trashed = await makeRoomInTrash(croft, key);
  await copyPrivacy(croft.stateDir, dirname(trashed.dir), key);
  await endProject(croft, keepers, key, () => renameSync(dir, trashed.dir));
  await commitRemoval(croft, dir, `Delete ${key}`);
  await dropChats(croft, key).catch((error) => croft.log(`The snapshot keeps ${dir}: ${messageOf(error)}`));
  await wantSync(croft);
  croft.tree.read(key);
  croft.nudge(key);
  return trashed;
}

/** Brings back the folder that was last deleted under this name, or the one with that id in the trash. */
export async function undeleteProject(croft: Croft, key: string, id?: string): Promise<Project> {
  await restoreFromTrash(croft, key, id, (entryDir) => copyPrivacy(entryDir, croft.stateDir, key));
  croft.nudge(key);
  return croft.tree.require(key);
}
