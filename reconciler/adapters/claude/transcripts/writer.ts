/** Writes another engine's chat as Claude Code would, so that a chat has one format wherever it is read, joined or backed up. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, existsSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import type { Tokens } from '../../../../schema/usage.ts';
import { lineBreakFor } from '../../engine/chat-files.ts';
import { makeDir } from '../../state/disk.ts';
import { idOf } from './entries.ts';
import { linesBackward } from './lines.ts';
import { parseLine } from './records.ts';

const SESSION = 'engine-session';

const sessionRecord = z.object({ type: z.literal(SESSION), engine: z.string(), session: z.string() });
const costRecord = z.object({
  type: z.literal('cost-state'),
  modelUsage: z.record(z.string(), z.object({ costUSD: z.number() })),
  sessionUsd: z.number().default(0),
});

/** How a chat stands, as far as going on with it needs. */
export interface ChatEnd {
  /** The id of its last record. Absent for a new chat. */
  last?: string;
  session?: z.infer<typeof sessionRecord>;
  cost: Omit<z.infer<typeof costRecord>, 'type'>;
}

export async function readChatEnd(file: string): Promise<ChatEnd> {
  const found: Partial<ChatEnd> = {};
  for await (const { text } of existsSync(file) ? linesBackward(file) : []) {
    const record = parseLine(text);
    found.last ??= idOf(record?.uuid);
    found.cost ??= costRecord.safeParse(record).data;
    found.session ??= sessionRecord.safeParse(record).data;
    if (found.session && found.cost) break;
  }
  return { ...found, cost: found.cost ?? { modelUsage: {}, sessionUsd: 0 } };
}

export class ChatWriter {
  readonly #file: string;
  readonly #about: { sessionId: string; cwd: string; engine: string };
  readonly #model: string;
  readonly #end: ChatEnd;
  /** Open during a turn, which thus follows a folder that is moved. */
  #descriptor: number | undefined;

  constructor(
    file: string,
    end: ChatEnd,
    { chat, cwd, engine, model }: Record<'chat' | 'cwd' | 'engine' | 'model', string>,
  ) {
    this.#file = file;
    this.#about = { sessionId: chat, cwd, engine };
    this.#model = model;
    this.#end = end;
  }

  #append(record: object): void {
    appendFileSync(this.#descriptor ?? this.#file, `${JSON.stringify({ ...record, ...this.#about })}\n`);
  }

  #chain(type: string, fields: object): void {
    const uuid = randomUUID();
    this.#append({ parentUuid: this.#end.last ?? null, type, ...fields, uuid, timestamp: new Date().toISOString() });
    this.#end.last = uuid;
  }

  #user(content: unknown, more = {}): void {
    this.#chain('user', { message: { role: 'user', content }, ...more });
  }

  #assistant(content: object[], stop: string, { usage, ...more }: Record<string, unknown> = {}): void {
    const message = { id: randomUUID(), role: 'assistant', model: this.#model, content, stop_reason: stop, usage };
    this.#chain('assistant', { message, ...more });
  }

  beginTurn(prompt: string): void {
    makeDir(dirname(this.#file));
    this.#descriptor = openSync(this.#file, 'a', 0o600);
    appendFileSync(this.#descriptor, lineBreakFor(this.#file));
    this.#user(prompt);
  }

  /** `isAnew`: the chat has turns that the engine's session lacks. */
  beginSession(session: string, isAnew: boolean): void {
    this.#append({ type: SESSION, session });
    if (isAnew) this.#chain('system', { subtype: 'engine_anew' });
    if (this.#end.cost.sessionUsd === 0) return;
    this.#end.cost.sessionUsd = 0;
    this.#append({ type: 'cost-state', ...this.#end.cost });
  }

  said(text: string): void {
    this.#assistant([{ type: 'text', text }], 'tool_use');
  }

  called(id: string, name: string, input: unknown): void {
    this.#assistant([{ type: 'tool_use', id, name, input }], 'tool_use');
  }

  returned(id: string, content: string, how: 'done' | 'failed' | 'denied'): void {
    const block = { type: 'tool_result', tool_use_id: id, content, is_error: how !== 'done' };
    this.#user([block], how === 'denied' ? { toolDenialKind: 'permission' } : {});
  }

  spent({ input, output, cacheRead, cacheWrite }: Tokens): void {
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
    };
    this.#assistant([], 'tool_use', { usage });
  }

  /** `sessionUsd` is what the engine's session has cost in all. The record has the whole chat's. */
  cost(sessionUsd: number): void {
    const { modelUsage, sessionUsd: before } = this.#end.cost;
    if (sessionUsd <= before) return;
    const costUSD = (modelUsage[this.#model]?.costUSD ?? 0) + sessionUsd - before;
    this.#end.cost = { modelUsage: { ...modelUsage, [this.#model]: { costUSD } }, sessionUsd };
    this.#append({ type: 'cost-state', ...this.#end.cost });
  }

  endTurn(end: 'reply' | 'error' | 'interrupted', text: string): void {
    if (end === 'interrupted') this.#user('[Request interrupted by user]');
    else this.#assistant([{ type: 'text', text }], 'end_turn', end === 'error' ? { isApiErrorMessage: true } : {});
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
