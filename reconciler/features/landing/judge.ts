/** Asks the check and the hooks about a batch. */
import { CroftError } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Croft } from '../../croft.ts';
import { type CheckResult, checkTree, describeFailure, verify } from '../checks/index.ts';
import { mask } from '../secrets/index.ts';
import type { Batch, Outcome, Outcomes, Work } from './batch.ts';
import { withTrailer } from './message.ts';
import type { Judge, Sifted } from './sift.ts';

export function judgeOf(croft: Croft, { works, check, blamesTaskOnly, pool, signal }: Batch, onto: string): Judge {
  const trial = { source: works[0].assignment, pool, onto, signal, passed: works.map(({ passed }) => passed) };
  return {
    blamesTaskOnly,
    check: (tree) => (check === undefined ? undefined : checkTree(croft, { ...trial, check }, tree)),
  };
}

export function baseFails(base: string, result: CheckResult): CroftError {
  const end = oneLine(result.output.slice(-300));
  return new CroftError(
    'conflict',
    `on ${base} alone, ${describeFailure(result)}${end === '' ? '' : `, ending "${end}"`}`,
    `No task is to blame. Mend ${base}, or land a task that does.`,
  );
}

/** The work with the message that it lands under, unless a hook refuses it. */
export async function passHooks(croft: Croft, { pool, signal }: Batch, work: Work): Promise<Work | Outcome> {
  const { assignment: source, change, trailer } = work;
  const message = withTrailer(await mask(croft, source.project, work.message), trailer);
  if (work.hasPassedHooks) return { ...work, message };
  const verified = await verify(croft, { source, pool, change, message, signal });
  if (verified.result?.failure !== undefined) return { outcome: 'failed', onto: change.start, result: verified.result };
  return { ...work, message: withTrailer(verified.message ?? message, trailer), hasPassedHooks: true };
}

export function refusalsOf({ conflicts, culprits }: Sifted<Work>, onto: string): Outcomes {
  const outcomes: Outcomes = new Map();
  for (const { item, files, messages } of conflicts)
    outcomes.set(item.name, { outcome: 'conflict', onto, files, messages });
  for (const { item, result } of culprits) outcomes.set(item.name, { outcome: 'failed', onto, result });
  return outcomes;
}
