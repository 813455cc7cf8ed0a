import dayjs from 'dayjs';
import { hasEnded, inReviewOrder, whyOf } from '../../../../schema/task-status.ts';
import { formatUsd } from '../../../../schema/usage.ts';
import { oneLine } from '../../../../schema/words.ts';
import type { Task } from '../../../features/tasks/index.ts';
import { type Cell, printTable } from '../output.ts';

/** In the order in which they are listed. */
const COLOURS = {
  failed: 'red',
  review: 'yellow',
  approved: 'green',
  running: 'green',
  queued: 'reset',
  todo: 'dim',
  done: 'dim',
  reverted: 'dim',
  dropped: 'dim',
} as const;

export const VERDICT_COLOURS = { ready: 'green', look: 'yellow', unfinished: 'red' } as const;

function ageOf(updated: string | null): string {
  if (updated === null) return '';
  const minutes = Math.max(0, dayjs().diff(updated, 'minute'));
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 60 / 24)}d`;
}

export function printTasks(tasks: Task[], here: string): void {
  const isSpread = tasks.some(({ machine }) => machine !== null && machine !== here);
  const isStacked = tasks.some(({ after, status }) => after.length > 0 && !hasEnded(status));
  const rank = ({ status }: Task): number => Object.keys(COLOURS).indexOf(status);
  const rows = inReviewOrder(tasks)
    .sort((a, b) => rank(a) - rank(b))
    .map((task): Cell[] => {
      const { address, machine, status, verdict, size, updated, usd, title, after } = task;
      return [
        address,
        ...(isSpread ? [machine ?? ''] : []),
        ...(isStacked ? [hasEnded(status) ? '' : oneLine(after.join(', '), 40)] : []),
        [status, COLOURS[status]],
        verdict ? [verdict, VERDICT_COLOURS[verdict]] : task.split ? 'plan' : '',
        size?.files ? `+${size.added} −${size.removed}${size.uncounted ? ' ?' : ''}` : '',
        ageOf(updated),
        formatUsd(usd),
        oneLine(title, 50),
        whyOf(task) ?? '',
      ];
    });
  printTable(
    [
      'TASK',
      ...(isSpread ? ['MACHINE'] : []),
      ...(isStacked ? ['AFTER'] : []),
      'STATUS',
      'VERDICT',
      'SIZE',
      'AGE',
      'COST',
      'TITLE',
      'WHY',
    ],
    rows,
  );
}
