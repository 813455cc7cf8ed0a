import { expect, it } from 'vitest';
import { refusalOf } from '../../../reconciler/adapters/claude/refusals.ts';

it.for([
  ['oauth_org_not_allowed', 'login'],
  ['account_on_hold', 'login'],
  ['cloud_credential_error', 'login'],
  ['rate_limit', 'limit'],
  ['invalid_request', undefined],
])('takes the error %s for a refusal of the kind %s', ([name, kind]) => {
  expect(refusalOf('API Error', name)?.kind).toBe(kind);
});
