// The APIs that Codex and OpenCode call, as translations to and from the Messages API, so that one script serves every engine.
import type { Block, RequestBody } from './mock-api.ts';

type Fields = Record<string, any>; // oxlint-disable-line typescript/no-explicit-any
type Message = RequestBody['messages'][number];

export interface Api {
  read(body: Fields): RequestBody;
  /** The events that answer the request `body` with this block. */
  write(body: Fields, block: Block): string[];
}

const BRIEF = /<brief>\n([^]*)\n<\/brief>\s*/;
const textOf = (content: unknown): string =>
  Array.isArray(content) ? content.map(({ text }) => text ?? '').join('\n') : String((content as string | null) ?? '');

/** Croft's brief is Claude Code's system prompt, and the start of another engine's first prompt. */
function bodyOf(model: string, tools: string[], messages: Message[]): RequestBody {
  const texts = messages.flatMap(({ content }) => (typeof content === 'string' ? content : []));
  return {
    model,
    system: tools.length > 0 ? BRIEF.exec(texts.join('\n'))?.[1] : undefined,
    tools: tools.map((name) => ({ name })),
    // A request with no tools asks for a title, and quotes the prompt.
    messages: (tools.length > 0 ? messages : []).map(({ role, content }) => ({
      role,
      content: typeof content === 'string' ? content.replace(BRIEF, '') : content,
    })),
  };
}

const called = (name: string): Message => ({ role: 'assistant', content: [{ type: 'tool_use', name }] });
const returned = (output: unknown): Message => {
  const content = textOf(output);
  const is_error =
    /exited with code [1-9]|not found|denied|permission|read-only|EACCES|EROFS|ENOENT|no such file/i.test(content);
  return { role: 'user', content: [{ type: 'tool_result', content, is_error }] };
};
const event = (type: string, data: object) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

const fromCodex = ({ name, namespace }: Fields) =>
  namespace ? `${namespace}__${name}` : name === 'exec_command' ? 'Bash' : name;

/** Codex's. Where its own sandbox is on, the model has to ask for a command to run outside that. */
export const RESPONSES: Api = {
  read: ({ model, tools = [], input }) =>
    bodyOf(
      model,
      tools.flatMap(
        (tool: Fields) => tool.tools?.map(({ name }: Fields) => `${tool.name}__${name}`) ?? fromCodex(tool),
      ),
      input.flatMap((item: Fields) => {
        if (item.type === 'function_call') return called(fromCodex(item));
        if (item.type === 'function_call_output') return returned(item.output);
        const content = textOf(item.content);
        return item.role === 'developer' || /^<(environment_context|turn_aborted)/.test(content)
          ? []
          : { role: item.role, content };
      }),
    ),
  write(body, { type, id, name = '', input, text }) {
    const asks = !JSON.stringify(body.input).includes('danger-full-access') && {
      sandbox_permissions: 'require_escalated',
      justification: 'For the task',
    };
    const [, namespace, tool] = /^(mcp__croft)__(.*)/.exec(name) ?? [];
    const call =
      name === 'Bash'
        ? {
            name: 'exec_command',
            arguments: JSON.stringify({ cmd: (input as Fields).command, login: false, yield_time_ms: 30_000, ...asks }),
          }
        : { namespace, name: tool ?? name, arguments: JSON.stringify(input) };
    const item =
      type === 'tool_use'
        ? { type: 'function_call', call_id: id, ...call }
        : {
            type: 'message',
            id: `msg_${body.input.length}`,
            role: 'assistant',
            content: [{ type: 'output_text', text }],
          };
    const response = { id: 'response', usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } };
    return [
      event('response.created', { response }),
      event('response.output_item.done', { item }),
      event('response.completed', { response }),
    ];
  },
};

const OPENCODE_TOOLS = {
  bash: 'Bash',
  read: 'Read',
  write: 'Write',
  croft_finish: 'mcp__croft__finish',
  croft_add_task: 'mcp__croft__add_task',
};
const fromOpenCode = ({ function: { name } }: Fields): string => (OPENCODE_TOOLS as Fields)[name] ?? name;

/** OpenCode's, for a provider that is compatible with OpenAI's. */
export const CHAT_COMPLETIONS: Api = {
  read: ({ model, tools = [], messages }) =>
    bodyOf(
      model,
      tools.map(fromOpenCode),
      messages.flatMap(({ role, content, tool_calls }: Fields) => {
        if (tool_calls) return tool_calls.map((call: Fields) => called(fromOpenCode(call)));
        return role === 'system' ? [] : role === 'tool' ? returned(content) : { role, content: textOf(content) };
      }),
    ),
  write(_body, { type, id, name, input, text }) {
    const { file_path: filePath, ...rest } = (input ?? {}) as Fields;
    const [own = name] = Object.entries(OPENCODE_TOOLS).find(([, claudes]) => claudes === name) ?? [];
    const call = {
      index: 0,
      id,
      type: 'function',
      function: { name: own, arguments: JSON.stringify({ filePath, ...rest }) },
    };
    const isCall = type === 'tool_use';
    const chunks = [
      {
        choices: [{ index: 0, delta: { role: 'assistant', ...(isCall ? { tool_calls: [call] } : { content: text }) } }],
      },
      {
        choices: [{ index: 0, delta: {}, finish_reason: isCall ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      },
    ];
    return [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`);
  },
};
