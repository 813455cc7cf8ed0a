/** How many pull requests stand, in one call. Only one whose stamp has changed is worth reading in full. */
import * as z from 'zod';
import { fingerprint } from '../state/stamp.ts';
import { ask, type Hub } from './api.ts';

const AT_ONCE = 100;

const GLANCE = `fragment glance on PullRequest {
  state isDraft isInMergeQueue mergeable baseRefName headRefOid updatedAt totalCommentsCount
  reviews { totalCount }
  statusCheckRollup {
    state
    contexts { checkRunCountsByState { state count } statusContextCountsByState { state count } }
  }
}`;

/** By address. One that cannot be found has a stamp too. */
export async function stampPulls(hub: Hub, urls: string[]): Promise<Record<string, string>> {
  const stamps: Record<string, string> = {};
  for (const rest = [...urls]; rest.length > 0;) {
    const some = rest.splice(0, AT_ONCE);
    const variables = Object.fromEntries(some.map((url, at) => [`p${at}`, url]));
    const names = Object.keys(variables);
    const fields = names.map((name) => `${name}: resource(url: $${name}) { ...glance }`);
    const query = `query(${names.map((name) => `$${name}: URI!`).join(', ')}) { ${fields.join(' ')} } ${GLANCE}`;
    const pulls = await ask(hub, query, variables, z.record(z.string(), z.unknown()));
    for (const [name, url] of Object.entries(variables)) stamps[url] = fingerprint(pulls[name] ?? null);
  }
  return stamps;
}
