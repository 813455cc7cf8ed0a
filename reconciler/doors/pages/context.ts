/** All that a template is given. It reads nothing itself, so a page is a function of this. */
import { hintOf, messageOf } from '../../../schema/error.ts';
import type { Project } from '../../../schema/project.ts';
import type { PageData } from './loaders.ts';
import type { PageRoute, Route, WorkspaceRoute } from './routes.ts';

export type View = keyof PageData;

/** What differs between the served site and an export. */
export interface Edition {
  /** `served` has a running Croft behind it. `public` leaves out all that is about this machine. */
  kind: 'served' | 'export' | 'public';
  /** The address of a route, or undefined where this edition does not hold it. */
  link: (route: Route) => string | undefined;
}

export type RouteOf<V extends View> = Extract<PageRoute | { view: 'error' }, { view: V }>;

export interface Page<V extends View = View> {
  route: RouteOf<V>;
  /** Run-time problems included. */
  project: V extends WorkspaceRoute['view'] ? Project : undefined;
  data: PageData[V];
}

export type AnyPage = { [V in View]: Page<V> }[View];
export type PageContext<V extends View = View> = Page<V> & Edition & { policy: { page: string; sandbox: string } };

export function isView<V extends View>(page: AnyPage, view: V): page is Extract<AnyPage, { route: { view: V } }> {
  return page.route.view === view;
}

export function errorPage(error: unknown, within?: PageData['error']['within']): Page<'error'> {
  const hint = hintOf(error);
  return { route: { view: 'error' }, project: undefined, data: { message: messageOf(error), hint, within } };
}
