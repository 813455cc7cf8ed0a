/** Tells the API's errors that belong to the account, and will pass, from those that are a request's own. */

import type { Refusal } from '../engine/accounts.ts';

const BY_NAME = new Map<string | undefined, Refusal['kind']>([
  ['rate_limit', 'limit'],
  ['usage_limit_reached', 'limit'],
  ['billing_error', 'limit'],
  ['server_error', 'outage'],
  ['overloaded', 'outage'],
  ['connection_failed', 'outage'],
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
  ['account_on_hold', 'login'],
  ['cloud_credential_error', 'login'],
]);

/** A name that a hook would give to an error of this kind. */
export const nameOfRefusal = (kind: Refusal['kind']): string | undefined =>
  [...BY_NAME].find(([, each]) => each === kind)?.[0];

function kindOfStatus(status: number): Refusal['kind'] | undefined {
  if (status === 401 || status === 403) return 'login';
  return status === 429 ? 'limit' : status >= 500 ? 'outage' : undefined;
}

/** A hook names the error. `claude -p` gives a name, an HTTP status or, when it is logged out, only words. */
export function refusalOf(text: string, name?: string, status?: number): Refusal | undefined {
  const kind = BY_NAME.get(name) ?? kindOfStatus(status ?? 0) ?? (text.includes('run /login') ? 'login' : undefined);
  return kind && { kind, text };
}

export class RefusalError extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.text);
    this.refusal = refusal;
  }
}
