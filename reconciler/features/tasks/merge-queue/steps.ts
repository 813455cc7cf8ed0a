/** The two steps that are for many tasks at once. */
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { namesOf, plural } from '../../../../schema/words.ts';
import type { Step } from '../../../loop/controller.ts';
import type { Engine } from '../../engines/index.ts';
import { readTaskStates } from '../list.ts';
import { isRecorded } from '../observe.ts';
import type { TaskState } from '../state.ts';
import { runSlow, untilCalledOff } from '../steps/slow.ts';
import { chooseBatch, isRevert } from './choose.ts';
import { landBatch } from './land.ts';
import type { Lineup } from './lineup.ts';
import { rehearse } from './rehearse.ts';

export function batchStep(engine: Engine, { key }: Project, batch: TaskState[]): Step {
  const names = batch.map(({ task }) => task.name);
  const verb = batch.some(({ task }) => isRevert(task)) ? 'Revert' : 'Land';
  return {
    kind: 'land',
    // No task can have this name.
    subject: '_batch',
    also: names,
    description: `${verb} the ${names.length === 1 ? 'task' : 'tasks'} ${slugOf(key)}/${namesOf(names)}`,
    lane: 'tasks',
    quiet: batch.every(({ task }) => task.record?.wait),
    async run(croft) {
      const project = croft.tree.read(key);
      const fresh = chooseBatch(project ? await readTaskStates(croft, engine, project) : []).map(({ task }) => task);
      if (String(fresh.map(({ name }) => name)) !== String(names)) return;
      const tasks = fresh.filter(isRecorded);
      await runSlow(croft, tasks, (signal) => landBatch({ croft, engine, signal }, tasks));
    },
  };
}

/** It ends as soon as it is no longer wanted. What it has checked by then stays known. */
export function rehearsalStep(engine: Engine, { key }: Project, lineup: Lineup, isWanted: () => boolean): Step {
  return {
    kind: 'rehearse',
    subject: '_rehearsal',
    description: `Rehearse the landing of ${plural(lineup.entrants.length, 'task')} of ${slugOf(key)}`,
    lane: 'rehearsal',
    async run(croft) {
      if (isWanted())
        await untilCalledOff(
          croft,
          async () => !isWanted(),
          (signal) => rehearse({ croft, engine, signal }, lineup),
        );
    },
  };
}
