import type { Task } from '../../reconciler/features/tasks/index.ts';
import { inReviewOrder, isReady, needsYou, type TaskStatus } from '../../schema/task-status.ts';

/** The stylesheet's name for each status. */
export const TASK_TONES: Record<TaskStatus, string> = {
  todo: 'stopped',
  queued: 'stopped',
  running: 'working',
  review: 'waiting',
  failed: 'failed',
  approved: 'working',
  done: 'ok',
  dropped: 'stopped',
};

const SECTIONS: [title: string, belongs: (task: Task) => boolean][] = [
  ['Ready', isReady],
  ['Needs you', needsYou],
  ['Running', ({ status }) => status === 'running' || status === 'approved'],
  ['Waiting', ({ status }) => status === 'queued'],
  ['Done', ({ status }) => status === 'done'],
  ['To do', ({ status }) => status !== 'dropped'],
  ['Dropped', () => true],
];

/** Those that are over come newest first, and the others in the order in which they start. */
export function groupTasks(tasks: Task[]): { title: string; tasks: Task[] }[] {
  const groups = SECTIONS.map(([title]) => ({ title, tasks: [] as Task[] }));
  for (const task of inReviewOrder(tasks)) groups[SECTIONS.findIndex(([, belongs]) => belongs(task))]?.tasks.push(task);
  for (const group of groups.filter(({ title }) => title === 'Done' || title === 'Dropped'))
    group.tasks.sort((a, b) => (b.updated ?? '').localeCompare(a.updated ?? ''));
  return groups.filter((group) => group.tasks.length > 0);
}
