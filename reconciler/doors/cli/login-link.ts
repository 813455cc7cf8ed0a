import { issueLogin, type Login } from '../../adapters/state/secrets.ts';

interface Terms extends Pick<Login, 'isOwnUserOnly'> {
  minutes: number;
  /** The page that it leads to. */
  next?: string;
}

/** The path of a link that logs one browser in. It holds a code and not the secret, so once used it is worth nothing. */
export async function loginPath(stateDir: string, { minutes, isOwnUserOnly, next = '/' }: Terms): Promise<string> {
  const now = Date.now();
  const code = await issueLogin(stateDir, { until: now + minutes * 60_000, isOwnUserOnly }, now);
  return `/login?${new URLSearchParams({ code, ...(next !== '/' && { next }) }).toString()}`;
}
