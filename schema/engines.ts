/** The programs that can do a task: Claude Code, and any agent that speaks the Agent Client Protocol. */
import * as z from 'zod';
import { fault, listOf, section, text } from './fields.ts';
import { isSlug } from './names.ts';
import { absolutePath, anyHost } from './sandbox.ts';

export const CLAUDE = 'claude';

export const engineName = text
  .toLowerCase()
  .refine(
    isSlug,
    fault('is not the name of an engine', 'Use claude, codex, opencode, or a name from "engines" in croft.yaml.'),
  );

const inHome = text
  .refine(
    (path) => /^~\/[^*?[\]]+$/.test(path) && !/(^|\/)\.{0,2}(\/|$)/.test(path.replace(/\/$/, '')),
    fault('is not a path in the home folder', 'Start it with ~/, as in ~/.my-agent.'),
  )
  .transform((path) => path.replace(/\/$/, ''));

const toWords = (value: unknown): unknown => (typeof value === 'string' ? value.trim().split(/\s+/) : value);

const engineSchema = section({
  command: z
    .preprocess(toWords, z.array(z.coerce.string()).min(1))
    .optional()
    .describe('The program and its arguments. It must speak the protocol on stdin and stdout.'),
  model: text.optional().describe('The model, as the agent names it. Its own choice if absent.'),
  hosts: listOf(anyHost, { commas: true }).optional().describe("Its model's hosts, which the sandbox lets it reach."),
  variables: listOf(text, { commas: true })
    .optional()
    .describe('The variables that it gets although they hold a credential.'),
  state: listOf(inHome).optional().describe('The folders that it writes. Each run gets empty ones of its own.'),
  settings: listOf(inHome).optional().describe('Its settings and login. Each run gets a copy.'),
  read: listOf(absolutePath).optional().describe('More folders and files that it needs to read.'),
});
type Given = z.output<typeof engineSchema>;

export interface EngineSpec extends Required<Omit<Given, 'model'>> {
  name: string;
  model?: string;
  /** A login that it renews, and must therefore share with the person. */
  login?: string;
  /** The hosts that it tries by itself and does without, so that their refusal is no news. */
  spareHosts?: string[];
  env: Record<string, string>;
  /** More variables: where it may do anything unasked, and where it must ask. */
  modes: Record<'free' | 'asking', Record<string, string>>;
  /** The commands that install it, and that log in. */
  advice: { install?: string; login?: string };
}

const BUILT_IN: Record<string, Partial<EngineSpec>> = {
  codex: {
    command: ['codex-acp'],
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    settings: ['~/.codex/config.toml', '~/.codex/AGENTS.md'],
    login: '~/.codex/auth.json',
    spareHosts: ['github.com', 'api.github.com'],
    env: { NO_BROWSER: '1' },
    modes: { free: { INITIAL_AGENT_MODE: 'agent-full-access' }, asking: { INITIAL_AGENT_MODE: 'read-only' } },
    advice: { install: 'npm install -g @agentclientprotocol/codex-acp', login: 'codex login' },
  },
  opencode: {
    command: ['opencode', 'acp'],
    hosts: [
      'opencode.ai',
      '*.opencode.ai',
      'api.anthropic.com',
      'api.openai.com',
      'openrouter.ai',
      'generativelanguage.googleapis.com',
    ],
    state: ['~/.local/state/opencode', '~/.cache/opencode'],
    settings: [
      ...['opencode.json', 'opencode.jsonc', 'AGENTS.md'].map((name) => `~/.config/opencode/${name}`),
      // It can name settings to fetch and run, so confined code may not write it.
      '~/.local/share/opencode/auth.json',
    ],
    env: { OPENCODE_DISABLE_AUTOUPDATE: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' },
    modes: { free: {}, asking: { OPENCODE_PERMISSION: '{"bash":"ask","edit":"ask","webfetch":"ask"}' } },
    advice: { install: 'npm install -g opencode-ai', login: 'opencode auth login' },
  },
};

export const enginesSchema = z.record(z.string(), engineSchema).superRefine((engines, context) => {
  for (const [typed, { command }] of Object.entries(engines)) {
    const name = typed.toLowerCase();
    const issue =
      !isSlug(name) || name === CLAUDE
        ? fault('is not a name for an engine', 'Use letters and digits, joined by single hyphens. "claude" is taken.')
        : !command &&
          !Object.hasOwn(BUILT_IN, name) &&
          fault('has no command', 'Add one, as in "command: [my-agent, --acp]".');
    if (issue) context.addIssue({ code: 'custom', path: [typed], ...issue });
  }
});
type Engines = z.output<typeof enginesSchema>;

export const engineNames = (engines: Engines): string[] => [
  ...new Set([CLAUDE, ...Object.keys({ ...BUILT_IN, ...engines }).map((name) => name.toLowerCase())]),
];

/** Undefined for Claude Code, and for a name that is no engine's. The lists of croft.yaml add to the built-in ones. */
export function findEngine(engines: Engines, name: string): EngineSpec | undefined {
  const known = Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name] : undefined;
  const [, given] = Object.entries(engines).find(([typed]) => typed.toLowerCase() === name) ?? [];
  const command = given?.command ?? known?.command;
  if (!command) return undefined;
  const both = (key: 'hosts' | 'variables' | 'state' | 'settings' | 'read'): string[] => [
    ...(known?.[key] ?? []),
    ...(given?.[key] ?? []),
  ];
  return {
    env: {},
    modes: { free: {}, asking: {} },
    advice: {},
    ...known,
    name,
    command,
    model: given?.model,
    hosts: both('hosts'),
    variables: both('variables'),
    state: both('state'),
    settings: both('settings'),
    read: both('read'),
  };
}
