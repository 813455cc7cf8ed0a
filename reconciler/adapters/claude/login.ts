import { shellQuote } from '../shell/quote.ts';
import type { Claude } from './home.ts';

/** In the order in which Claude Code prefers them. Any of them outranks a stored login. */
const CREDENTIALS = [
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_API_KEY',
  'CLAUDE_CODE_OAUTH_TOKEN',
];

/** The variable that decides who pays, if one does. */
export function payingVariable(env: Claude['env']): string | undefined {
  return CREDENTIALS.find((name) => env[name]);
}

/** A logged-out Claude Code starts and looks idle, so it has to be asked. False when there is no clear answer. */
export async function isLoggedOut({ bin, env }: Claude): Promise<boolean> {
  if (payingVariable(env) !== undefined) return false;
  // Every command loads this file, and few need execa, which is slow to load.
  const { execa } = await import('execa');
  const run = await execa(bin, ['auth', 'status'], {
    env,
    extendEnv: false,
    reject: false,
    timeout: 10_000,
    stdin: 'ignore',
  });
  return /"loggedIn":\s*false/.test(run.stdout ?? '');
}

export function loginAdvice({ home, isPrivate, env }: Claude): string {
  const variable = payingVariable(env);
  if (variable !== undefined) return `${variable} pays, and outranks a stored login. Mend it, and restart Croft.`;
  const command = `${isPrivate ? `CLAUDE_CONFIG_DIR=${shellQuote(home)} ` : ''}claude auth login`;
  return `Claude Code is not logged in. Run "${command}", or start Croft with ANTHROPIC_API_KEY set.`;
}
