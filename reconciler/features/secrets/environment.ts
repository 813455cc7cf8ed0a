import { detectSecrets } from '../../adapters/secretlint/detect.ts';
import { secretsOfEnv } from './values.ts';

/** These lead to a credential, or may hold one under a name that does not say so. */
const WITHHELD =
  /^(ANTHROPIC_|CLAUDE_CODE_MESSAGING_|AWS_ACCESS_KEY_ID$|SSH_AUTH_SOCK$|GIT_CONFIG_(COUNT|KEY|VALUE|PARAMETERS))/i;

/** An environment without the variables that hold a credential, by their name or their value. Those in `given` stay. */
export function withoutCredentials(env: Record<string, string | undefined>, given: string[]): Record<string, string> {
  const isSecret = (name: string, value: string): boolean =>
    WITHHELD.test(name) || secretsOfEnv({ [name]: value }).length > 0 || detectSecrets(`${name}=${value}`).length > 0;
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || (!given.includes(name) && isSecret(name, value)) ? [] : [[name, value]],
    ),
  );
}
