import type { BoardRow } from '../../reconciler/doors/pages/board.ts';
import { ROOT_KEY } from '../../schema/names.ts';
import { byName } from '../../schema/order.ts';

export interface Group {
  title: string;
  size: number;
  /** Runs of rows that the browser can skip while they are off screen. */
  chunks: BoardRow[][];
}

const CHUNK = 50;

export function inChunks(rows: BoardRow[]): BoardRow[][] {
  return Array.from({ length: Math.ceil(rows.length / CHUNK) }, (_, index) =>
    rows.slice(index * CHUNK, (index + 1) * CHUNK),
  );
}

/** Named groups from A to Z, then projects with no group, the root, and what is archived. Recent activity comes first. */
export function groupProjects(rows: BoardRow[]): Group[] {
  const hasGroups = rows.some((row) => row.group !== undefined);
  const placeOf = ({ key, status, group }: BoardRow): [rank: number, title: string] => {
    if (key === ROOT_KEY) return [2, 'Root'];
    if (status === 'archived') return [3, 'Archived'];
    return group === undefined ? [1, hasGroups ? 'Ungrouped' : 'Projects'] : [0, group];
  };
  const groups = new Map<string, { title: string; members: BoardRow[] }>();
  for (const row of rows.toSorted(
    (a, b) => Number(a.lastActive < b.lastActive) - Number(a.lastActive > b.lastActive) || byName(a.name, b.name),
  )) {
    const [rank, title] = placeOf(row);
    const id = `${rank} ${title.toLowerCase()}`;
    const group = groups.get(id) ?? { title, members: [] };
    group.members.push(row);
    groups.set(id, group);
  }
  return [...groups]
    .sort(([a], [b]) => byName(a, b))
    .map(([, { title, members }]) => ({ title, size: members.length, chunks: inChunks(members) }));
}
