/** What one machine tells the others of itself. */
import * as z from 'zod';
import { isMap } from '../../../schema/fields.ts';
import type { AgentRequest } from '../../../schema/request.ts';
import type { Session } from '../../../schema/session.ts';
import { clip } from '../../../schema/words.ts';
import { readConfig } from '../../adapters/git/config.ts';
import { resolveRef } from '../../adapters/git/refs.ts';
import { upstreamOf } from '../../adapters/git/remote.ts';
import type { Croft } from '../../croft.ts';
import { version } from '../../package.ts';
import { type ListedMessage, listMessages, Sessions } from '../agents/index.ts';
import { syncFault } from '../backup/index.ts';
import { tmuxEngine } from '../engines/index.ts';
import { type Task, TaskBoard } from '../tasks/index.ts';

const MAX_WORDS = 2000;

const listed = <Item>(): z.ZodType<Item[]> => z.array(z.custom<Item>(isMap)).catch([]);

// A later release may add to it, and a machine whose Croft is down tells only some of it.
export const lookSchema = z.object({
  machine: z.string(),
  version: z.string(),
  /** Croft is not running there, so nothing else is told. */
  isDown: z.boolean().optional(),
  sessions: listed<Session>(),
  requests: listed<AgentRequest>(),
  messages: listed<ListedMessage>(),
  tasks: listed<Task>(),
  /** The commit at which it last saw the remote's branch. */
  tip: z
    .string()
    .regex(/^[\da-f]+$/)
    .optional()
    .catch(undefined),
  /** The machines whose looks it gets itself. */
  follows: z.array(z.string()).catch([]),
  syncFault: z.string().optional(),
});

export type Look = z.infer<typeof lookSchema>;

export async function upstreamTip(croft: Croft): Promise<string | undefined> {
  const upstream = upstreamOf(await readConfig(croft));
  return upstream && resolveRef(croft, upstream.tracking);
}

export async function takeLook(croft: Croft, states: Sessions, board: TaskBoard, follows: string[]): Promise<Look> {
  const sessions = await states.started();
  const messages = await listMessages(croft, states);
  return {
    machine: croft.machine,
    version,
    sessions,
    requests: sessions.some(({ requests }) => requests) ? await tmuxEngine(croft).requests() : [],
    messages: messages.map((each) => ({
      ...each,
      text: clip(each.text, MAX_WORDS),
      words: clip(each.words, MAX_WORDS),
    })),
    tasks: await board.open(),
    tip: await upstreamTip(croft).catch(() => undefined),
    follows,
    syncFault: syncFault(croft),
  };
}
