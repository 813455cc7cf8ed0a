/** What each page is made from. */
import type { Project } from '../../schema/project.ts';
import type { Croft } from '../croft.ts';
import { listChats, readChat } from '../reads/chats.ts';
import { readFiles } from '../reads/files.ts';
import { readChangelog, readOverview } from '../reads/notes.ts';
import { withAllProblems } from '../reads/projects.ts';
import { explainSettings } from '../reads/settings.ts';
import { fileIn } from '../tree/layout.ts';
import { boardOf } from './board.ts';
import type { AnyPage } from './context.ts';
import type { PageRoute, WorkspaceRoute } from './routes.ts';

type Loader<Route, Subject> = (croft: Croft, subject: Subject, route: Route) => unknown;
type WorkspaceLoaders = { [Route in WorkspaceRoute as Route['view']]: Loader<Route, Project> };
type TopLoaders = Record<Exclude<PageRoute, WorkspaceRoute>['view'], (croft: Croft, query: string) => unknown>;

const WORKSPACE_LOADERS = {
  overview: (_, project) => ({ overview: readOverview(project), changelog: readChangelog(project) }),
  changelog: (_, project) => readChangelog(project),
  settings: (croft, project) => ({ file: fileIn(project.key), sections: explainSettings(croft, project) }),
  files: (_, project, { path }) => readFiles(project, path),
  chats: (croft, { key }) => listChats(croft, key),
  chat: (croft, { key }, { id, before }) => readChat(croft, key, id, { before }),
  changes: () => 0,
  history: () => 0,
  triggers: () => 0,
} satisfies WorkspaceLoaders;

const TOP_LOADERS = {
  home: boardOf,
  manage: boardOf,
  status: () => 0,
  search: () => 0,
} satisfies TopLoaders;

type Loaders = typeof WORKSPACE_LOADERS & typeof TOP_LOADERS;
export type PageData = { [View in keyof Loaders]: Awaited<ReturnType<Loaders[View]>> } & {
  error: { message: string; hint?: string };
};

export async function loadPage(croft: Croft, route: PageRoute): Promise<AnyPage> {
  if (!('key' in route))
    return { route, data: await (TOP_LOADERS as TopLoaders)[route.view](croft, route.query ?? '') } as AnyPage;
  const project = withAllProblems(croft, croft.tree.get(route.key) ?? croft.tree.require(route.key));
  const load = WORKSPACE_LOADERS[route.view] as Loader<WorkspaceRoute, Project>;
  return { route, project, data: await load(croft, project, route) } as AnyPage;
}
