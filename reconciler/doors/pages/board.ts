/** What the pages that list every project show. */
import { slugOf } from '../../../schema/names.ts';
import { byName } from '../../../schema/order.ts';
import type { Problem } from '../../../schema/problem.ts';
import { type Project, shownStatus } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import { lastActiveDay } from '../../features/notes/index.ts';
import { withAllProblems } from '../../features/projects/index.ts';

export interface BoardRow extends Pick<Project, 'key' | 'name' | 'status' | 'summary' | 'group' | 'domain'> {
  state: ReturnType<typeof shownStatus>;
  agents: number;
  lastActive: string;
  problems: Problem[];
}

export interface Board {
  rows: BoardRow[];
  maxRunning: number;
}

/** What it gives stays the same object until a project changes, and then only that project is read again. */
export function watchBoard(croft: Croft): () => Board {
  const rows = new Map<string, { project: Project; row: BoardRow }>();
  let cached: { board: Board; revision: number } | undefined;
  croft.events.on('project', (key) => {
    rows.delete(key);
    cached = undefined;
  });
  const rowOf = (project: Project): BoardRow => {
    const known = rows.get(project.key);
    const row = known?.project === project ? known.row : readRow(croft, project);
    rows.set(project.key, { project, row });
    return row;
  };
  return () => {
    const { tree } = croft;
    if (cached?.revision === tree.revision && cached.board.maxRunning === tree.settings.maxRunning) return cached.board;
    const board = {
      rows: tree
        .all()
        .map(rowOf)
        .sort((a, b) => byName(a.key, b.key)),
      maxRunning: tree.settings.maxRunning,
    };
    cached = { board, revision: tree.revision };
    return board;
  };
}

function readRow(croft: Croft, project: Project): BoardRow {
  const { key, name, status, summary, group, domain, problems } = withAllProblems(croft, project);
  const agents = Object.keys(project.agents).length;
  return {
    key,
    name,
    status,
    state: shownStatus(project),
    summary,
    group,
    domain,
    agents,
    lastActive: lastActiveDay(project),
    problems,
  };
}

/** An entry of the top bar's selector. */
export interface Choice {
  name: string;
  status: BoardRow['state'];
  handle: string;
}

export function listChoices(croft: Croft): Choice[] {
  return croft.tree
    .all()
    .map((project) => ({ handle: slugOf(project.key), name: project.name, status: shownStatus(project) }));
}
