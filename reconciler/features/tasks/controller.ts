import { type Problem, problemIn } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, joinPlans, type Plan, projectController } from '../../loop/controller.ts';
import type { Engine } from '../engines/index.ts';
import { projectHold } from '../runs/index.ts';
import { readTaskFolder } from './files.ts';
import { issuesController } from './github/issues.ts';
import { planWatch } from './github/watch.ts';
import type { TaskBoard } from './list.ts';
import { chooseBatch, gathersUntil } from './merge-queue/choose.ts';
import { type Lineup, lineupOf } from './merge-queue/lineup.ts';
import { batchStep, rehearsalStep } from './merge-queue/steps.ts';
import { Workload } from './merge-queue/workload.ts';
import { readTaskFromDisk, observeBacklog } from './observe.ts';
import type { Backlog } from './observed.ts';
import { taskStatesOf } from './queue.ts';
import { listRecorded } from './record.ts';
import type { TaskState } from './state.ts';
import { stepFor } from './steps/run.ts';
import { engineOf } from './terms.ts';

interface Survey {
  backlog: Backlog;
  taskStates: TaskState[];
  lineup?: Lineup;
}

export async function observeTaskStates(croft: Croft, engine: Engine, project: Project): Promise<Survey | undefined> {
  const backlog = await observeBacklog(croft, engine, project);
  if (!backlog) return undefined;
  const taskStates = taskStatesOf(backlog, croft.now());
  return { backlog, taskStates, lineup: lineupOf(taskStates) };
}

/** When a rehearsal may begin, and whether it is still wanted once it has. */
export interface RehearsalWindow {
  from?: number;
  isWanted: (lineup: Lineup) => boolean;
}

function planRehearsal(
  engine: Engine,
  backlog: Backlog,
  lineup: Lineup | undefined,
  leisure: RehearsalWindow,
  now: number,
): Plan {
  const { project, rehearsal, workspaceHold, isPaused } = backlog;
  if (!lineup) return { steps: [] };
  if (lineup.fingerprint === rehearsal?.terms) {
    const hint = 'No task is to blame, and none can land until that is mended.';
    const { baseFailure } = rehearsal;
    return {
      steps: [],
      problems:
        baseFailure === undefined ? [] : [problemIn(fileIn(project.key), 'warning', 'base_fails', baseFailure, hint)],
    };
  }
  if (leisure.from === undefined || workspaceHold !== undefined || isPaused || projectHold(project))
    return { steps: [] };
  if (now < leisure.from) return { steps: [], recheckAt: leisure.from };
  return { steps: [rehearsalStep(engine, project, lineup, () => leisure.isWanted(lineup))] };
}

export function planTasks(
  engine: Engine,
  { backlog, taskStates, lineup }: Survey,
  leisure: RehearsalWindow,
  now: number,
): Plan {
  const own = taskStates.flatMap((each) =>
    each.action && each.action !== 'land' ? stepFor(engine, each, each.action) : [],
  );
  const batch = chooseBatch(taskStates);
  const gathered = batch.length > 0 ? gathersUntil(taskStates, now) : undefined;
  const landing = batch.length > 0 && gathered === undefined ? [batchStep(engine, backlog.project, batch)] : [];
  const rehearsal = planRehearsal(engine, backlog, lineup, leisure, now);
  const times = [...taskStates.map(({ until }) => until), gathered, rehearsal.recheckAt].flatMap((time) => time ?? []);
  // A merge by hand, and the end of a hold, make no event.
  const needsPolling = ({ status, task }: TaskState): boolean =>
    task.branchState !== undefined ||
    task.claimState === 'lost' ||
    task.record?.moving !== undefined ||
    (status === 'queued' && backlog.holds?.get(engineOf(task))?.hold !== undefined);
  return {
    steps: [...own, ...landing, ...rehearsal.steps],
    problems: [...backlog.problems, ...taskStates.flatMap(({ problems }) => problems), ...(rehearsal.problems ?? [])],
    recheckAt: times.length > 0 ? Math.min(...times) : undefined,
    isWaiting: backlog.workspaceHold !== undefined || taskStates.some(needsPolling),
  };
}

export function taskControllers(engine: Engine, board: TaskBoard): Controllers {
  const workload = new Workload();
  const tasks = projectController({
    name: 'tasks',
    async observe(croft, project) {
      const survey = await observeTaskStates(croft, engine, project);
      const { taskStates = [], lineup } = survey ?? {};
      board.publish(project.key, taskStates);
      workload.note(croft, project.key, taskStates, lineup?.fingerprint);
      return survey && { survey, idleSince: workload.idleSince };
    },
    plan({ key }, observed, now, { rehearseMs, githubMs }) {
      if (!observed) return { steps: [] };
      const from = observed.idleSince === undefined ? undefined : observed.idleSince + rehearseMs;
      const own = planTasks(
        engine,
        observed.survey,
        { from, isWanted: ({ fingerprint }) => workload.wants(key, fingerprint) },
        now,
      );
      return joinPlans(own, planWatch(observed.survey.backlog, now, githubMs));
    },
  });
  return { project: [tasks, issuesController], root: [] };
}

/** What is wrong with a project's task files, from the disk alone. */
export function findTaskProblems(croft: Croft, project: Project): Problem[] {
  const folder = readTaskFolder(project);
  if (folder.problem) return [folder.problem];
  const tasks = [...new Set([...folder.paths.keys(), ...listRecorded(croft, project.key)])].map((name) =>
    readTaskFromDisk(croft, project, name, folder),
  );
  return taskStatesOf({ project, machine: croft.machine, tasks, problems: [] }, croft.now()).flatMap(
    ({ problems }) => problems,
  );
}
