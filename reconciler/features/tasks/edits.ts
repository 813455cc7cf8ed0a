/** Where machines are listed, a task's file may be for another one to act on, which learns of a save only through git. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { isAtRest } from '../../../schema/task-status.ts';
import { parseTask } from '../../../schema/task.ts';
import { repoHold } from '../../adapters/git/hold.ts';
import { readBlobs } from '../../adapters/git/objects.ts';
import { type Change, literally, readStatus } from '../../adapters/git/status.ts';
import { readText } from '../../adapters/state/disk.ts';
import { fileIn, TASKS_DIR, tasksDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, projectController, type Step } from '../../loop/controller.ts';
import { wantSync } from '../backup/index.ts';
import { noteWrite } from '../commits/index.ts';
import { hasMachines } from '../machines/index.ts';
import { isTaskFileName, readTaskFile, readTaskFolder } from './files.ts';

/** When a task's file last came, went or changed. */
function lastSave(croft: Croft, project: Project): number {
  const { paths, changedAt } = readTaskFolder(project);
  return Math.max(changedAt, ...[...paths.values()].flat().map((path) => readTaskFile(croft, path)?.changedAt ?? 0));
}

/** A new draft, the tidying of finished tasks and a file that is half written stay the person's to commit. */
async function isWorthSharing(croft: Croft, { path, kind }: Change): Promise<boolean> {
  if (kind === 'modified') return readTaskFile(croft, path)?.readable === true;
  if (kind !== 'deleted' && kind !== 'untracked') return false;
  const file =
    kind === 'deleted'
      ? parseTask(path, (await readBlobs(croft, [`HEAD:${path}`]))[0] ?? '')
      : readTaskFile(croft, path);
  return file?.readable === true && !isAtRest(file.status);
}

async function shareEdits(croft: Croft, { key }: Project): Promise<void> {
  const folder = `${fileIn(key, TASKS_DIR)}/`;
  const projectFile = fileIn(key);
  const changes = await readStatus(croft, [literally(folder), literally(projectFile)]);
  // The others would get the tasks of a project that they do not know, as after a rename by hand.
  if (changes.some(({ path, kind }) => path === projectFile && kind !== 'modified')) return;
  const edits: Change[] = [];
  for (const change of changes.filter(
    ({ path }) => path.startsWith(folder) && isTaskFileName(path.slice(folder.length)),
  ))
    if (await isWorthSharing(croft, change)) edits.push(change);
  const message = `Share the tasks of ${slugOf(key)}`;
  for (const { path } of edits) {
    const after = readText(join(croft.root, path));
    await noteWrite(croft, { file: path, before: '', after, message, batched: true, isWhole: true });
  }
  if (edits.length > 0) await wantSync(croft);
}

export function taskEditControllers(): Controllers {
  const shared = new Map<string, number>();
  const edits = projectController({
    name: 'task edits',
    async observe(croft, project) {
      const dir = hasMachines(croft) ? tasksDir(project) : undefined;
      if (dir === undefined || !(existsSync(dir) || shared.has(project.key))) return undefined;
      const savedAt = lastSave(croft, project);
      if (savedAt === shared.get(project.key)) return undefined;
      return { savedAt, isHeld: (await repoHold(croft.root, croft.env)) !== undefined };
    },
    plan(project, observed) {
      if (!observed || observed.isHeld) return { steps: [], isWaiting: observed?.isHeld };
      const { savedAt } = observed;
      const step: Step = {
        kind: 'share',
        description: `Pass on what has been saved in the tasks of ${slugOf(project.key)}`,
        quiet: true,
        isBookkeeping: true,
        debounceFrom: savedAt,
        async run(croft) {
          await shareEdits(croft, project);
          shared.set(project.key, savedAt);
        },
      };
      return { steps: [step] };
    },
  });
  return { project: [edits], root: [] };
}
