/** Landing and dropping the work of an agent of the roster. A command does it itself, and waits. */
import { CroftError } from '../../../schema/error.ts';
import { slugOf } from '../../../schema/names.ts';
import { namesOf } from '../../../schema/words.ts';
import { branchTip, treeOf } from '../../adapters/git/branches.ts';
import { type Change, findMarkers, findStart } from '../../adapters/git/change.ts';
import { readMessages } from '../../adapters/git/log.ts';
import { readStatus } from '../../adapters/git/status.ts';
import { returnToBranch } from '../../adapters/git/work.ts';
import { poll } from '../../adapters/state/process.ts';
import type { Croft } from '../../croft.ts';
import { type NamedAgent, readSession, suspend } from '../agents/index.ts';
import { forgetFailures } from '../checks/index.ts';
import { addChangelogLine } from '../notes/index.ts';
import { projectHold, refuseIf } from '../runs/index.ts';
import {
  baseOf,
  checkpoint,
  findUncommittable,
  isIsolated,
  type Isolated,
  openWorktree,
  readWork,
  releaseBranch,
  type Released,
  removeWorktreeIfSaved,
  rosterAssignment,
  switchTo,
  worktreeRepoOf,
} from '../worktrees/index.ts';
import type { Landing, FinalLanding } from './batch.ts';
import { land } from './land.ts';
import { composeMessage, splitMessage } from './message.ts';

const STOP_MS = 60_000;

export function requireIsolated({ project, name }: NamedAgent): Isolated {
  const assignment = rosterAssignment(project, name);
  if (isIsolated(assignment)) return assignment;
  const hint = 'Only a task, or an agent with "isolate" in a repository, has a branch of its own.';
  throw new CroftError(
    'conflict',
    `${slugOf(project.key)}/${name} works in ${assignment.dir}, and has no worktree`,
    hint,
  );
}

const checkpointTitle = ({ role }: Isolated): string => `Work of ${role}`;

async function commitWork(croft: Croft, assignment: Isolated): Promise<{ branch: string; change: Change }> {
  const branch = (await openWorktree(croft, assignment))?.branch;
  if (branch === undefined) throw new CroftError('not_found', `${assignment.role} has no worktree yet, and so no work`);
  const worktree = worktreeRepoOf(croft, assignment);
  const refuse = (cause: string): never => {
    throw new CroftError('conflict', cause, 'Put that right first.');
  };
  const isConflicted = (await readStatus(worktree)).some(({ kind }) => kind === 'conflicted');
  if (isConflicted || !(await returnToBranch(worktree, branch)))
    refuse(`${worktree.root} is not on ${branch}, or has a conflict`);
  const fault = await findUncommittable(worktree);
  if (fault !== undefined) refuse(`In ${worktree.root}, ${fault}`);
  const base = await baseOf(croft, assignment);
  const head = await checkpoint(worktree, await findStart(worktree, base, 'HEAD'), checkpointTitle(assignment));
  return { branch, change: { start: await findStart(worktree, base, head), head } };
}

/** The agent's own message, where it has made one commit. Otherwise its first subject, and a list of them all. */
async function messageOf(croft: Croft, assignment: Isolated, { start, head }: Change): Promise<string> {
  const all = await readMessages(worktreeRepoOf(croft, assignment), `${start}..${head}`);
  const [first = checkpointTitle(assignment), ...later] = all.filter((each) => each !== checkpointTitle(assignment));
  if (later.length === 0) return first;
  const subjects = [first, ...later].map((each) => `- ${splitMessage(each).subject}`);
  return composeMessage(splitMessage(first).subject, subjects.join('\n'));
}

/** Afterwards its worktree goes on from the new base. */
export async function landAgentWork(croft: Croft, agent: NamedAgent, given?: string): Promise<FinalLanding> {
  const { project, name, id } = agent;
  const assignment = requireIsolated(agent);
  refuseIf(projectHold(project), project);
  if (['active', 'waiting'].includes((await readSession(croft, id))?.status ?? ''))
    throw new CroftError('conflict', `${id} is in the middle of a turn`, 'Land its work when that has ended.');
  const { branch, change } = await commitWork(croft, assignment);
  const worktree = worktreeRepoOf(croft, assignment);
  const marked = await findMarkers(worktree, change);
  if (marked.length > 0)
    throw new CroftError('conflict', `Conflict markers are left in ${namesOf(marked)}`, 'Put that right first.');
  const message = given ?? (await messageOf(croft, assignment, change));
  const trailer = `Croft-Agent: ${slugOf(project.key)}/${name}`;
  await forgetFailures(croft);
  const landings = await land(croft, {
    works: [{ name, after: [], assignment, branch, change, message, trailer, hasPassedHooks: false }],
    check: project.tasks.check,
    pool: 'check-agents',
    signal: croft.stopping,
  });
  const landing = landings.get(name) as Landing;
  if (landing.outcome === 'waits') throw landing.error;
  if (landing.outcome !== 'landed') return landing;
  // The agent may have gone on while the check ran.
  const isUnchanged =
    (await branchTip(worktree, branch)) === change.head &&
    (await readWork(worktree, change.start)) === (await treeOf(worktree, change.head));
  if (isUnchanged) await switchTo(worktree, landing.commit ?? landing.base.tip);
  if (landing.commit !== undefined)
    await addChangelogLine(croft, project, `Landed the work of ${name}: ${splitMessage(message).subject}`);
  return landing;
}

/** Stops the agent and removes its worktree. Gives the branch, if that holds work and so stays. */
export async function dropAgentWork(croft: Croft, agent: NamedAgent): Promise<{ branch?: string } & Released> {
  const assignment = requireIsolated(agent);
  await suspend(croft, agent);
  if (!(await poll(async () => (await readSession(croft, agent.id))?.pid === null, STOP_MS)))
    throw new CroftError('unavailable', `${agent.id} has not stopped within a minute`, 'See "croft status".');
  const { branch } = await commitWork(croft, assignment);
  const { kept, trashed } = await removeWorktreeIfSaved(croft, assignment);
  if (kept !== undefined) throw new CroftError('conflict', `The worktree stays: ${kept}`, 'Push or remove that first.');
  return { branch: (await releaseBranch(croft, assignment, branch)) ? undefined : branch, trashed };
}
