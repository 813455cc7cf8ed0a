// A stand-in for the Anthropic Messages API, enough to drive the real Claude Code CLI. Listens on loopback only.
//
// The prompt scripts the reply. Put any of these in the message:
//   @@tool <Name> <json>   call that tool (the JSON runs to the end of the line)
//   @@json <json>          the value to return under --json-schema
//   @@slow <ms>            pause in the middle of the streamed reply
//   @@hold                 pause in the middle of the reply until `release()`
//   @@status <code>        fail with that HTTP status, on every retry too
// Anything else is answered with "echo: <start of the prompt>".
import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Api, CHAT_COMPLETIONS, RESPONSES } from './other-apis.ts';

export interface Block {
  type: string;
  text?: string;
  name?: string;
  id?: string;
  input?: unknown;
  content?: unknown;
  is_error?: boolean;
}

export interface RequestBody {
  model: string;
  stream?: boolean;
  system?: string | Block[];
  messages: { role: string; content: string | Block[] }[];
  tools?: { name: string }[];
  output_config?: { format?: { schema?: { properties?: Record<string, unknown> } } };
}

export interface Turn {
  body: RequestBody;
  /** The user's latest words, without the CLI's own reminders. Empty when only a tool result came back. */
  prompt: string;
  toolResult?: Block;
}

export interface Reply {
  kind: 'title' | 'compact' | 'tool-result' | 'structured' | 'tool' | 'error' | 'text';
  block?: Block;
  /** Further tool calls in the same message, which Claude Code may run in parallel. */
  alongside?: Block[];
  status?: number;
  /** Awaited in the middle of the streamed reply. */
  pause?: Promise<unknown>;
}

export interface MockRequest extends Turn {
  time: number;
  kind: Reply['kind'];
  apiKey?: string;
}

export interface MockOptions {
  port?: number;
  onRequest?: (request: MockRequest) => void;
  window?: UsageWindow;
  /** Fails every request with this HTTP status. */
  outage?: number;
  /** Answers every --json-schema run. May be async, to hold the run open. */
  structured?: (body: RequestBody) => unknown;
  /** Asked first about every request but titles and compaction; undefined falls through to the @@ script. */
  respond?: (turn: Turn) => Reply | undefined | Promise<Reply | undefined>;
}

/** What a subscriber is told with every reply. At 100% every request is refused. */
export interface UsageWindow {
  percent: number;
  resetsAt: number;
}

export interface Mock {
  url: string;
  /** Read at each request, so a test may change `structured` and `respond` as it goes. */
  options: MockOptions;
  /** Lets every reply that is paused by @@hold finish. */
  release(): void;
  close(): Promise<void>;
}

const OTHER_APIS: Record<string, Api> = {
  'POST /v1/responses': RESPONSES,
  'POST /v1/chat/completions': CHAT_COMPLETIONS,
};

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;
const text = (value: string): Block => ({ type: 'text', text: value });
const toolUse = (name: string, input: unknown): Block => ({ type: 'tool_use', id: newId('toolu'), name, input });

export const say = (value: string): Reply => ({ kind: 'text', block: text(value) });
export const callTool = (name: string, input: unknown): Reply => ({ kind: 'tool', block: toolUse(name, input) });

function readTurn(body: RequestBody): Turn {
  const blocks = body.messages
    .slice(body.messages.findLastIndex((message) => message.role === 'assistant') + 1)
    .filter((message) => message.role === 'user')
    .flatMap(({ content }) => (typeof content === 'string' ? [text(content)] : content));
  const texts = blocks
    .map((block) => block.text?.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '').trim())
    .filter(Boolean);
  return { body, prompt: texts.at(-1) ?? '', toolResult: blocks.findLast((block) => block.type === 'tool_result') };
}

async function decide(turn: Turn, options: MockOptions, hold: () => Promise<void>): Promise<Reply> {
  const { body, prompt, toolResult } = turn;
  const refusal = options.outage ?? (options.window?.percent === 100 ? 429 : undefined);
  if (refusal) return { kind: 'error', status: refusal };
  // Side requests quote the user's words, so they must be recognised first.
  if (body.output_config?.format?.schema?.properties?.title) {
    return { kind: 'title', block: text('{"title":"Mock title"}') };
  }
  if (prompt.includes('TEXT ONLY') && prompt.includes('<summary>')) {
    return { kind: 'compact', block: text('<summary>Mock summary of the chat so far.</summary>') };
  }
  const custom = await options.respond?.(turn);
  if (custom) return custom;
  if (toolResult && !prompt) {
    return { kind: 'tool-result', block: text(`tool ${toolResult.is_error ? 'failed' : 'done'}`) };
  }

  const wantsValue = body.tools?.some((tool) => tool.name === 'StructuredOutput');
  const structured = (value: unknown): Reply => ({ kind: 'structured', block: toolUse('StructuredOutput', value) });
  if (wantsValue && options.structured) return structured(await options.structured(body));
  const [, tool, input] = /@@tool (\S+) (.+)/.exec(prompt) ?? [];
  if (tool && input) return callTool(tool, JSON.parse(input));
  const status = /@@status (\d{3})/.exec(prompt)?.[1];
  if (status) return { kind: 'error', status: Number(status) };
  const json = /@@json (.+)/.exec(prompt)?.[1];
  if (json && wantsValue) return structured(JSON.parse(json));

  const slowMs = Number(/@@slow (\d+)/.exec(prompt)?.[1] ?? 0);
  const pause = prompt.includes('@@hold') ? hold() : sleep(slowMs, undefined, { ref: false });
  return { ...say(`echo: ${prompt.slice(0, 80)}`), pause };
}

function windowHeaders({ percent, resetsAt }: UsageWindow): Map<string, string> {
  const status = percent === 100 ? 'rejected' : 'allowed';
  const reset = String(Math.ceil(resetsAt / 1000));
  const fields = {
    status,
    reset,
    'representative-claim': 'five_hour',
    'overage-status': 'rejected',
    '5h-status': status,
    '5h-utilization': String(percent / 100),
    '5h-reset': reset,
  };
  return new Map(Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]));
}

function sendJson(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function sendError(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } });
}

async function sendReply(response: ServerResponse, body: RequestBody, reply: Reply): Promise<void> {
  const { block, status = 500 } = reply;
  if (!block) return sendError(response, status, `mock error ${status}`);
  const isTool = block.type === 'tool_use';
  const usage = { input_tokens: 100, output_tokens: 10 };
  const stop = { stop_reason: isTool ? 'tool_use' : 'end_turn', stop_sequence: null };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, usage };
  if (!body.stream) return sendJson(response, 200, { ...message, ...stop, content: [block] });

  const emit = (type: string, data?: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emit('message_start', { message: { ...message, content: [], stop_reason: null } });
  emit('content_block_start', { index: 0, content_block: isTool ? { ...block, input: {} } : text('') });
  emit('content_block_delta', {
    index: 0,
    delta: isTool
      ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
      : { type: 'text_delta', text: block.text },
  });
  await reply.pause;
  emit('content_block_stop', { index: 0 });
  for (const [at, call] of (reply.alongside ?? []).entries()) {
    const index = at + 1;
    emit('content_block_start', { index, content_block: { ...call, input: {} } });
    emit('content_block_delta', {
      index,
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
    });
    emit('content_block_stop', { index });
  }
  emit('message_delta', { delta: stop, usage });
  emit('message_stop');
  response.end();
}

export async function startMock(options: MockOptions = {}): Promise<Mock> {
  const held: (() => void)[] = [];
  const hold = () => new Promise<void>((resolve) => held.push(resolve));

  const server = createServer(async (request, response) => {
    try {
      const raw = await readText(request);
      const route = `${request.method} ${request.url?.split('?')[0]}`;
      if (route === 'POST /v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: 100 });
      const api = OTHER_APIS[route];
      if (!api && route !== 'POST /v1/messages') return sendError(response, 404, `mock has no route ${route}`);
      const turn = readTurn(api ? api.read(JSON.parse(raw)) : JSON.parse(raw));
      const reply = await decide(turn, options, hold);
      options.onRequest?.({
        ...turn,
        time: Date.now(),
        kind: reply.kind,
        apiKey: request.headers['x-api-key']?.toString(),
      });
      if (options.window) response.setHeaders(windowHeaders(options.window));
      if (!api || !reply.block) return await sendReply(response, turn.body, reply);
      await reply.pause;
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .end(api.write(JSON.parse(raw), reply.block).join(''));
    } catch (error) {
      if (response.headersSent) response.destroy();
      else sendError(response, 400, `mock could not handle the request: ${String(error)}`);
    }
  });
  await new Promise<void>((resolve, reject) =>
    server.once('error', reject).listen(options.port ?? 0, '127.0.0.1', resolve),
  );
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    options,
    release: () => held.splice(0).forEach((resolve) => resolve()),
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
