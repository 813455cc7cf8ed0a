import { type Finding, type Verdict, VERDICT_OF, VERDICTS } from './evidence.ts';
import { namesOf, oneLine } from './words.ts';

export const TASK_STATUSES = [
  'todo',
  'queued',
  'running',
  'review',
  'failed',
  'approved',
  'done',
  'dropped',
  'reverted',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

/** A note of the person's own may say `review` too, but names no machine. */
export function needsYou(task: { status: TaskStatus; machine: string | null; blocked: boolean }): boolean {
  return task.blocked || ((task.status === 'review' || task.status === 'failed') && task.machine !== null);
}

export const hasEnded = (status: TaskStatus | undefined): boolean =>
  status === 'done' || status === 'dropped' || status === 'reverted';

/** It has no agent, and asks nothing of anyone. */
export const isAtRest = (status: TaskStatus): boolean => status === 'todo' || hasEnded(status);

/** Nothing has been found that asks for more than an approval, of it or of a task that it is after. */
export const isReady = (task: { status: TaskStatus; verdict: Verdict | null; behind: string[] }): boolean =>
  task.status === 'review' && task.verdict === 'ready' && task.behind.length === 0;

const DAY_MS = 86_400_000;

/** Whether it is open, or has ended within the last day. */
export function isRecent({ status, updated }: { status: TaskStatus; updated: string | null }, now: number): boolean {
  return !hasEnded(status) || (updated !== null && now - Date.parse(updated) < DAY_MS);
}

interface Ordered {
  project: string;
  name: string;
  after: string[];
  status: TaskStatus;
  verdict: Verdict | null;
}

/** The order in which a person goes through what waits: the quickest first, but none before a task that it is after. */
export function inReviewOrder<Task extends Ordered>(tasks: Task[]): Task[] {
  const ranks = new Map<string, number>();
  const rankOf = ({ project, name }: Task): number => ranks.get(`${project}/${name}`) ?? VERDICTS.length;
  // A list of tasks has each after those that it is after.
  for (const { project, name, after, verdict } of tasks.filter(({ status }) => status === 'review')) {
    const inherited = after.map((other) => ranks.get(`${project}/${other}`) ?? 0);
    ranks.set(`${project}/${name}`, Math.max(VERDICTS.indexOf(verdict ?? 'look'), ...inherited));
  }
  return tasks.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** The one thing to say of a task in a list: why its last approval came to nothing, what it waits for, or what to look at. */
export function whyOf(task: {
  status: TaskStatus;
  reason: string | null;
  turned_down: string | null;
  findings: Finding[];
  behind: string[];
}): string | undefined {
  const { status, reason, turned_down, findings, behind } = task;
  const [finding] = status === 'review' ? findings.filter(({ code }) => VERDICT_OF[code] !== 'ready') : [];
  const found = finding && oneLine([finding.file, finding.message].filter(Boolean).join(': '), 160);
  return (
    (status === 'running' || status === 'done' ? turned_down : null) ??
    reason ??
    found ??
    (behind.length > 0 ? `it can land only after ${namesOf(behind)}` : undefined)
  );
}
