import type { Controllers } from '../controllers/controller.ts';
import type { Croft } from '../croft.ts';
import type { Api } from './api.ts';

/** The controllers that keep the generated pages current. */
export function pageControllers(_croft: Croft): Controllers {
  return { project: [], root: [] };
}

/** Serves the pages. It is mounted last, after the API. */
export function siteRoutes(_api: Api): void {}
