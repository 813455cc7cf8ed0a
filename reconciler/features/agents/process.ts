/** What one agent's process is given, and the files that it leaves. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isReviewer, taskOfAgent } from '../../../schema/names.ts';
import type { Agent, Project } from '../../../schema/project.ts';
import {
  type Activity,
  ownTranscript,
  readActivity,
  readAllActivities,
  readLiveActivities,
} from '../../adapters/claude/index.ts';
import type { Label } from '../../adapters/tmux/label.ts';
import type { Pane } from '../../adapters/tmux/panes.ts';
import type { Croft } from '../../croft.ts';
import { chatFile } from '../chats/index.ts';
import type { RunOptions } from '../runs/index.ts';
import { type Assignment, reviewAssignment, rosterAssignment, taskAssignment } from '../worktrees/index.ts';
import type { ObservedAgent } from './fleet.ts';
import { type AgentRecord, runDir } from './records.ts';

const CLOCK_SLACK_MS = 2000;
const NOT_FOR_REVIEWERS = ['Edit', 'Write', 'NotebookEdit', 'AskUserQuestion'];
const FOR_PLANNERS = ['Read(./**)', 'Glob(./**)', 'Grep(./**)'];

export function homeOf(croft: Croft, label: Label): { home: string } {
  return { home: resolve(croft.stateDir, label.home ?? croft.claude().home) };
}

export function activityOf(croft: Croft, { pid, label }: Pane, chat = label.chat): Activity | undefined {
  const home = homeOf(croft, label);
  // A container has pids, and a config directory, of its own.
  if (label.container) return readAllActivities(home)[0];
  // A killed process leaves its file behind, and its pid is used again.
  const isOurs = (each: Activity): boolean => each.startedAt >= label.startedAt - CLOCK_SLACK_MS;
  const own = readActivity(home, pid);
  if (own && isOurs(own)) return own;
  // Behind a wrapper script Claude Code is a child of the pane.
  return readLiveActivities(home).find((each) => each.chat === chat && isOurs(each));
}

/** The file that the process writes its chat to, if it has begun one. */
export function transcriptOf(croft: Croft, project: Project, label: Label, chat: string): string | undefined {
  const file = label.linked ? chatFile(project, chat) : ownTranscript(homeOf(croft, label), label.cwd, chat);
  return existsSync(file) ? file : undefined;
}

/** Undefined for an agent that is neither in the roster nor at work on a task. */
export function configOf(project: Project, name: string, { post }: AgentRecord): Agent | undefined {
  if (!post) return project.agents[name];
  const { permissionMode = project.permissionMode, instructions, branch, engine } = post;
  const model = post.model ?? (engine === undefined ? project.model : undefined);
  return { run: 'on-demand', model, permissionMode, instructions, isolate: branch !== undefined };
}

export function assignmentOf(project: Project, name: string, { post }: AgentRecord): Assignment {
  const task = taskOfAgent(name);
  if (task === undefined) return rosterAssignment(project, name);
  return isReviewer(name) ? reviewAssignment(project, task) : taskAssignment(project, task, post ?? {});
}

export function runOptionsOf(
  croft: Croft,
  { id, name, record }: ObservedAgent,
  { model, permissionMode, instructions }: Agent,
): RunOptions {
  return {
    model,
    permissionMode,
    instructions,
    tools: record.post?.isPlanner ? FOR_PLANNERS : record.post?.tools,
    engine: record.post?.engine,
    recap: record.post?.recap,
    canPlan: record.post?.isPlanner,
    deniedTools: isReviewer(name) ? NOT_FOR_REVIEWERS : undefined,
    mcpAs: isReviewer(name) ? undefined : id,
    signalsDir: runDir(croft.stateDir, id),
  };
}
