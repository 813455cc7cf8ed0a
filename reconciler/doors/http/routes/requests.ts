import * as z from 'zod';
import { withOtherRequests } from '../../../features/peers/index.ts';
import { answerRequest } from '../../../features/requests/index.ts';
import { type Api, readBody } from '../api.ts';

export function requestRoutes({ croft, engine, app, personOnly }: Api): void {
  app.get('/api/requests', async (c) => c.json({ requests: withOtherRequests(croft, await engine.requests()) }));
  app.post('/api/requests/:id', personOnly, async (c) =>
    c.json({ request: await answerRequest(engine, c.req.param('id'), await readBody(c, z.unknown())) }),
  );
}
