/** Hands a batch of approved tasks, or of reverts, to the merge queue. */
import { CroftError } from '../../../../schema/error.ts';
import { findStart } from '../../../adapters/git/change.ts';
import { fingerprint } from '../../../adapters/state/stamp.ts';
import type { Croft } from '../../../croft.ts';
import { checkKey } from '../../checks/index.ts';
import { type Candidate, land, type Work } from '../../landing/index.ts';
import { baseOf, isIsolated, requireRepo } from '../../worktrees/index.ts';
import { asPull } from '../github/terms.ts';
import { readTaskStates } from '../list.ts';
import type { ObservedTask, RecordedTask } from '../observed.ts';
import { submissionOf } from '../phase.ts';
import { joinLanded } from '../sharing.ts';
import { readStack } from '../stacks/start.ts';
import { withdraw } from '../steps/approve.ts';
import { confirmClaim } from '../steps/claim.ts';
import type { StepContext } from '../steps/step.ts';
import { assignmentOf, givenMessage, proposedMessage, trailerOf } from '../terms.ts';
import { updateTask, turnDown, waitAfter } from '../write.ts';
import { blamesTaskOnly, batchKeyOf, isFreeToLand, isRevert, landingCheckOf } from './choose.ts';
import { conclude } from './outcome.ts';
import { requireParentsStand } from './parents.ts';
import { concludeRevert, revertOf } from './revert.ts';

/** All that a landing goes by, which a person may change while its check runs. */
function landingFingerprint(croft: Croft, task: ObservedTask): string {
  const { project, record } = task;
  const { land, push } = project.tasks;
  const head = record && submissionOf(record.phase).head;
  return fingerprint([batchKeyOf(task), checkKey(project, '', undefined), land, push, head, givenMessage(croft, task)]);
}

/** Throws unless all still stands as it did when the landing began. `terms` is by name. */
async function requireUnchanged(
  { croft, engine }: StepContext,
  tasks: RecordedTask[],
  terms: Map<string, string>,
): Promise<void> {
  const claimed = tasks.find(({ record }) => record.claim !== undefined);
  if (claimed) await confirmClaim(croft, claimed);
  const project = tasks[0] && croft.tree.read(tasks[0].project.key);
  const free = (project ? await readTaskStates(croft, engine, project) : []).filter(isFreeToLand);
  const isStill = ({ name }: RecordedTask): boolean =>
    free.some(({ task }) => task.name === name && landingFingerprint(croft, task) === terms.get(name));
  if (!tasks.every(isStill)) throw new CroftError('conflict', 'it changed while it was being landed');
}

/** Undefined where it has been sent elsewhere instead. */
export async function workOf(croft: Croft, task: RecordedTask, batch: RecordedTask[]): Promise<Work | undefined> {
  const { project, name, record } = task;
  const { phase, branch, pushed } = record;
  const assignment = assignmentOf(task);
  const { head, message, check } = submissionOf(phase);
  if (isIsolated(assignment) && phase.kind === 'reverting') return revertOf(croft, task, assignment, phase);
  if (!isIsolated(assignment) || branch === undefined || head === undefined)
    return withdraw(croft, task, turnDown('Not landed: it has no commit.')).then(() => undefined);
  const repo = requireRepo(croft, project);
  await requireParentsStand(croft, task, assignment);
  const given = givenMessage(croft, task);
  const work: Work = {
    name,
    after: task.after.flatMap((other) => (batch.some((each) => each.name === other.name) ? other.name : [])),
    assignment,
    branch,
    change: { start: record.start ?? (await findStart(repo, await baseOf(croft, assignment), head)), head },
    message: given ?? message ?? proposedMessage(task),
    trailer: trailerOf(task),
    hasPassedHooks: given === undefined && message !== undefined,
    passed: check?.failure === undefined ? check?.key : undefined,
    candidate: phase.kind === 'landing' ? phase.candidate : undefined,
    pushed,
  };
  return project.tasks.land === 'pr' ? asPull(croft, task, work) : work;
}

/** The base, with what the parents of these tasks have landed on other machines. */
async function groundOf(croft: Croft, tasks: RecordedTask[], { assignment }: Work): Promise<string> {
  const { project } = assignment;
  const parents = tasks.flatMap((task) => (task.after.length > 0 ? readStack(croft, task).landed : []));
  return joinLanded(croft, project, requireRepo(croft, project), await baseOf(croft, assignment), parents);
}

export async function landBatch(context: StepContext, tasks: RecordedTask[]): Promise<void> {
  const { croft, signal } = context;
  const terms = new Map(tasks.map((task) => [task.name, landingFingerprint(croft, task)]));
  const works: Work[] = [];
  for (const task of tasks) {
    const work = await workOf(croft, task, tasks).catch((error: unknown) => waitAfter(croft, [task], error));
    if (work) works.push(work);
  }
  const [first, ...rest] = works;
  const [lead] = tasks;
  if (!first || !lead) return;

  async function onReady(candidates: Map<string, Candidate>): Promise<void> {
    const landing = tasks.filter(({ name }) => candidates.has(name));
    for (const task of landing) {
      const candidate = candidates.get(task.name) as Candidate;
      await updateTask(croft, task, { event: { type: 'candidate-made', candidate }, wait: task.record.wait });
    }
    await requireUnchanged(context, landing, terms);
  }
  const landings = await land(croft, {
    works: [first, ...rest],
    check: landingCheckOf(lead),
    blamesTaskOnly: blamesTaskOnly(lead),
    pool: 'check',
    // With a push, the remote's base has what the parents have landed.
    onto: lead.project.tasks.push ? undefined : () => groundOf(croft, tasks, first),
    onReady,
    signal,
  });
  for (const task of tasks) {
    const landing = landings.get(task.name);
    const work = works.find(({ name }) => name === task.name);
    if (landing?.outcome === 'waits') await waitAfter(croft, [task], landing.error);
    else if (landing && work)
      await (isRevert(task) ? concludeRevert(croft, task, landing) : conclude(croft, task, landing, work));
  }
}
