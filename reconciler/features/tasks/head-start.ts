/**
 * A saved task waits until its file has been still. Its worktree, which takes a fetch and a checkout, is made in that
 * time, and removed again if the file ends up asking for something else. No command of the person's runs that early.
 */
import { slugOf, TASK_BRANCHES } from '../../../schema/names.ts';
import { DEFAULT_TIMINGS } from '../../../schema/timings.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import type { Croft } from '../../croft.ts';
import type { Step } from '../../loop/controller.ts';
import {
  discardWorktree,
  isIsolated,
  type Isolated,
  makeWorktree,
  prepareWorktree,
  readWorktree,
  releaseBranch,
  releaseWorktree,
  reserveWorktree,
  taskAssignment,
} from '../worktrees/index.ts';
import { readVersions } from './claim.ts';
import type { Backlog, ObservedTask } from './observe.ts';
import type { TaskStanding } from './queue.ts';
import { type HeadStart, headStartFile } from './record.ts';

/** An older one was cut off from its start, as by a stop of Croft, and its base may be out of date. */
const isRecent = ({ at }: HeadStart, now: number): boolean => Math.abs(now - at) < 10 * 60_000;

/** All that its worktree depends on. Undefined unless it is a new task that is about to start here, from the base. */
function termsOf({ action, task }: TaskStanding, { hasNoRepo, isShared }: Backlog): string | undefined {
  const { project, file, record } = task;
  const isNext = action === 'start' || (action === 'claim' && !isShared);
  if (!isNext || hasNoRepo || record || !file || file.chat !== undefined || file.after.length > 0) return undefined;
  return fingerprint([file.base, project.worktree, project.workingDir]);
}

function assignmentOf({ project, name }: ObservedTask, base: string | undefined): Isolated | undefined {
  const assignment = taskAssignment(project, name, { branch: TASK_BRANCHES + name, base });
  return isIsolated(assignment) ? assignment : undefined;
}

async function begin(croft: Croft, task: ObservedTask, terms: string): Promise<void> {
  const [{ project, name }, base] = [task, task.file?.base];
  const assignment = assignmentOf(task, base);
  await headStartFile(croft, project.key, name).write({ terms, base, at: croft.now() });
  if (!assignment) return;
  try {
    await reserveWorktree(croft, assignment, { isFresh: true });
    if (project.worktree.setup === undefined) await prepareWorktree(croft, assignment, async () => {});
    else await makeWorktree(croft, assignment);
    // The start looks there for an earlier outcome, and this has git's answer at hand by then.
    if (task.file) await readVersions(croft, task.file.path);
  } catch {
    // The start tries again, and says in the task's file what is wrong.
  }
}

async function takeBack(croft: Croft, task: ObservedTask): Promise<void> {
  const assignment = assignmentOf(task, task.headStart?.base);
  const branch = assignment && readWorktree(croft, task.project.key, assignment.worktree.name)?.branch;
  try {
    if (branch === undefined || !assignment) return;
    // In a recent one, whatever is uncommitted is from a hook or a filter of git's.
    if (task.headStart && isRecent(task.headStart, croft.now())) await discardWorktree(croft, assignment);
    else if ((await releaseWorktree(croft, assignment)) !== undefined) return;
    await releaseBranch(croft, assignment, branch);
  } finally {
    headStartFile(croft, task.project.key, task.name).remove();
  }
}

/** Goes before any other step of the task. A last pass does not wait for the file, so it has no time to use. */
export function planHeadStart(
  standing: TaskStanding,
  backlog: Backlog,
  now: number,
  isLast: boolean,
): Step | undefined {
  const [{ task }, terms] = [standing, termsOf(standing, backlog)];
  const step = (kind: string, says: string, run: Step['run']): Step => ({
    kind,
    subject: task.name,
    description: `${says} the worktree of the task ${slugOf(task.project.key)}/${task.name}, which has not started`,
    lane: 'tasks',
    quiet: true,
    run,
  });
  if (task.headStart)
    return task.headStart.terms === terms && isRecent(task.headStart, now)
      ? undefined
      : step('take-back', 'Remove', (croft) => takeBack(croft, task));
  const isSettling = !isLast && Math.abs(now - task.savedAt) < DEFAULT_TIMINGS.settleMs / 2;
  return terms !== undefined && isSettling && !task.hasWorktree
    ? step('head-start', 'Make', (croft) => begin(croft, task, terms))
    : undefined;
}
