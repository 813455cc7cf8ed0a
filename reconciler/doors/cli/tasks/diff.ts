import { CroftError } from '../../../../schema/error.ts';
import { namesOf } from '../../../../schema/words.ts';
import { showRange } from '../../../adapters/git/diff.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { requireIsolated } from '../../../features/landing/index.ts';
import {
  describeTask,
  messageOfTask,
  rangeSince,
  requireTask,
  submissionOf,
  taskRange,
} from '../../../features/tasks/index.ts';
import { openWorktree, worktreeRange } from '../../../features/worktrees/index.ts';
import { openWithState, type RootOptions } from '../command.ts';
import { plainLine, remark } from '../output.ts';

import { subjectOf } from './subject.ts';

export async function diffCommand(
  address: string,
  options: RootOptions & { stat?: boolean; since?: boolean },
): Promise<void> {
  const croft = await openWithState(options);
  const subject = await subjectOf(croft, address);
  const taskState =
    'key' in subject ? await requireTask(croft, tmuxEngine(croft), subject.key, subject.name) : undefined;
  const assignment = 'agent' in subject ? requireIsolated(subject.agent) : undefined;
  const found = taskState
    ? await taskRange(croft, taskState, { isLive: true })
    : assignment && (await openWorktree(croft, assignment)) && (await worktreeRange(croft, assignment));
  if (!found) throw new CroftError('not_found', `${address} has no branch on this machine`);
  const shown = options.since ? taskState && (await rangeSince(taskState.task, found)) : found;
  if (!shown)
    throw new CroftError(
      'conflict',
      `${address} has no earlier round of review`,
      'Leave out --since to see all of it.',
    );
  const hasChanges = await showRange(shown.repo, shown.range, options.stat ? ['--stat'] : []);
  const { leftOut = [] } = taskState?.task.record ? submissionOf(taskState.task.record.phase) : {};
  if (leftOut.length > 0) remark(plainLine(`Ignored by git, and so left out: ${namesOf(leftOut)}.`));
  if (!hasChanges) return remark(`${address} has no changes${options.since ? ' since your last review' : ''}.`);
  const message = taskState && !options.stat ? messageOfTask(taskState.task) : undefined;
  if (!taskState || message === undefined) return;
  const lines = message.split('\n').map((line) => `    ${plainLine(line)}`.trimEnd());
  remark(
    `\nIts head is ${describeTask(taskState).head?.slice(0, 7)}. It would land with this message:\n\n${lines.join('\n')}`,
  );
}
