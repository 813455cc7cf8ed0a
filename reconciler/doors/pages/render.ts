/** The door to the Astro app, which is built once, when the package is. */
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { packageDir } from '../../package.ts';
import type { AnyPage, Edition, PageContext } from './context.ts';
import { PAGE_POLICY, SANDBOX } from './policy.ts';
import { encodePath, pathOf } from './routes.ts';

const siteDir = join(packageDir, 'dist', 'site');
export const assetsDir = join(siteDir, 'assets');

type Handler = (request: IncomingMessage, response: ServerResponse, next: undefined, locals: object) => Promise<void>;

interface App {
  render: (context: object) => Promise<Response>;
  loadHandler: () => Promise<Handler>;
}

let app: Promise<App> | undefined;
let id: string | undefined;

/** Differs between any two versions of the templates and assets. */
export function buildId(): string {
  return (id ??= readFileSync(join(siteDir, 'build-id'), 'utf8'));
}

export const SERVED: Edition = {
  kind: 'served',
  link: (route) => `/${encodePath(pathOf(route))}${route.view === 'asset' ? `?v=${buildId()}` : ''}`,
};

function loadApp(): Promise<App> {
  // Rendering leaves garbage in the old generation, which V8 would let grow to four times the live heap.
  setFlagsFromString('--heap-growing-percent=25');
  return import(pathToFileURL(join(siteDir, 'server', 'entry.mjs')).href);
}

export async function loadHandler(): Promise<Handler> {
  app ??= loadApp();
  return (await app).loadHandler();
}

export function contextOf(page: AnyPage, edition: Edition): PageContext {
  return { ...page, ...edition, policy: { page: PAGE_POLICY, sandbox: SANDBOX } };
}

export async function renderPage(page: AnyPage, edition: Edition): Promise<Response> {
  app ??= loadApp();
  const response = await (await app).render(contextOf(page, edition));
  if (!response.ok) throw new Error(`The ${page.route.view} page failed to render (status ${response.status})`);
  return response;
}

export async function renderText(page: AnyPage, edition: Edition): Promise<string> {
  return (await renderPage(page, edition)).text();
}
