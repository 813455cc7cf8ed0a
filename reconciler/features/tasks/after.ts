/** The tasks that a task is after: which they are, and what is wrong with waiting for them. */
import { CroftError } from '../../../schema/error.ts';
import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { Suggest } from '../../../schema/spelling.ts';
import type { TaskStatus } from '../../../schema/task-status.ts';
import type { TaskFile } from '../../../schema/task.ts';
import { clip } from '../../../schema/words.ts';
import type { Croft } from '../../croft.ts';
import { findTaskFile, type FoundFile, readTaskFile, resolveAfter, type TaskFolder } from './files.ts';

export interface Dependency {
  name: string;
  /** In `tasks/`, or in a subfolder to which a person has moved it. */
  file?: FoundFile;
}

/** The work that a task is after cannot be had just now. The task waits for it, and does not fail. */
export class ParentError extends CroftError {
  constructor(message: string, hint?: string) {
    super('conflict', message, hint);
  }
}

export function dependenciesOf(croft: Croft, project: Project, folder: TaskFolder, { after }: TaskFile): Dependency[] {
  return after.map((given) => {
    const name = resolveAfter(folder, given);
    const [path] = folder.paths.get(name) ?? [];
    return { name, file: path === undefined ? findTaskFile(croft, project, name) : readTaskFile(croft, path) };
  });
}

/** `waiting` has what each task that has not ended is after. Gives the circle of each task that is in one. */
export function findCircles(waiting: Map<string, string[]>): Map<string, string[]> {
  const needs = new Map(
    [...waiting].map(([name, after]) => [name, new Set(after.filter((each) => waiting.has(each)))]),
  );
  const neededBy = new Map([...waiting.keys()].map((name) => [name, [] as string[]]));
  for (const [name, others] of needs) for (const other of others) neededBy.get(other)?.push(name);
  const free = [...needs].flatMap(([name, others]) => (others.size === 0 ? [name] : []));
  for (const name of free)
    for (const other of neededBy.get(name) ?? [])
      if (needs.get(other)?.delete(name) && needs.get(other)?.size === 0) free.push(other);

  // Every task that still needs another leads into a circle.
  const circles = new Map<string, string[]>();
  const visited = new Set(free);
  for (const first of needs.keys()) {
    const path: string[] = [];
    let at: string | undefined = first;
    for (; at !== undefined && !visited.has(at); [at] = needs.get(at) ?? []) {
      visited.add(at);
      path.push(at);
    }
    const circle = at !== undefined && path.includes(at) ? path.slice(path.indexOf(at)) : [];
    for (const name of circle) circles.set(name, circle);
  }
  return circles;
}

export interface Known {
  statusOf: (dependency: Dependency) => TaskStatus | undefined;
  circles: Map<string, string[]>;
  suggest: Suggest;
}

const SHOWN_OF_CIRCLE = 150;

/** Pure. */
export function checkAfter(name: string, file: TaskFile, after: Dependency[], known: Known): Problem[] {
  const problem = (message: string, hint: string): Problem[] => [
    { code: 'invalid_task', severity: 'warning', ...file.locate('after'), message, hint },
  ];
  const circle = known.circles.get(name);
  if (circle) {
    const from = circle.indexOf(name);
    const round = Array.from(
      { length: Math.min(circle.length + 1, SHOWN_OF_CIRCLE) },
      (_, step) => circle[(from + step) % circle.length],
    );
    return problem(`after goes round in a circle: ${clip(round.join(' → '), 300)}`, 'Take one of them out of "after".');
  }
  return after.flatMap((other) => {
    const status = known.statusOf(other);
    if (status === undefined)
      return problem(
        `after names "${other.name}", which is no task`,
        known.suggest(other.name) ?? 'Name a file of this folder.',
      );
    return status === 'dropped' || status === 'reverted'
      ? problem(`after names ${other.name}, which was ${status}`, 'Queue that again, or take it out of "after".')
      : [];
  });
}
