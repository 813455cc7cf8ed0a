import type { Project } from '../../../schema/project.ts';
import { withAllProblems } from '../../features/projects/index.ts';
import type { Services } from '../services.ts';
import type { AnyPage } from './context.ts';
import { type Loader, TOP_LOADERS, WORKSPACE_LOADERS } from './loaders.ts';
import type { PageRoute, WorkspaceRoute } from './routes.ts';

export async function loadPage(services: Services, route: PageRoute): Promise<AnyPage> {
  const { croft } = services;
  if (!('key' in route))
    return {
      route,
      data: await TOP_LOADERS[route.view](services, (route.view === 'request' ? route.id : route.query) ?? ''),
    } as AnyPage;
  const project = withAllProblems(croft, croft.tree.get(route.key) ?? croft.tree.require(route.key));
  const load = WORKSPACE_LOADERS[route.view] as Loader<WorkspaceRoute, Project>;
  return { route, project, data: await load(services, project, route) } as AnyPage;
}
