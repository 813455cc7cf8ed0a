/**
 * Puts what Claude Code runs in the sandbox. Claude Code itself stays outside, with its login, so it must load nothing
 * from the folder that it works in.
 */
import { mkdirSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { guardScript } from '../../package.ts';
import { nodeCommand } from '../sandbox/confinement.ts';
import type { Confinement } from '../shell/confinement.ts';
import { type Command, findOnPath, withAbsolutePath } from '../shell/environment.ts';
import type { Policy } from '../shell/policy.ts';
import { shellLine } from '../shell/quote.ts';
import { destinationOf, readText, writeAtomic } from '../state/disk.ts';
import { type Claude, transcriptFolder } from './home.ts';
import { parseLine } from './transcripts/records.ts';

export interface Gate {
  /** Claude Code's whole environment. */
  env: Command['env'];
  /** The part of it that no settings file may change. */
  fixed: Command['env'];
  /** The shell command of the hook that judges each tool call. It exits with 2, which denies, if it cannot. */
  guard: string;
  /** Permission rules from the settings files that are not loaded. */
  denied: string[];
  /** For Croft's own MCP server. With it, the gate starts `server` in place of what it is asked to. */
  serverEnv: Command['env'];
}

export interface GateOptions {
  claude: Claude;
  cwd: string;
  chat: string;
  /** For the gate's own files. */
  dir: string;
  /** A folder that the policy lets it write. */
  scratch: string;
  /** The person's own copy of the folder that it works in. */
  checkout: string;
  /** False where it has a list of tools, which are all that it may use unasked. */
  mayApprove: boolean;
  /** Croft's own MCP server, as words. It only answers, and so it runs outside. */
  server?: string[];
}

const denials = z.object({ permissions: z.object({ deny: z.array(z.string()) }) });

function readDenied(checkout: string): string[] {
  return ['settings.json', 'settings.local.json'].flatMap(
    (name) =>
      denials.safeParse(parseLine(readText(join(checkout, '.claude', name))?.trim() ?? '')).data?.permissions.deny ??
      [],
  );
}

function withOwnFiles(policy: Policy, { claude, cwd, chat, scratch }: GateOptions): Policy {
  const inHome = (name: string): string => join(claude.home, name);
  // Claude Code reads the output of commands from there, so nothing in it may become a link.
  const outputs = join(scratch, `claude-${process.getuid?.()}`);
  mkdirSync(outputs, { recursive: true, mode: 0o700 });
  const longResults = join(destinationOf(transcriptFolder(claude, cwd)), chat, 'tool-results');
  return {
    ...policy,
    read: [...policy.read, ...['shell-snapshots', 'skills', 'plugins', 'hooks'].map(inHome), longResults],
    write: [...policy.write, inHome('plans')],
    protect: [...policy.protect, outputs],
  };
}

export async function openGate(confinement: Confinement, policy: Policy, options: GateOptions): Promise<Gate> {
  const { claude, cwd, dir, scratch, checkout, mayApprove, server = ['false'] } = options;
  const bash = findOnPath(claude.env, 'bash') ?? '/bin/bash';
  const shell = { file: bash, args: ['-c'], cwd, env: claude.env };
  const { command, planFile } = await confinement.wrap(shell, withOwnFiles(policy, options));
  const prefix = join(dir, 'shell');
  const script = [
    '#!/bin/sh',
    `[ -z "$CROFT_SERVER" ] || exec ${shellLine(server)}`,
    '[ "$1" != -- ] || shift',
    `CROFT_OWNER=$CLAUDE_PID exec ${shellLine([command.file, ...command.args])} "$1"`,
  ];
  // For a command, Claude Code takes all from the prefix's last " -" on for arguments. For a server, it takes none.
  const spelled = prefix.includes(' -') ? `${prefix} --` : prefix;
  for (const file of new Set([prefix, spelled])) {
    await writeAtomic(file, `${script.join('\n')}\n`);
    await chmod(file, 0o700);
  }
  const fixed = {
    // Every shell command, hook and MCP server starts through it, but for a hook that has `args`.
    CLAUDE_CODE_SHELL_PREFIX: spelled,
    CLAUDE_CODE_SHELL: bash,
    CLAUDE_CODE_TMPDIR: scratch,
    // Claude Code runs git for itself, which would obey the config of a repository that the agent has made.
    GIT_DIR: '/dev/null',
  };
  const guard = nodeCommand(guardScript, planFile, ...(mayApprove ? ['--approve'] : []));
  return {
    env: { ...withAbsolutePath(claude.env), ...fixed },
    fixed,
    guard: `${shellLine([guard.file, ...guard.args])} || exit 2`,
    denied: readDenied(checkout),
    serverEnv: { CROFT_SERVER: '1' },
  };
}
