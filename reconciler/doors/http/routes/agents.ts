import { join } from 'node:path';
import * as z from 'zod';
import { CroftError } from '../../../../schema/error.ts';
import { keyOf, slugOf } from '../../../../schema/names.ts';
import { writeAtomic } from '../../../adapters/state/disk.ts';
import { withScratch } from '../../../adapters/state/scratch.ts';
import type { Croft } from '../../../croft.ts';
import {
  cancelMessage,
  findAgent,
  listMessages,
  markSeen,
  readMessage,
  readSession,
  resendMessage,
  sendMessage,
  type Sent,
  suspend,
  trust,
  wakeOrRetry,
} from '../../../features/agents/index.ts';
import { withOtherMessages, withOtherSessions } from '../../../features/peers/index.ts';
import { activeKey } from '../../../features/projects/index.ts';
import { type Api, readBody } from '../api.ts';

const wakeBody = z.object({
  voice: z.string().min(1),
  project: z.string().optional(),
  new: z.boolean().optional(),
  chat: z.string().optional(),
});

const messageBody = z.object({ to: z.string(), message: z.string(), sender: z.string().nullish() });

/** A bare word is a person's name, even where a project has it too. */
function namesAgent(croft: Croft, sender = ''): boolean {
  if (!/[-/]/.test(sender)) return false;
  try {
    return sender.toLowerCase().endsWith(findAgent(croft, sender).name);
  } catch (error) {
    if (error instanceof CroftError) return false;
    throw error;
  }
}

/** Sends the `message` of a multipart form, with its `files` attached. */
async function sendForm(croft: Croft, to: string, request: Request): Promise<Sent> {
  const form = await request.formData().catch(() => {
    throw new CroftError('invalid', 'The request body is not a form');
  });
  const message = form.get('message');
  // A browser sends a file with no name where none was chosen.
  const uploads = form.getAll('files').flatMap((file) => (typeof file === 'string' || file.name === '' ? [] : [file]));
  return withScratch(croft.stateDir, async (scratch) => {
    const files = uploads.map(({ name }, index) =>
      join(scratch, String(index), name.replace(/[/\p{Cc}]|^\.+$/gu, '_')),
    );
    for (const [index, upload] of uploads.entries())
      await writeAtomic(files[index] ?? '', Buffer.from(await upload.arrayBuffer()));
    return sendMessage(croft, { to, message: typeof message === 'string' ? message : '', files });
  });
}

export function agentRoutes({ croft, engine, sessions, app, workspace }: Api): void {
  const keyIn = (project: string | undefined): string =>
    project === undefined ? activeKey(croft) : croft.tree.require(keyOf(project)).key;

  app.get('/api/sessions', async (c) => {
    const { all = '0', project } = c.req.query();
    const key = ['0', 'false'].includes(all) ? keyIn(project) : undefined;
    return c.json(withOtherSessions(croft, await sessions.list(key), key));
  });

  app.post('/api/sessions', async (c) => {
    const body = await readBody(c, wakeBody);
    const agent = findAgent(croft, `${slugOf(keyIn(body.project))}/${body.voice}`);
    await wakeOrRetry(croft, agent, { fresh: body.new, chat: body.chat });
    return c.json(await readSession(croft, agent.id));
  });

  app.delete('/api/sessions/:id', async (c) => {
    const agent = findAgent(croft, c.req.param('id'));
    await suspend(croft, agent);
    return c.json(await readSession(croft, agent.id));
  });

  app.post('/api/sessions/:id/stop', async (c) => {
    const agent = findAgent(croft, c.req.param('id'));
    await engine.cancel(agent.id);
    return c.json(await readSession(croft, agent.id));
  });
  app.post('/api/sessions/:id/seen', async (c) => {
    const agent = findAgent(croft, c.req.param('id'));
    await markSeen(croft, agent);
    return c.json(await readSession(croft, agent.id));
  });
  app.post('/api/sessions/:id/messages', async (c) => {
    const { id, state } = await sendForm(croft, c.req.param('id'), c.req.raw);
    return c.json({ id, state });
  });

  app.post('/api/messages/send', async (c) => {
    const body = await readBody(c, messageBody);
    const sender = body.sender || undefined;
    const { id, state } = await sendMessage(croft, { ...body, sender, byAgent: namesAgent(croft, sender) });
    return c.json({ id, state });
  });

  app.get('/api/messages', async (c) =>
    c.json({ messages: withOtherMessages(croft, await listMessages(croft, sessions)) }),
  );
  app.delete('/api/messages/:id', async (c) => c.json(await cancelMessage(croft, c.req.param('id'))));
  app.post('/api/messages/:id/resend', async (c) => c.json(await resendMessage(croft, c.req.param('id'))));
  app.get('/api/messages/:id', (c) => c.json(readMessage(croft, c.req.param('id'))));

  workspace.post('/trust', async (c) => c.json({ trusted: await trust(croft, [c.var.project]) }));
}
