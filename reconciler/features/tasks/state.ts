import type { Problem } from '../../../schema/problem.ts';
import type { TaskStatus } from '../../../schema/task-status.ts';
import type { Next } from './next.ts';
import type { ObservedTask } from './observed.ts';

/** A task as it was observed, with its next step or the reason why it waits. */
export interface TaskState extends Next {
  task: ObservedTask;
  status: TaskStatus;
  problems: Problem[];
  /** It is approved, and these tasks have to land first. */
  heldBy?: string[];
  /** One of those was given up. */
  isBlocked?: boolean;
  /** It is in review, and approving all that is ready would not land these parents. */
  behind?: string[];
}
