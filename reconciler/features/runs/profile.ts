import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { findEngine } from '../../../schema/engines.ts';
import type { PermissionMode } from '../../../schema/inheritable.ts';
import { slugOf } from '../../../schema/names.ts';
import { CONTAINED_TOOLS, hasMcpTools, type Profile } from '../../adapters/claude/index.ts';
import { readText } from '../../adapters/state/disk.ts';
import { chatsDir, MCP_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Assignment, isForTask } from '../worktrees/index.ts';
import { writeBrief } from './brief.ts';
import { isLinked } from './chat-folders.ts';
import { isConfined, isCovered } from './confinement.ts';
import { scratchDir } from './places.ts';
import { pathRulesOf } from './rules.ts';
import { finishServer, toolServer } from './tools.ts';

/** What a run is given, beyond its assignment. Whatever is absent is the project's. */
export interface RunOptions extends Pick<Profile, 'model' | 'tools' | 'deniedTools' | 'signalsDir' | 'canPlan'> {
  permissionMode?: PermissionMode;
  instructions?: string;
  /** Absent for Claude Code. */
  engine?: string;
  /** For another engine that has lost its chat. */
  recap?: string;
  /** Who Croft's MCP server takes the run for. Absent: it gets no such server. */
  mcpAs?: string;
}

export function allowsBypass(croft: Croft): boolean {
  return croft.env.CROFT_ALLOW_BYPASS === '1';
}

export function effectiveMode(croft: Croft, mode: PermissionMode): PermissionMode {
  return mode === 'bypassPermissions' && !allowsBypass(croft) ? 'acceptEdits' : mode;
}

export function launchProfileOf(croft: Croft, assignment: Assignment, runOptions: RunOptions): Profile {
  const { project, role, dir: cwd } = assignment;
  const mode = runOptions.permissionMode ?? project.permissionMode;
  const mcpPath = join(project.dir, MCP_FILE);
  const mcpText = readText(mcpPath);
  const confined = isConfined(assignment);
  // The server is a Croft command with the whole root in reach, and its messages set unconfined agents to work.
  const mcpAs = confined || !hasMcpTools(runOptions.tools) ? undefined : runOptions.mcpAs;
  const finishDir = isForTask(assignment) ? runOptions.signalsDir : undefined;
  const otherServer = finishDir === undefined ? undefined : finishServer(finishDir);
  const isContained = project.docker && isCovered(assignment) && mode === 'acceptEdits';
  const allowedTools = [...project.allowedTools, ...(isContained ? CONTAINED_TOOLS : [])];
  const scratch = confined ? scratchDir(croft, assignment) : undefined;
  return {
    name: `${slugOf(project.key)}/${role}`,
    brief: writeBrief(assignment, { instructions: runOptions.instructions, canMessage: mcpAs !== undefined, scratch }),
    permissionMode: effectiveMode(croft, mode),
    model: runOptions.model ?? project.model,
    models: project.models,
    tools: runOptions.tools,
    deniedTools: runOptions.deniedTools,
    // A trigger has its own list.
    allowedTools: runOptions.tools ? undefined : allowedTools,
    effort: project.effort,
    ...pathRulesOf(croft, assignment, confined),
    // Left alone, every notebook would share the memory of the root's repository.
    memoryDir: isLinked(project, cwd) ? join(chatsDir(project), 'memory') : undefined,
    mcpFile: mcpText === undefined ? undefined : { path: mcpPath, text: mcpText },
    mcpServer: mcpAs === undefined ? otherServer : toolServer(croft, assignment, mcpAs),
    canFinish: finishDir === undefined ? undefined : true,
    canPlan: runOptions.canPlan,
    signalsDir: runOptions.signalsDir,
  };
}

/** Changes when a running agent would have to be restarted to match its files. */
export function fingerprintOf(croft: Croft, assignment: Assignment, runOptions: RunOptions): string {
  // Where Node and Croft are installed is no reason to restart anybody.
  const { mcpServer: _, ...profile } = launchProfileOf(croft, assignment, runOptions);
  const { docker, dockerImage, driveMode, hooksMcpEnabled, account, env, sandbox } = assignment.project;
  // The person's own config directory comes from the shell that started Croft, which is no setting of the agent's.
  const home = account === undefined ? croft.tree.settings.claudeHome : croft.claude({ account }).home;
  const settings = [
    profile,
    docker,
    dockerImage,
    driveMode,
    hooksMcpEnabled,
    home,
    env,
    isConfined(assignment) && sandbox,
    ...(runOptions.engine === undefined ? [] : [findEngine(croft.tree.settings.engines, runOptions.engine)]),
  ];
  return createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 16);
}
