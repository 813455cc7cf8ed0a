/** Who may talk to the server. One check stands before HTTP and /ws alike. */
import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { parse as parseCookies } from 'hono/utils/cookie';
import { CroftError } from '../../../schema/error.ts';
import { isLoopback } from '../../adapters/state/machine.ts';
import { ownKey } from '../../adapters/state/secrets.ts';
import type { Croft } from '../../croft.ts';

const LOGIN_COOKIE = 'croft_login';

export interface Guard {
  /** Why a request is foreign, if it is. */
  refusal: (request: IncomingMessage) => string | undefined;
  /** It carries a secret or the cookie. Croft's own key is a secret, and so is CROFT_TOKEN. */
  isLoggedIn: (request: IncomingMessage) => boolean;
  isSecret: (given: string | undefined) => boolean;
  /** What a login earns. It is no secret itself, and stops working when the secret changes. */
  cookie: { name: string; value: string };
}

function sameSecret(given: string | undefined, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(secret));
}

/** The origin in CROFT_URL, if that is set. */
export function configuredUrl({ CROFT_URL = '' }: NodeJS.ProcessEnv): URL | undefined {
  if (CROFT_URL.trim() === '') return undefined;
  const url = URL.canParse(CROFT_URL) ? new URL(CROFT_URL) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new CroftError(
    'invalid',
    'CROFT_URL is not the address of a site',
    'Give one with no path, such as https://croft.example.com.',
  );
}

export function createGuard(bind: string, { env, stateDir }: Pick<Croft, 'env' | 'stateDir'>): Guard {
  const token = env.CROFT_TOKEN?.trim() ?? '';
  const listed = env.CROFT_HOSTS?.toLowerCase().match(/[^\s,]+/g) ?? [];
  const reachedAs = configuredUrl(env)?.hostname.replace(/^\[|\]$/g, '');
  const named = reachedAs === undefined || isLoopback(reachedAs) ? listed : [...listed, reachedAs];
  const exposed = !isLoopback(bind);
  if ((exposed || named.length > 0) && token === '') {
    const cause = exposed ? `Listening on ${bind}` : listed.length > 0 ? 'CROFT_HOSTS' : 'CROFT_URL';
    throw new CroftError(
      'forbidden',
      `${cause} needs CROFT_TOKEN`,
      'Whoever reaches Croft can run agents as you. Set CROFT_TOKEN to a long random secret.',
    );
  }
  if (env.CROFT_TOKEN_WITHHELD && token === '') {
    const hint = 'Agents are not given it, so this Croft would refuse it. Run "croft up" from your own shell.';
    throw new CroftError('forbidden', 'Starting Croft from an agent needs CROFT_TOKEN', hint);
  }
  const own = hostname().toLowerCase();
  const names = new Set([...named, ...(exposed ? [bind.toLowerCase(), own, `${own}.local`] : [])]);
  // DNS rebinding needs a name, so an address is always safe.
  const isOurs = (name: string): boolean => isLoopback(name) || names.has(name) || (exposed && isIP(name) !== 0);
  const key = ownKey(stateDir);
  const isSecret = (given: string | undefined): boolean =>
    sameSecret(given?.trim(), key) || (token !== '' && sameSecret(given?.trim(), token));
  const sign = (text: string): string =>
    createHmac('sha256', token || key)
      .update(text)
      .digest('hex');
  // A browser sends a cookie to every port, so two workspaces with a key each need two names.
  const cookie = { name: token ? LOGIN_COOKIE : `croft_${sign('name').slice(0, 8)}`, value: sign(LOGIN_COOKIE) };
  const isLoggedIn = ({ headers }: IncomingMessage): boolean =>
    isSecret(/^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1]) ||
    sameSecret(parseCookies(headers.cookie ?? '')[cookie.name], cookie.value);

  return {
    refusal({ headers: { host = '', origin } }) {
      const authority = host.toLowerCase();
      const [, v6, name] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(authority) ?? [];
      if (!isOurs(v6 ?? name ?? ''))
        return 'This Host is not allowed. To serve under another name, list it in CROFT_HOSTS.';
      if (origin === undefined || origin === `http://${authority}` || origin === `https://${authority}`)
        return undefined;
      return 'Requests from another origin are refused.';
    },
    isLoggedIn,
    isSecret,
    cookie,
  };
}
