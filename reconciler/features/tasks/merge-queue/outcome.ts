/** What the merge queue has made of a task: it is done, has a pull request, or goes back to its agent. */
import { namesOf } from '../../../../schema/words.ts';
import type { Croft } from '../../../croft.ts';
import { describeFailure } from '../../checks/index.ts';
import type { FinalLanding, Work } from '../../landing/index.ts';
import { hasMachines } from '../../machines/index.ts';
import { hasIssue } from '../github/issues.ts';
import { askToRetract } from '../github/retract.ts';
import { noteProposed } from '../github/terms.ts';
import type { RecordedTask } from '../observed.ts';
import type { Landed } from '../phase.ts';
import { PROMPTS } from '../prompts.ts';
import { withdraw } from '../steps/approve.ts';
import { lastLinesOf } from '../steps/step.ts';
import { failTask } from '../steps/turn.ts';
import { givenMessage } from '../terms.ts';
import { updateTask, turnDown } from '../write.ts';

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
  // Where Croft has made the commit itself, no pull request was merged.
  const retraction = landed.commit === undefined ? {} : askToRetract(task, 'closed');
  return updateTask(croft, task, {
    event: {
      type: 'landed',
      landed,
      needsPush: needsPush(croft, task, landed, isPushed),
      hasIssue: hasIssue(task),
      hasPull: retraction.pull !== undefined,
    },
    ...retraction,
    turnedDown: undefined,
    say: [line],
  });
}

type Refusal = Extract<FinalLanding, { outcome: 'conflict' | 'failed' }>;

const targetOf = (landing: Refusal, { pull }: Work): string => pull?.parent?.branch ?? landing.base.name;

/** As a clause. */
export function describeRefusal(task: RecordedTask, landing: Refusal, work: Work): string {
  const name = targetOf(landing, work);
  if (landing.outcome === 'conflict') return `it conflicts with ${name} in ${namesOf(landing.files)}`;
  return `${landing.onto === task.record.start ? '' : `together with ${name}, `}${describeFailure(landing.result)}`;
}

function returnToAgent(croft: Croft, task: RecordedTask, landing: Refusal, work: Work): Promise<void> {
  const name = targetOf(landing, work);
  const output = landing.outcome === 'failed' ? landing.result.output : '';
  const cause = describeRefusal(task, landing, work);
  const isApproved = task.record.phase.kind !== 'review';
  const lead = `${isApproved ? 'Your work was approved, but could not land' : 'Your work is not ready'}: ${cause}`;
  const prompt =
    landing.outcome === 'conflict'
      ? PROMPTS.conflict(lead, name, landing.files, landing.messages)
      : PROMPTS.failsWithBase(lead, name, output);
  return updateTask(croft, task, {
    event: { type: 'sent-back', prompt, rebase: { onto: landing.onto, name } },
    ...(isApproved && { turnedDown: `Not landed: ${cause}. It went back to its agent.` }),
    say: [`Not ${isApproved ? 'landed' : 'pushed'}: ${cause}. It goes back to its agent.`, lastLinesOf(output)],
  });
}

export function conclude(croft: Croft, task: RecordedTask, landing: FinalLanding, work: Work): Promise<void> {
  const { name } = landing.base;
  const { phase } = task.record;
  if (landing.outcome === 'proposed') return noteProposed(croft, task, work, landing);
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
  return returnToAgent(croft, task, landing, work);
}
