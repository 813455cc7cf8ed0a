import { createApp } from 'astro/app/entrypoint';
import type { PageContext } from '../reconciler/site/context.ts';

const app = createApp();

/** Astro only picks the template. Croft has parsed the address, since Astro refuses some names that files may have. */
export function render(page: PageContext): Promise<Response> {
  const { route } = page;
  const template = 'key' in route ? `workspace/${route.view}` : route.view;
  return app.render(new Request(`http://croft/${template}`), { locals: { page } });
}
