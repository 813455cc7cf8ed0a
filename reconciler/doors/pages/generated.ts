/** Which pages are generated ahead of a request, and what each is made from. */
import { hash } from 'node:crypto';
import type { Project } from '../../../schema/project.ts';
import { oncePerObject } from '../../adapters/state/cache.ts';
import type { Croft } from '../../croft.ts';
import { noteVersion } from '../../features/notes/index.ts';
import { problemsOfSettings, withAllProblems } from '../../features/projects/index.ts';
import { listTrash } from '../../features/trash/index.ts';
import type { Services } from '../services.ts';
import { buildId, renderText, SERVED } from './render.ts';
import { type PageRoute, pathOf } from './routes.ts';
import type { GeneratedPage } from './store.ts';

const PROJECT_VIEWS = ['overview', 'changelog', 'settings'] as const;
const SHARED_VIEWS = ['home', 'manage'] as const;

/** No page shows `hasOverview`: the overview goes by the file. */
const digestOf = oncePerObject((value: object) => hash('sha1', JSON.stringify({ ...value, hasOverview: undefined })));

function describe(services: Services, route: PageRoute, inputs: unknown[]): GeneratedPage {
  return {
    file: `${pathOf(route)}index.html`,
    stamp: hash('sha1', JSON.stringify([buildId(), inputs]), 'base64').slice(0, 20),
    render: async () => {
      const { loadPage } = await import('./load.ts');
      return renderText(await loadPage(services, route), SERVED);
    },
  };
}

function projectPage(services: Services, project: Project, view: (typeof PROJECT_VIEWS)[number]): GeneratedPage {
  const { croft } = services;
  const { key } = project;
  const inputs: unknown[] = [digestOf(project), withAllProblems(croft, project).problems];
  if (view === 'settings')
    inputs.push(digestOf(croft.tree.declared(key)), digestOf(croft.tree.settings), problemsOfSettings(croft, project));
  else inputs.push(noteVersion(project, 'changelog'));
  if (view === 'overview') inputs.push(noteVersion(project, 'overview'));
  return describe(services, { view, key }, inputs);
}

function sharedPage(services: Services, view: (typeof SHARED_VIEWS)[number]): GeneratedPage {
  return describe(services, { view }, [digestOf(services.board()), view === 'manage' && listTrash(services.croft)]);
}

/** Undefined for a page that is rendered on demand. */
export function generatedPage(services: Services, route: PageRoute): GeneratedPage | undefined {
  if (route.view === 'home' || route.view === 'manage') return sharedPage(services, route.view);
  if (route.view !== 'overview' && route.view !== 'changelog' && route.view !== 'settings') return undefined;
  const project = services.croft.tree.get(route.key);
  return project && projectPage(services, project, route.view);
}

export function projectPages(services: Services, project: Project): GeneratedPage[] {
  return PROJECT_VIEWS.map((view) => projectPage(services, project, view));
}

/** The pages that list every project. */
export function sharedPages(services: Services): GeneratedPage[] {
  return SHARED_VIEWS.map((view) => sharedPage(services, view));
}

/** When the files that a project's pages show were last saved. */
export function pagesChangedAt({ tree }: Croft, project: Project): number {
  return Math.max(
    tree.changedAt(project.key),
    noteVersion(project, 'overview')[0],
    noteVersion(project, 'changelog')[0],
  );
}
