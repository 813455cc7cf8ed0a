import type { Related, Task } from '../../reconciler/features/tasks/index.ts';
import { inReviewOrder, isReady, needsYou, type TaskStatus } from '../../schema/task-status.ts';
import { VERDICT_TONES } from './findings.ts';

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
  reverted: 'stopped',
};

export const isUnderWay = ({ status, reason }: Related): boolean =>
  status === 'running' || status === 'approved' || (status === 'reverted' && reason !== null);

/** What its badge says. Until its revert has landed, it is not reverted. */
export function badgeOf(task: Related): { word: string; tone: string } {
  const { status, verdict, split } = task;
  if (status === 'review' && verdict) return { word: verdict, tone: VERDICT_TONES[verdict] };
  if (status === 'reverted' && isUnderWay(task)) return { word: 'reverting', tone: 'working' };
  return { word: status === 'review' && split ? 'plan' : status, tone: TASK_TONES[status] };
}

const SECTIONS: [title: string, belongs: (task: Task) => boolean][] = [
  ['Ready', isReady],
  ['Needs you', needsYou],
  ['Running', isUnderWay],
  ['Waiting', ({ status }) => status === 'queued'],
  ['Done', ({ status }) => status === 'done'],
  ['Reverted', ({ status }) => status === 'reverted'],
  ['To do', ({ status }) => status !== 'dropped'],
  ['Dropped', () => true],
];

/** Those that are over come newest first, and the others in the order in which they start. */
export function groupTasks(tasks: Task[]): { title: string; tasks: Task[] }[] {
  const groups = SECTIONS.map(([title]) => ({ title, tasks: [] as Task[] }));
  for (const task of inReviewOrder(tasks)) groups[SECTIONS.findIndex(([, belongs]) => belongs(task))]?.tasks.push(task);
  for (const group of groups.filter(({ title }) => ['Done', 'Reverted', 'Dropped'].includes(title)))
    group.tasks.sort((a, b) => (b.updated ?? '').localeCompare(a.updated ?? ''));
  return groups.filter((group) => group.tasks.length > 0);
}

/** A task's text, less a first line that is shown as its title. */
export const bodyOf = (title: string, text: string): string =>
  text.startsWith('#') ? text.replace(/^.*/, '').trim() : text === title ? '' : text;
