import { type Finding, type Verdict, VERDICT_OF, VERDICTS } from './evidence.ts';
import { oneLine } from './words.ts';

export const TASK_STATUSES = ['todo', 'queued', 'running', 'review', 'failed', 'approved', 'done', 'dropped'] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** A note of the person's own may say `review` too, but names no machine. */
export function needsYou(task: { status: TaskStatus; machine: string | null; blocked: boolean }): boolean {
  return task.blocked || ((task.status === 'review' || task.status === 'failed') && task.machine !== null);
}

/** Nothing is being done for it, or asked of anyone. */
export const isAtRest = (status: TaskStatus): boolean => status === 'todo' || status === 'done' || status === 'dropped';

/** Nothing has been found that asks for more than an approval. */
export const isReady = (task: { status: TaskStatus; verdict: Verdict | null }): boolean =>
  task.status === 'review' && task.verdict === 'ready';

const DAY_MS = 86_400_000;

/** Whether it is open, or has ended within the last day. */
export function isRecent({ status, updated }: { status: TaskStatus; updated: string | null }, now: number): boolean {
  return (status !== 'done' && status !== 'dropped') || (updated !== null && now - Date.parse(updated) < DAY_MS);
}

/** The order in which a person goes through what waits: the quickest first. */
export function inReviewOrder<Task extends { status: TaskStatus; verdict: Verdict | null }>(tasks: Task[]): Task[] {
  const rank = ({ status, verdict }: Task): number =>
    status === 'review' ? VERDICTS.indexOf(verdict ?? 'look') : VERDICTS.length;
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}

/** The one thing to say of a task in a list: why its last approval came to nothing, what it waits for, or what to look at. */
export function whyOf(task: {
  status: TaskStatus;
  reason: string | null;
  turned_down: string | null;
  findings: Finding[];
}): string | undefined {
  const { status, reason, turned_down, findings } = task;
  const [finding] = status === 'review' ? findings.filter(({ code }) => VERDICT_OF[code] !== 'ready') : [];
  const found = finding && oneLine([finding.file, finding.message].filter(Boolean).join(': '), 160);
  return (status === 'running' ? turned_down : null) ?? reason ?? found;
}
