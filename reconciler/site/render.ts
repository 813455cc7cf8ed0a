/** The door to the Astro app, which is built once, when the package is. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageDir } from '../package.ts';
import type { AnyPage, Edition } from './context.ts';
import { PAGE_POLICY, SANDBOX } from './policy.ts';
import { encodePath, pathOf } from './routes.ts';

const siteDir = join(packageDir, 'dist', 'site');
export const assetsDir = join(siteDir, 'assets');

let app: Promise<{ render: (context: object) => Promise<Response> }> | undefined;
let id: string | undefined;

/** Differs between any two versions of the templates and assets. */
export function buildId(): string {
  return (id ??= readFileSync(join(siteDir, 'build-id'), 'utf8'));
}

export const SERVED: Edition = {
  kind: 'served',
  link: (route) => `/${encodePath(pathOf(route))}${route.view === 'asset' ? `?v=${buildId()}` : ''}`,
};

/** The body streams, so a page can show what it has while more is still being found. */
export async function renderPage(page: AnyPage, edition: Edition): Promise<Response> {
  app ??= import(pathToFileURL(join(siteDir, 'server', 'entry.mjs')).href);
  const response = await (await app).render({ ...page, ...edition, policy: { page: PAGE_POLICY, sandbox: SANDBOX } });
  if (!response.ok) throw new Error(`The ${page.route.view} page failed to render (status ${response.status})`);
  return response;
}

export async function renderText(page: AnyPage, edition: Edition): Promise<string> {
  return (await renderPage(page, edition)).text();
}
