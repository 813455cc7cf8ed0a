/** When GitHub is asked again, and what is shown while it cannot be. */
import { taskPath } from '../../../../schema/addresses.ts';
import { hintOf, messageOf } from '../../../../schema/error.ts';
import { slugOf } from '../../../../schema/names.ts';
import { problemIn } from '../../../../schema/problem.ts';
import type { Project } from '../../../../schema/project.ts';
import { GitHubError } from '../../../adapters/github/api.ts';
import { fileIn } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Plan, Step } from '../../../loop/controller.ts';
import { notify } from '../../runs/index.ts';
import type { PullWatch } from '../record.ts';

export type Asked = Pick<PullWatch, 'at' | 'failure'>;

export function planPoll(
  key: string,
  what: string,
  last: Asked | undefined,
  now: number,
  everyMs: number,
  run: Step['run'],
): Plan {
  const { at = -Infinity, failure } = last ?? {};
  const hint = failure?.hint ?? 'Croft goes on asking.';
  const problems = failure
    ? [problemIn(fileIn(key), 'warning', 'github', `its ${what} cannot be read: ${failure.message}`, hint)]
    : [];
  // A time that is yet to come is of a clock that was set back.
  const due = at > now ? now : Math.max(at + everyMs, failure?.until ?? 0);
  if (now < due) return { steps: [], problems, recheckAt: due };
  const description = `Ask GitHub about the ${what} of ${slugOf(key)}`;
  return { steps: [{ kind: 'poll', subject: `_${what}`, description, lane: 'tasks', quiet: true, run }], problems };
}

/** Tells a person once of what only they can mend. */
export function noteFailure(croft: Croft, { key }: Project, last: Asked | undefined, error: unknown): Asked {
  croft.stopping.throwIfAborted();
  const failure = {
    message: messageOf(error),
    hint: hintOf(error),
    until: error instanceof GitHubError ? error.until : undefined,
  };
  if (failure.hint !== undefined && failure.message !== last?.failure?.message)
    notify(croft, {
      event: 'waiting',
      key,
      agent: slugOf(key),
      page: taskPath(slugOf(key), ''),
      text: `${failure.message}. ${failure.hint}`,
    });
  return { at: croft.now(), failure };
}
