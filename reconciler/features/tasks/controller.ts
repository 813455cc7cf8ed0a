import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, type Plan, projectController } from '../../loop/controller.ts';
import type { Engine } from '../engines/index.ts';
import { readTaskFolder } from './files.ts';
import type { TaskBoard } from './list.ts';
import { type Backlog, glanceAt, observeBacklog } from './observe.ts';
import { standingsOf, type TaskStanding } from './queue.ts';
import { listRecorded } from './record.ts';
import { stepFor } from './steps/run.ts';

export function planTasks(engine: Engine, backlog: Backlog, standings: TaskStanding[]): Plan {
  const times = standings.flatMap(({ until }) => until ?? []);
  // A merge by hand, and the end of a hold, make no event.
  const isWatching = ({ status, task }: TaskStanding): boolean =>
    task.branch !== undefined ||
    task.claimState === 'lost' ||
    task.record?.moving !== undefined ||
    (status === 'queued' && backlog.hold !== undefined);
  return {
    steps: standings.flatMap((standing) => (standing.action ? stepFor(engine, standing, standing.action) : [])),
    problems: [...backlog.problems, ...standings.flatMap(({ problems }) => problems)],
    recheckAt: times.length > 0 ? Math.min(...times) : undefined,
    isWaiting: backlog.repoHold !== undefined || standings.some(isWatching),
  };
}

export function taskControllers(engine: Engine, board: TaskBoard): Controllers {
  const tasks = projectController({
    name: 'tasks',
    async observe(croft, project) {
      const backlog = await observeBacklog(croft, engine, project);
      const standings = backlog ? standingsOf(backlog, croft.now()) : [];
      board.publish(project.key, standings);
      return backlog && { backlog, standings };
    },
    plan: (_project, observed) => (observed ? planTasks(engine, observed.backlog, observed.standings) : { steps: [] }),
  });
  return { project: [tasks], root: [] };
}

/** What is wrong with a project's task files, from the disk alone. */
export function checkTasks(croft: Croft, project: Project): Problem[] {
  const folder = readTaskFolder(project);
  if (folder.problem) return [folder.problem];
  const tasks = [...new Set([...folder.paths.keys(), ...listRecorded(croft, project.key)])].map((name) =>
    glanceAt(croft, project, name, folder),
  );
  return standingsOf({ project, machine: croft.machine, tasks, problems: [] }, croft.now()).flatMap(
    ({ problems }) => problems,
  );
}
