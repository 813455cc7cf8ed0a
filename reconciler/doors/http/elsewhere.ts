/** Passes a request about an agent, a task or a request of another machine on to that. */

import type { Context, Hono } from 'hono';
import * as z from 'zod';
import { isMap } from '../../../schema/fields.ts';
import { keyOf, ROOT_KEY, slugOf } from '../../../schema/names.ts';
import type { Croft } from '../../croft.ts';
import { findPeer, hasMachines, type Peer, requireMachine } from '../../features/machines/index.ts';
import {
  isPeerUp,
  placeAddress,
  placeTask,
  relay,
  requireUp,
  withOtherMessages,
  withOtherRequests,
} from '../../features/peers/index.ts';
import { activeKey } from '../../features/projects/index.ts';
import { type AppEnv, readBody } from './api.ts';
import { RELAYED } from './relayed.ts';

type Placer = (c: Context<AppEnv>) => Promise<Peer | undefined> | Peer | undefined;

const fieldOf = async (c: Context<AppEnv>, name: string): Promise<string | undefined> => {
  const value = await readBody(c, z.record(z.string(), z.unknown())).then(
    (body) => body[name],
    () => undefined,
  );
  return typeof value === 'string' ? value : undefined;
};

function placers(croft: Croft): [methods: string[], path: string, place: Placer][] {
  const byAddress = async (address: string | undefined): Promise<Peer | undefined> =>
    address === undefined ? undefined : (await placeAddress(croft, address))?.peer;
  const byTask: Placer = (c) =>
    placeTask(croft, croft.tree.require(keyOf(c.req.param('slug') ?? ROOT_KEY)), c.req.param('name') ?? '');
  const byId = (c: Context<AppEnv>, all: { id: string; machine?: string }[]): Peer | undefined =>
    findPeer(croft, all.find(({ id }) => id === c.req.param('id'))?.machine);
  const tasks = ['/api/root/tasks/:name/*', '/api/projects/:slug/tasks/:name/*'];
  return [
    [['POST', 'DELETE'], '/api/sessions/:id/*', (c) => byAddress(c.req.param('id'))],
    [
      ['POST'],
      '/api/sessions',
      async (c) =>
        byAddress(`${(await fieldOf(c, 'project')) ?? slugOf(activeKey(croft))}/${(await fieldOf(c, 'voice')) ?? ''}`),
    ],
    [['POST'], '/api/messages/send', async (c) => byAddress(await fieldOf(c, 'to'))],
    [['GET', 'POST', 'DELETE'], '/api/messages/:id/*', (c) => byId(c, withOtherMessages(croft, []))],
    [['POST'], '/api/requests/:id', (c) => byId(c, withOtherRequests(croft, []))],
    ...tasks.map((path): [string[], string, Placer] => [['GET', 'PUT', 'POST'], path, byTask]),
  ];
}

/** The active project is this machine's, so the other must be told which is meant. */
async function bodyFor(croft: Croft, c: Context<AppEnv>): Promise<Uint8Array | undefined> {
  if (c.req.method === 'GET') return undefined;
  if (c.req.path !== '/api/sessions') return new Uint8Array(await c.req.arrayBuffer());
  const body = await readBody(c, z.record(z.string(), z.unknown()));
  return Buffer.from(JSON.stringify({ project: slugOf(activeKey(croft)), ...body }));
}

export function forwardElsewhere(app: Hono<AppEnv>, croft: Croft, isPerson: (c: Context<AppEnv>) => boolean): void {
  const forward = async (c: Context<AppEnv>, peer: Peer): Promise<Response> => {
    requireUp(croft, peer);
    const { pathname, search } = new URL(c.req.url);
    const call = {
      method: c.req.method,
      path: pathname + search,
      type: c.req.header('content-type'),
      isPerson: isPerson(c),
    };
    const { status, body } = await relay(croft, peer, { ...call, body: await bodyFor(croft, c) });
    return Response.json(isMap(body) ? { ...body, machine: peer.name } : body, { status });
  };
  const isSettled = (c: Context<AppEnv>): boolean => !hasMachines(croft) || c.req.header(RELAYED) !== undefined;

  app.use('/api/*', (c, next) => {
    const named = isSettled(c) ? undefined : c.req.query('machine');
    const peer = named ? requireMachine(croft, named) : undefined;
    return peer ? forward(c, peer) : next();
  });
  for (const [methods, path, place] of placers(croft))
    app.on(methods, path, async (c, next) => {
      const peer = isSettled(c) || c.req.query('machine') ? undefined : await place(c);
      // A task's file is here too, and says how it last stood.
      return peer && (c.req.method !== 'GET' || isPeerUp(croft, peer)) ? forward(c, peer) : next();
    });
}
