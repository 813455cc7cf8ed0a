/** What the merge queue has made of a task: it is done, has a pull request, or goes back to its agent. */
import { namesOf } from '../../../../schema/words.ts';
import { readPull } from '../../../adapters/github/pulls.ts';
import type { Croft } from '../../../croft.ts';
import { describeFailure } from '../../checks/index.ts';
import type { Settled } from '../../landing/index.ts';
import { hasMachines } from '../../machines/index.ts';
import { baseOf, isIsolated, requireRepo } from '../../worktrees/index.ts';
import type { RecordedTask } from '../observe.ts';
import type { Landed } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { withdraw } from '../steps/approve.ts';
import { lastLinesOf, type StepContext } from '../steps/step.ts';
import { failTask } from '../steps/turn.ts';
import { assignmentOf, givenMessage } from '../terms.ts';
import { advance, turnDown, waitAndRetry } from '../write.ts';

export function needsPush(croft: Croft, { project }: RecordedTask, { commit }: Landed, isPushed = false): boolean {
  return !isPushed && (hasMachines(croft) || (commit !== undefined && project.tasks.push));
}

/** Such as: on main as 3f2a1c9, and pushed. */
export function describeCommit(croft: Croft, base: string, commit: string, isPushed = false): string {
  const where = isPushed ? ', and pushed' : hasMachines(croft) ? `, in the checkout on ${croft.machine}` : '';
  return `on ${base} as ${commit.slice(0, 7)}${where}`;
}

export function noteLanded(
  croft: Croft,
  task: RecordedTask,
  line: string,
  landed: Landed,
  isPushed = false,
): Promise<void> {
  return advance(croft, task, {
    event: { type: 'landed', landed, needsPush: needsPush(croft, task, landed, isPushed) },
    turnedDown: undefined,
    say: [line],
  });
}

function sendBack(croft: Croft, task: RecordedTask, landing: Extract<Settled, { onto: string }>): Promise<void> {
  const { onto } = landing;
  const { name } = landing.base;
  const output = landing.outcome === 'failed' ? landing.result.output : '';
  const cause =
    landing.outcome === 'conflict'
      ? `it conflicts with ${name} in ${namesOf(landing.files)}`
      : `${onto === task.record.start ? '' : `together with ${name}, `}${describeFailure(landing.result)}`;
  const lead = `Your work was approved, but could not land: ${cause}`;
  const prompt =
    landing.outcome === 'conflict'
      ? PROMPTS.conflict(lead, name, landing.files, landing.messages)
      : PROMPTS.failsWithBase(lead, name, output);
  return advance(croft, task, {
    event: { type: 'sent-back', prompt, rebase: { onto, name } },
    turnedDown: `Not landed: ${cause}. It went back to its agent.`,
    say: [`Not landed: ${cause}. It goes back to its agent.`, lastLinesOf(output)],
  });
}

export function conclude(croft: Croft, task: RecordedTask, landing: Settled): Promise<void> {
  const { name } = landing.base;
  const { phase } = task.record;
  if (landing.outcome === 'proposed') {
    const { url, commit } = landing;
    return advance(croft, task, {
      event: { type: 'proposed', url },
      pr: url,
      pushed: commit,
      say: [`Proposed: ${url}`],
    });
  }
  if (landing.outcome === 'landed') {
    const { commit, isPushed } = landing;
    const line = commit
      ? `Landed ${describeCommit(croft, name, commit, isPushed)}.`
      : `${name} holds its work already.`;
    return noteLanded(croft, task, line, { base: name, commit }, isPushed);
  }
  if (landing.outcome === 'failed') {
    const { result } = landing;
    if (givenMessage(croft, task) !== undefined && result.kind === 'hook' && result.command === 'commit-msg')
      return withdraw(
        croft,
        task,
        turnDown(`Not landed: with your message, ${describeFailure(result)}.`, lastLinesOf(result.output)),
      );
    if (phase.kind === 'landing' && phase.failure !== undefined) {
      const advice = result.kind === 'check' ? '. To land it all the same, give it another "check"' : '';
      const cause = describeFailure({ ...result, failure: `still ${result.failure}` });
      return failTask(croft, task, `it cannot land, since ${cause}${advice}`, result.output);
    }
  }
  return sendBack(croft, task, landing);
}

/** Gives the base's name once the pull request is merged, and "closed" if it never will be. */
export async function awaitPull(croft: Croft, task: RecordedTask, url: string): Promise<Landed | 'closed' | undefined> {
  const assignment = assignmentOf(task);
  const state = await readPull(requireRepo(croft, task.project), url);
  if (state === 'open') return waitAndRetry(croft, task, `its pull request is open: ${url}`).then(() => undefined);
  if (state === 'closed' || !isIsolated(assignment)) return 'closed';
  return { base: (await baseOf(croft, assignment, { fetch: true })).name };
}

export async function followPull({ croft }: StepContext, task: RecordedTask): Promise<void> {
  const { pr: url = '' } = task.record;
  const end = await awaitPull(croft, task, url);
  if (end === 'closed')
    await advance(croft, task, {
      event: { type: 'withdrawn' },
      pr: undefined,
      ...turnDown(`Its pull request was closed without a merge: ${url}`),
    });
  else if (end) await noteLanded(croft, task, 'Its pull request was merged.', end);
}
