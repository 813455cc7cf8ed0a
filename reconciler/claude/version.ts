import { execa } from 'execa';
import type { Claude } from './home.ts';

/** The newest flag that Croft passes is `--system-prompt-snapshot`. */
export const MIN_CLAUDE_VERSION = '2.1.257';

export function missingClaude(bin: string): string {
  return `Claude Code was not found (${bin}). Install it with "npm install -g @anthropic-ai/claude-code", or set CROFT_CLAUDE to its path.`;
}

export function oldClaude(found: string): string {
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
