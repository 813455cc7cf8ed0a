import type { TaskStatus } from '../../../schema/task-status.ts';
import { isOutdated, isSuccessor } from './intent.ts';
import type { ObservedTask } from './observed.ts';
import { statusOf } from './record.ts';

/** The status to show: the file's, unless Croft has a newer one that it has not written yet. */
export function statusOfTask(
  { file, record, intent, claimState }: ObservedTask,
  workspaceHold: string | undefined,
): TaskStatus {
  if (claimState === 'lost' && file) return file.status;
  if (intent === 'reverted' && record && record.phase.kind !== 'done') return statusOf(record);
  if (intent && intent !== 'removed') return intent;
  if (intent && workspaceHold === undefined) return 'dropped';
  if (!record) return file?.status ?? 'todo';
  const isPersons = file?.readable && (isSuccessor(file, record) || (!record.unwritten && !isOutdated(file, record)));
  return isPersons ? file.status : statusOf(record);
}
