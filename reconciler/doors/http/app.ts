import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { CroftError, httpStatusOf, messageOf } from '../../../schema/error.ts';
import { keyOf, ROOT_KEY } from '../../../schema/names.ts';
import { version } from '../../package.ts';
import type { Services } from '../services.ts';
import type { Api, AppEnv, WorkspaceEnv } from './api.ts';
import { forwardElsewhere } from './elsewhere.ts';
import type { Guard } from './guard.ts';
import { loginRoutes } from './login.ts';
import { RELAYED } from './relayed.ts';
import { agentRoutes } from './routes/agents.ts';
import { backupRoutes } from './routes/backup.ts';
import { browseRoutes } from './routes/browse.ts';
import { chatRoutes } from './routes/chats.ts';
import { machineRoutes } from './routes/machines.ts';
import { noteRoutes } from './routes/notes.ts';
import { siteRoutes } from './routes/pages.ts';
import { projectRoutes } from './routes/projects.ts';
import { requestRoutes } from './routes/requests.ts';
import { taskRoutes } from './routes/tasks.ts';
import { signedWebhookRoutes, triggerRoutes } from './routes/triggers.ts';
import { usageRoutes } from './routes/usage.ts';

const UPLOAD = /^\/api\/sessions\/[^/]+\/messages$/;
/** A phone fetches the icons with no cookie. */
const OPEN_TO_ALL = /^\/(login|api\/health|assets\/icon[\w.-]+)$/;

const LOGIN_HINT =
  '"croft open" logs a browser in. A program sends what "croft token" prints, as "Authorization: Bearer <token>".';

function limitBody(megabytes: number): MiddlewareHandler {
  const onError = (): never => {
    throw new CroftError('too_large', `The request body is larger than the limit of ${megabytes} MB`);
  };
  return bodyLimit({ maxSize: megabytes * 1024 * 1024, onError });
}

export function createApp(services: Services, guard: Guard): Hono<AppEnv> {
  const { croft } = services;
  const app = new Hono<AppEnv>();
  app.onError((error, c) => {
    if (error instanceof CroftError)
      return c.json({ error: error.message, code: error.code, hint: error.hint }, httpStatusOf(error));
    croft.log(`${c.req.method} ${c.req.path} failed: ${error.stack}`);
    return c.json({ error: messageOf(error), code: 'internal' }, 500);
  });
  app.use(async (c, next) => {
    const refusal = guard.refusal(c.env.incoming);
    if (refusal !== undefined) throw new CroftError('forbidden', refusal);
    c.env.outgoing.setHeader('x-content-type-options', 'nosniff');
    return next();
  });
  const usual = limitBody(1);
  const upload = limitBody(100);
  app.on(['POST', 'PUT', 'DELETE'], '*', (c, next) =>
    (UPLOAD.test(c.req.path) && guard.isLoggedIn(c.env.incoming) ? upload : usual)(c, next),
  );
  signedWebhookRoutes(app, croft);
  app.use(async (c, next) => {
    if (guard.isLoggedIn(c.env.incoming) || OPEN_TO_ALL.test(c.req.path)) return next();
    if (c.req.method === 'GET' && !c.req.path.startsWith('/api/'))
      return c.redirect(`/login?next=${encodeURIComponent(c.env.incoming.url ?? '/')}`);
    return c.json({ error: 'Croft needs a login', code: 'unauthorized', hint: LOGIN_HINT }, 401);
  });
  loginRoutes(app, croft, guard);
  app.get('/api/health', (c) => c.json({ ok: true, version }));

  const workspace = new Hono<WorkspaceEnv>();
  workspace.use(async (c, next) => {
    c.set('project', croft.tree.require(keyOf(c.req.param('slug') ?? ROOT_KEY)));
    await next();
  });
  const isPerson = (c: Context<AppEnv>): boolean => c.req.header(RELAYED) !== 'guest';
  forwardElsewhere(app, croft, isPerson);
  const personOnly: MiddlewareHandler<AppEnv> = async (c, next) =>
    isPerson(c) ? next() : c.json({ error: 'Only a person may do this', code: 'unauthorized' }, 401);
  const api: Api = { ...services, app, workspace, personOnly };
  for (const addRoutes of [
    projectRoutes,
    agentRoutes,
    requestRoutes,
    chatRoutes,
    noteRoutes,
    taskRoutes,
    triggerRoutes,
    browseRoutes,
    backupRoutes,
    usageRoutes,
    machineRoutes,
  ])
    addRoutes(api);
  app.route('/api/root', workspace).route('/api/projects/:slug', workspace);
  app.all('/api/*', (c) => {
    throw new CroftError('not_found', `There is no route ${c.req.method} ${c.req.path}`);
  });
  siteRoutes(api);
  return app;
}
