import { FINISH_TOOL } from '../../../schema/finish.ts';
import { ADD_TASK_TOOL } from '../../../schema/plan.ts';
import type { Gate } from './gate.ts';
import { RETENTION_DAYS } from './home.ts';
import { guardSettings, hookSettings, toolsListedFile } from './hooks.ts';
import { literalPattern, type PathRules } from './rules.ts';

export interface McpServer {
  command: string;
  args: string[];
}

/** Everything that shapes a run of Claude Code, apart from which chat it opens. */
export interface Profile extends PathRules {
  name: string;
  brief: string;
  permissionMode: string;
  model?: string;
  /** The only models that `/model` may switch to. */
  models?: string[];
  /** The only tools, as names or permission rules; they are approved in advance. Absent: Claude Code's own set. */
  tools?: string[];
  deniedTools?: string[];
  /** Permission rules that are approved in advance. */
  allowedTools?: string[];
  effort?: string;
  memoryDir?: string;
  /** The project's `.mcp.json`. */
  mcpFile?: { path: string; text: string };
  /** Croft's own MCP server. */
  mcpServer?: McpServer;
  /** That server has `finish`, which every list of tools includes. */
  canFinish?: boolean;
  /** It has a planner's `add_task` too. */
  canPlan?: boolean;
  signalsDir?: string;
}

/** What Claude Code would not find from where an agent works. It is no part of the profile, since notes change often. */
export interface Context {
  /** Its start is read at the beginning of each chat. */
  overviewFile: string;
  /** Touched when a request comes or goes. */
  nudgeFile: string;
  ringsBell: boolean;
}

/** What a launch has prepared for one run. */
export interface Extras {
  /** Holds the brief and the project's notes, which any user of the machine could read in an argument. */
  briefFile?: string;
  plugins?: string[];
  context?: Context;
  gate?: Gate;
}

const MCP_NAME = 'croft';
/** What a chat calls one of Croft's tools. */
export const callNameOf = (tool: string): string => `mcp__${MCP_NAME}__${tool}`;
export const FINISH_CALL = callNameOf(FINISH_TOOL);
export const ADD_TASK_CALL = callNameOf(ADD_TASK_TOOL);

function serverNames(mcpJson: string): string[] {
  try {
    return Object.keys((JSON.parse(mcpJson.replace(/^\uFEFF/, '')) as { mcpServers: object }).mcpServers);
  } catch {
    // Claude Code reads the file too, and says what is wrong with it.
    return [];
  }
}

function hooksOf({ signalsDir }: Profile, context?: Context, gate?: Gate): object | undefined {
  if (signalsDir && context) return hookSettings(signalsDir, context.overviewFile, context.nudgeFile, gate?.guard);
  return gate && guardSettings(gate.guard);
}

function settingsBehind({ fixed }: Gate): object {
  return {
    env: fixed,
    disableAllHooks: false,
    // Its own sandbox would have to start around Croft's.
    sandbox: { enabled: false },
    // It cannot commit, and what it noted would be read by agents that are not confined.
    includeGitInstructions: false,
    autoMemoryEnabled: false,
  };
}

/** Claude Code looks only at rules for Edit, which cover every tool that writes. */
const asConsulted = (rule: string): string => rule.replace(/^(Write|NotebookEdit)\(/, 'Edit(');

function settingsOf(profile: Profile, context?: Context, gate?: Gate): object {
  const { models, mcpServer, tools } = profile;
  return {
    cleanupPeriodDays: RETENTION_DAYS,
    // The left arrow would move the session out of its pane, to a daemon of Claude Code's.
    disableAgentView: true,
    // Its own messages between sessions would get round pause, the hop limit and the daily ceiling.
    crossSessionInbound: 'refuse',
    autoMemoryDirectory: profile.memoryDir,
    // It cannot tell which terminal is behind tmux, and would notify none. The bell gets through to all.
    preferredNotifChannel: context?.ringsBell ? 'terminal_bell' : undefined,
    ...(models?.length ? { availableModels: models, enforceAvailableModels: true } : {}),
    // It also finds the file by itself, and would ask about servers that it has been given.
    enabledMcpjsonServers: profile.mcpFile && serverNames(profile.mcpFile.text),
    hooks: hooksOf(profile, context, gate),
    ...(gate && settingsBehind(gate)),
    permissions: {
      // In a rule an absolute path starts with two slashes. Only "deny" covers the shell too; "ask" does not.
      deny: [
        ...profile.protectedPaths.map((pattern) => `Edit(/${pattern})`),
        ...profile.secretPaths.map((pattern) => `Read(/${pattern})`),
        ...(profile.deniedTools ?? []),
        ...(gate?.denied ?? []),
      ].map(asConsulted),
      allow: [
        ...profile.readableDirs.map((dir) => `Read(/${literalPattern(dir)}/**)`),
        ...(profile.allowedTools ?? []),
        ...(tools ?? (mcpServer ? [`mcp__${MCP_NAME}`] : [])),
        ...(profile.canFinish ? [FINISH_CALL] : []),
        ...(profile.canPlan ? [ADD_TASK_CALL] : []),
      ].map(asConsulted),
      // Unlike --add-dir, this opens no dialog of its own.
      additionalDirectories: profile.writableDirs,
    },
  };
}

export const hasMcpTools = (tools?: string[]): boolean => tools?.some((tool) => tool.startsWith('mcp__')) ?? true;

function toolFlags({ tools, mcpFile, mcpServer, canFinish, signalsDir }: Profile, gate?: Gate): string[] {
  const env = { ...gate?.serverEnv, CROFT_TOOLS_LISTED: signalsDir && toolsListedFile(signalsDir) };
  // Otherwise the model would have to search for `finish` first.
  const own = mcpServer && { ...mcpServer, alwaysLoad: canFinish, env };
  const servers = [
    hasMcpTools(tools) && mcpFile?.path,
    (hasMcpTools(tools) || canFinish) && own && JSON.stringify({ mcpServers: { [MCP_NAME]: own } }),
  ];
  const flags = servers.flatMap((config) => (config ? [`--mcp-config=${config}`] : []));
  if (!tools) return flags;
  const builtIn = new Set(tools.filter((tool) => !tool.startsWith('mcp__')).map((tool) => tool.replace(/\(.*/s, '')));
  return [...flags, '--tools', [...builtIn].join(','), '--strict-mcp-config'];
}

export function profileFlags(profile: Profile, { briefFile, plugins = [], context, gate }: Extras = {}): string[] {
  return [
    toolFlags(profile, gate),
    [`--name=${profile.name}`, `--permission-mode=${profile.permissionMode}`],
    profile.model ? [`--model=${profile.model}`] : [],
    profile.effort ? [`--effort=${profile.effort}`] : [],
    plugins.map((dir) => `--plugin-dir=${dir}`),
    gate ? ['--setting-sources=user'] : [],
    ['--settings', JSON.stringify(settingsOf(profile, context, gate))],
    briefFile === undefined ? ['--append-system-prompt', profile.brief] : ['--append-system-prompt-file', briefFile],
    // Without "off" a chat keeps the brief of its first request for good.
    ['--system-prompt-snapshot', 'off'],
  ].flat();
}

/** An id with no transcript cannot be resumed, and one with a transcript cannot be given to a new session. */
export function chatFlags(chat: string, hasTranscript: boolean): string[] {
  return [hasTranscript ? '--resume' : '--session-id', chat];
}
