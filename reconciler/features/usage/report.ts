import * as z from 'zod';
import { dayOf } from '../../../schema/dates.ts';
import { day, oneOf } from '../../../schema/fields.ts';
import { parseInput } from '../../../schema/issues.ts';
import { keyOf, slugOf, taskOfAgent } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { addUsage, countTokens, NO_USAGE, sumUsage, type Usage } from '../../../schema/usage.ts';
import { readAccounts } from '../../adapters/state/accounts.ts';
import { cachedReads } from '../../adapters/state/cache.ts';
import type { Croft } from '../../croft.ts';
import { familyOf, readChatIndex } from '../chats/index.ts';
import { type Counting, countProject } from './ledger.ts';
import type { Row } from './tally.ts';

const usageQuery = z.object({
  project: z.string().optional(),
  since: day.optional(),
  by: oneOf(['project', 'day', 'model', 'task']).default('project'),
});

export type Grouping = z.output<typeof usageQuery>['by'];

/** `task` is empty for what no task used. */
export type UsageRow = Row & { project: string; task: string };

export interface UsageWindow {
  /** Null for the login that `claudeHome` gives. */
  account: string | null;
  /** Such as `five_hour` or `seven_day`. */
  kind: string;
  percent: number;
  resetsAt: string | null;
}

export interface UsageReport {
  /** Each has the one of `project`, `day`, `model` and `task` that it is grouped by. A task is `<slug>/<name>`. */
  rows: (Usage & Partial<Pick<UsageRow, Grouping>>)[];
  total: Usage;
  windows: UsageWindow[];
}

/** As of each account's latest turn on this machine. A window that has been reset since is left out. */
export function readWindows(croft: Croft): UsageWindow[] {
  return [undefined, ...readAccounts(croft.stateDir).keys()].flatMap((account) =>
    croft.accounts
      .readWindows(account)
      .filter(({ resetsAt }) => resetsAt === undefined || Date.parse(resetsAt) > croft.now())
      .map(({ kind, percentUsed, resetsAt = null }) => ({
        account: account ?? null,
        kind,
        percent: percentUsed,
        resetsAt,
      })),
  );
}

function tasksOfChats(project: Project): Map<string, string> {
  const tasks = new Map<string, string>();
  try {
    for (const [chat, { agent = '' }] of Object.entries(readChatIndex(project.dir).chats))
      if (taskOfAgent(agent)) tasks.set(familyOf(chat), `${slugOf(project.key)}/${taskOfAgent(agent)}`);
  } catch {
    // A damaged index is reported with the project's chats, and must not hide what they used.
  }
  return tasks;
}

export async function listUsage(
  croft: Croft,
  projects: Project[],
  since = '',
  counting: Counting = {},
): Promise<UsageRow[]> {
  const changedSince = since === '' ? 0 : new Date(`${since}T00:00`).getTime();
  const all: UsageRow[] = [];
  for (const project of projects) {
    const slug = slugOf(project.key);
    const counted = await countProject(croft, project, { ...counting, changedSince });
    const tasks = counted.size > 1 ? tasksOfChats(project) : undefined;
    for (const [family, rows] of counted)
      all.push(
        ...rows
          .filter((row) => row.day >= since)
          .map((row) => ({ ...row, project: slug, task: tasks?.get(family) ?? '' })),
      );
  }
  return all;
}

export function groupUsage(rows: UsageRow[], by: Grouping): Map<string, Usage> {
  const groups = new Map<string, Usage>();
  for (const row of rows) groups.set(row[by], addUsage(groups.get(row[by]) ?? NO_USAGE, row));
  const byWeight = ([, a]: [string, Usage], [, b]: [string, Usage]): number =>
    (b.usd ?? 0) - (a.usd ?? 0) || countTokens(b) - countTokens(a);
  return new Map([...groups].sort(by === 'day' ? ([a], [b]) => a.localeCompare(b) : byWeight));
}

export async function readUsage(croft: Croft, query: unknown): Promise<UsageReport> {
  const { project, since, by } = parseInput(usageQuery, query);
  const projects = project === undefined ? croft.tree.all() : [croft.tree.require(keyOf(project))];
  const rows = (await listUsage(croft, projects, since)).filter(({ task }) => by !== 'task' || task !== '');
  return {
    rows: [...groupUsage(rows, by)].map(([name, usage]) => ({ [by]: name, ...usage })),
    total: sumUsage(rows),
    windows: readWindows(croft),
  };
}

const cached = cachedReads<number>();

/** It looks into every project, so a large root's answer may be some seconds old. */
export function spentToday(croft: Croft): Promise<number> {
  const projects = croft.tree.all();
  const today = dayOf(croft.now());
  const count = async (): Promise<number> =>
    sumUsage(await listUsage(croft, projects, today, { isReadOnly: true })).usd ?? 0;
  return cached(croft.root, () => String(performance.now()), count, projects.length * 5);
}
