import { issueLogin, type Login } from '../../adapters/state/secrets.ts';

interface Terms extends Pick<Login, 'isOwnUserOnly'> {
  minutes: number;
  /** The page that it leads to. */
  next?: string;
}

/** A link that logs one browser in. It holds a code and not the secret, so it is worth nothing once it has been used. */
export async function loginLink(
  stateDir: string,
  url: string,
  { minutes, isOwnUserOnly, next = '/' }: Terms,
): Promise<string> {
  const now = Date.now();
  const code = await issueLogin(stateDir, { until: now + minutes * 60_000, isOwnUserOnly }, now);
  return `${url}/login?${new URLSearchParams({ code, ...(next !== '/' && { next }) }).toString()}`;
}
