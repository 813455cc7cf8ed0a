import { CroftError, httpStatusOf, messageOf } from '../../../schema/error.ts';
import type { Croft } from '../../croft.ts';
import type { Services } from '../services.ts';
import { serveAsset, serveBytes } from './bytes.ts';
import { errorPage } from './context.ts';
import { generatedPage } from './generated.ts';
import { PAGE_POLICY } from './policy.ts';
import { renderPage, SERVED } from './render.ts';
import { parseRoute, type Route } from './routes.ts';
import type { GeneratedPage, PageStore } from './store.ts';

export const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `${PAGE_POLICY}; frame-ancestors 'none'`,
  'cache-control': 'no-cache',
};

/** Answers any GET outside the API. `knownTag` is the version that the browser already has. */
export async function serveSite(services: Services, url: URL, knownTag?: string): Promise<Response> {
  const { croft, pages: store } = services;
  const route = parseRoute(url.pathname, url.search === '' ? '' : (url.searchParams.get('q') ?? ''));
  try {
    if (!route) throw new CroftError('not_found', 'There is no such page');
    if ('file' in route) route.page = Number(url.searchParams.get('page') ?? 1);
    if (route.view === 'asset') return serveAsset(route.path);
    if (route.view === 'raw' || route.view === 'download') return serveBytes(croft, route);
    const generated = generatedPage(services, route);
    if (generated) return await serveGenerated(store, generated, knownTag);
    const { loadPage } = await import('./load.ts');
    return new Response((await renderPage(await loadPage(services, route), SERVED)).body, { headers: HEADERS });
  } catch (error) {
    const status = httpStatusOf(error);
    if (status === 500) croft.log(`could not show ${url.pathname}: ${messageOf(error)}`);
    return new Response((await renderPage(errorPage(error, frameOf(croft, route)), SERVED)).body, {
      status,
      headers: HEADERS,
    });
  }
}

/** A file or a chat that is missing is told of under its project's tabs. */
function frameOf({ tree }: Croft, route: Route | undefined): Parameters<typeof errorPage>[1] {
  if (!route || !('key' in route) || route.view === 'raw' || route.view === 'download') return undefined;
  const project = tree.get(route.key);
  return project && { project, route };
}

async function serveGenerated(store: PageStore, page: GeneratedPage, knownTag?: string): Promise<Response> {
  const headers = { ...HEADERS, etag: `"${page.stamp}"` };
  if (knownTag === headers.etag) return new Response(null, { status: 304, headers });
  return new Response(await store.serve(page), { headers });
}
