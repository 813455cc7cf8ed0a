/** An agent is confined in one of two ways: all of Claude Code in a container, or what it runs in the sandbox. */
import { rm } from 'node:fs/promises';
import {
  activityDir,
  type Claude,
  copyAnswers,
  type Gate,
  locateClaude,
  modelHosts,
  modelVariables,
  openGate,
  type Profile,
} from '../../adapters/claude/index.ts';
import type { Confinement } from '../../adapters/shell/confinement.ts';
import type { Command } from '../../adapters/shell/environment.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Assignment } from '../worktrees/index.ts';
import { isCovered } from './confinement.ts';
import { roleDir, scratchDir } from './places.ts';
import { policyOf } from './policy.ts';

export interface AgentStart {
  claude: Claude;
  /** Claude Code with no arguments. */
  command: Command;
  chat: string;
  profile: Profile;
  plugins: string[];
}

export interface ConfinedAgent {
  command: Command;
  /** Its Claude config directory. */
  home: string;
  container?: string;
  gate?: Gate;
}

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'];

async function inContainer(
  croft: Croft,
  assignment: Assignment,
  confinement: Confinement,
  home: string,
  start: AgentStart,
): Promise<ConfinedAgent> {
  const { claude, profile } = start;
  const own = locateClaude({}, home);
  const policy = await policyOf(croft, assignment, {
    dir: roleDir(croft, assignment),
    isCovered: isCovered(assignment),
    write: [
      scratchDir(croft, assignment),
      ...(profile.signalsDir === undefined ? [] : [profile.signalsDir]),
      // Its Claude Code writes the chat there itself.
      chatsDir(assignment.project),
    ],
    hosts: modelHosts(claude.env),
    variables: [...modelVariables(claude.env), ...PROXY_VARIABLES],
  });
  // This ends what is left of the last run, so it comes before the home is touched.
  const { command, container } = await confinement.wrap({ ...start.command, file: own.bin }, policy);
  // It starts with the person's answers, and with no status files of processes that have ended.
  await rm(activityDir(own), { recursive: true, force: true });
  await copyAnswers(claude, own, assignment.dir);
  return { command, home, container };
}

async function behindGate(
  croft: Croft,
  assignment: Assignment,
  confinement: Confinement,
  start: AgentStart,
): Promise<ConfinedAgent> {
  const { claude, command, chat, profile, plugins } = start;
  const dir = roleDir(croft, assignment);
  const scratch = scratchDir(croft, assignment);
  const policy = await policyOf(croft, assignment, { dir, isCovered: true, write: [scratch], read: plugins });
  const gate = await openGate(confinement, policy, {
    claude: { ...claude, env: command.env },
    cwd: assignment.dir,
    chat,
    dir,
    scratch,
    checkout: assignment.project.workingDir,
    mayApprove: profile.tools === undefined,
    server: profile.mcpServer && [profile.mcpServer.command, ...profile.mcpServer.args],
  });
  return { command: { ...command, env: gate.env }, home: claude.home, gate };
}

export async function confineAgent(
  croft: Croft,
  assignment: Assignment,
  confinement: Confinement | undefined,
  start: AgentStart,
): Promise<ConfinedAgent> {
  if (!confinement) return { command: start.command, home: start.claude.home };
  const { ownHome } = confinement;
  return ownHome === undefined
    ? behindGate(croft, assignment, confinement, start)
    : inContainer(croft, assignment, confinement, ownHome, start);
}
