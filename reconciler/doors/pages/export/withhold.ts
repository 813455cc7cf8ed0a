/** Some pages quote files without linking to them. They may quote only what the export could hold as a file. */
import { join } from 'node:path';
import { keyOf } from '../../../../schema/names.ts';
import type { ShownNote } from '../../../features/notes/index.ts';
import type { Task } from '../../../features/tasks/index.ts';
import { type AnyPage, isView } from '../context.ts';
import type { Scope } from './scope.ts';

export function withhold(page: AnyPage, scope: Scope): AnyPage {
  if (isView(page, 'home')) {
    return { ...page, data: { ...page.data, rows: page.data.rows.filter(({ key }) => scope.projects.has(key)) } };
  }
  const mayShow = ({ project, file }: Task): boolean => file !== null && scope.mayQuote(keyOf(project), file);
  if (isView(page, 'backlog')) return { ...page, data: page.data.filter(mayShow) };
  if (!page.project) return page;
  if (isView(page, 'chat')) return { ...page, data: { said: page.data.said } };
  if (isView(page, 'tasks')) return { ...page, data: page.data.filter(mayShow) };
  // Its diff, and what its check printed, are of the checkout.
  if (isView(page, 'task'))
    return {
      ...page,
      data: {
        ...page.data,
        changes: null,
        check: null,
        message: null,
        left_out: [],
        commits: [],
        session_id: null,
        rounds: [],
        since: null,
        next: null,
      },
    };
  const { key, dir } = page.project;
  const note = (shown: ShownNote): ShownNote =>
    scope.mayQuote(key, shown.file) ? shown : { file: shown.file, text: '', truncated: false };

  if (isView(page, 'changelog')) return { ...page, data: note(page.data) };
  if (isView(page, 'overview')) {
    return {
      ...page,
      data: { ...page.data, overview: note(page.data.overview), changelog: note(page.data.changelog) },
    };
  }
  if (!isView(page, 'changes')) return page;
  // The totals stay, so that the page still counts what it does not list.
  const data = page.data.map((set) => ({
    ...set,
    files: set.files.filter(({ path }) => set.scope === 'metadata' && scope.exportable.has(join(dir, path))),
  }));
  return { ...page, data };
}
