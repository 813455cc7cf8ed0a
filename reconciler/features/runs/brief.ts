import { join } from 'node:path';
import { slugOf } from '../../../schema/names.ts';
import { CHANGELOG_FILE, OVERVIEW_FILE, PROJECT_FILE, SETTINGS_FILE } from '../../adapters/tree/layout.ts';
import type { Assignment } from '../worktrees/index.ts';
import { isCovered } from './confinement.ts';

export interface Briefing {
  instructions?: string;
  canMessage: boolean;
  /** Set for a confined run: its folder for temporary files. */
  scratch?: string;
  /** Absent for Claude Code. */
  engine?: string;
}

const BEHIND_A_GATE = [
  'Each command has its own /tmp and its own localhost, and all that it started ends with it. So start a server and call it in one command.',
  'Read any CLAUDE.md, AGENTS.md or .claude/rules/ in the folders that you work in, since they are not loaded for you.',
];

function describeSandbox(assignment: Assignment, scratch: string, engine?: string): string[] {
  const { sandbox, docker } = assignment.project;
  const reach = ['package registries', ...sandbox.hosts, ...sandbox.ports.map((port) => `localhost:${port}`)];
  return [
    `You are in a sandbox. You may write only in ${[assignment.worktree ? 'your worktree' : 'your working directory', ...sandbox.write].join(', ')}, and put temporary files in ${scratch}.`,
    ...(isCovered(assignment)
      ? [
          `You can reach only ${reach.join(', ')}. If you need more, say so in your reply, and do not look for a way round.`,
        ]
      : []),
    'Git can read (status, diff, log, show) but not write (add, commit, checkout, restore, stash, mv): Croft commits your work. To undo your change to a file, run this in its folder: git cat-file --filters HEAD:./file > file',
    ...(docker || engine !== undefined ? [] : BEHIND_A_GATE),
  ];
}

/** What is added to Claude Code's system prompt, or put before another engine's first prompt. */
export function writeBrief(assignment: Assignment, { instructions, canMessage, scratch, engine }: Briefing): string {
  const { project, role: name, dir: cwd } = assignment;
  const others = Object.keys(project.agents).filter((other) => other !== name);
  const lines = [
    `You are ${name}, working on the project "${project.name}" (${slugOf(project.key)}), which is run by Croft.`,
    project.summary && `Summary: ${project.summary}`,
    `Your working directory is ${cwd}.`,
    cwd !== project.workingDir && `It is yours alone; the project's shared one is ${project.workingDir}.`,
    cwd !== project.dir && `The project folder is ${project.dir}.`,
    `${join(project.contentDir, OVERVIEW_FILE)} says where the project stands, if it exists: read it when you need context.`,
    `Croft rewrites that file and adds to ${CHANGELOG_FILE} after your turns, so you need not.`,
    `You may not change ${PROJECT_FILE} or ${SETTINGS_FILE}; ask the person instead.`,
    canMessage && others.length > 0 && `The project's other agents are ${others.join(', ')}.`,
    canMessage &&
      'A prompt that starts "Message from <agent>:" is from another agent, who sees your answer only if you send it with the croft tools.',
    ...(scratch === undefined ? [] : describeSandbox(assignment, scratch, engine)),
    instructions && `\n${instructions}`,
  ];
  return `# Croft\n${lines.filter(Boolean).join('\n')}`;
}
