import { execa } from 'execa';
import semver from 'semver';
import type { Claude } from './home.ts';

/** The release that added `--system-prompt-snapshot off`, the newest flag that Croft passes. */
export const MIN_CLAUDE_VERSION = '2.1.267';

export function missingClaude(bin: string): string {
  return `Claude Code was not found (${bin}). Install it with "npm install -g @anthropic-ai/claude-code", or set CROFT_CLAUDE to its path.`;
}

function oldClaude(found: string): string {
  return `${found}; Croft needs Claude Code ${MIN_CLAUDE_VERSION} or newer. Run "claude update".`;
}

/** Recognises the output of a Claude Code that is too old for a flag. */
export function explainOldVersion(output: string): string | undefined {
  const flag = /unknown option '(--[\w-]+)/.exec(output)?.[1];
  return flag && oldClaude(`This Claude Code has no ${flag}`);
}

/** Undefined if there is no Claude Code to ask. */
export async function readVersion({ bin, env }: Claude): Promise<string | undefined> {
  const run = await execa(bin, ['--version'], {
    env,
    extendEnv: false,
    reject: false,
    timeout: 10_000,
    stdin: 'ignore',
  });
  return /\d+\.\d+\.\d+/.exec(run.stdout ?? '')?.[0];
}

/** Why this Claude Code cannot run agents, if it cannot. */
export async function checkVersion(claude: Claude): Promise<string | undefined> {
  const version = await readVersion(claude);
  // One that is missing or broken says more when it is started.
  if (version === undefined || semver.gte(version, MIN_CLAUDE_VERSION)) return undefined;
  return oldClaude(`Claude Code ${version} is too old`);
}
