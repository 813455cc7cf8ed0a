import type { Hono } from 'hono';
import { keyOf, ROOT_KEY } from '../../../../schema/names.ts';
import type { Croft } from '../../../croft.ts';
import { findSigners, fireWebhook, listRuns, listTriggers, requestRun } from '../../../features/triggers/index.ts';
import type { Api, AppEnv } from '../api.ts';

/** These come before the login, for callers that can sign a request but cannot send a token. */
export function signedWebhookRoutes(app: Hono<AppEnv>, croft: Croft): void {
  for (const workspace of ['/api/root', '/api/projects/:slug']) {
    app.post(`${workspace}/webhooks/:path{.+}`, async (c, next) => {
      const signature = c.req.header('x-hub-signature-256');
      if (signature === undefined) return next();
      const key = keyOf(c.req.param('slug') ?? ROOT_KEY);
      const body = Buffer.from(await c.req.arrayBuffer());
      const signers = findSigners(croft, key, body, signature);
      if (signers.length === 0) return next();
      const triggers = await fireWebhook(croft, key, c.req.param('path') ?? '', body.toString(), signers);
      return c.json({ triggers, state: 'queued' }, 202);
    });
  }
}

export function triggerRoutes({ croft, workspace }: Api): void {
  workspace.get('/triggers', async (c) => {
    const { key } = c.var.project;
    return c.json({ triggers: await listTriggers(croft, key), runs: listRuns(croft, key) });
  });

  workspace.post('/triggers/:name/run', async (c) => {
    const trigger = c.req.param('name');
    await requestRun(croft, c.var.project.key, trigger);
    return c.json({ trigger, state: 'queued' }, 202);
  });

  workspace.post('/webhooks/:path{.+}', async (c) => {
    const triggers = await fireWebhook(croft, c.var.project.key, c.req.param('path'), await c.req.text());
    return c.json({ triggers, state: 'queued' }, 202);
  });
}
