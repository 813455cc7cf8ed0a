/** Opening a pull request, and keeping it as Croft wants it. */
import * as z from 'zod';
import { fingerprint } from '../state/stamp.ts';
import { ask, type Hub, pageOf } from './api.ts';
import { fullNameOf, type Repository } from './forge.ts';

export interface Wanted {
  /** The repository in which it is to be, and the branch there that it asks to change. */
  into: Repository;
  base: string;
  /** Where its own branch is. */
  from: Repository;
  branch: string;
  title: string;
  body: string;
  isDraft: boolean;
}

const pull = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  isDraft: z.boolean(),
  baseRefName: z.string(),
  headRepository: z.object({ nameWithOwner: z.string() }).nullable(),
});
export type OpenPull = z.infer<typeof pull>;

const FIND = `query($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    id
    pullRequests(headRefName: $branch, states: [OPEN], first: 100) {
      nodes { id url body isDraft baseRefName headRepository { nameWithOwner } }
    }
  }
}`;

/** Other forks may have a branch of the same name. */
export async function findPull(
  into: Repository,
  from: Repository,
  branch: string,
): Promise<{ repositoryId: string; open?: OpenPull }> {
  const shape = z.object({ repository: z.object({ id: z.string(), pullRequests: pageOf(pull) }) });
  const { repository } = await ask(into, FIND, { owner: into.owner, name: into.name, branch }, shape);
  const isOwn = ({ headRepository }: OpenPull): boolean =>
    headRepository?.nameWithOwner.toLowerCase() === fullNameOf(from).toLowerCase();
  return { repositoryId: repository.id, open: repository.pullRequests.nodes.find(isOwn) };
}

const changed = z.object({ result: z.object({ pullRequest: z.object({ url: z.string() }) }) });

type Mutation =
  | 'createPullRequest'
  | 'updatePullRequest'
  | 'closePullRequest'
  | 'markPullRequestReadyForReview'
  | 'convertPullRequestToDraft';

/** Gives its address. */
export async function changePull(hub: Hub, mutation: Mutation, input: object): Promise<string> {
  const type = `${mutation[0]?.toUpperCase()}${mutation.slice(1)}Input`;
  const query = `mutation($input: ${type}!) { result: ${mutation}(input: $input) { pullRequest { url } } }`;
  return (await ask(hub, query, { input }, changed)).result.pullRequest.url;
}

/** GitHub's editor saves other line ends. */
export const digestOfBody = (body: string): string => fingerprint(body.replaceAll('\r', '').trim());

export function createPull(
  repositoryId: string,
  { into, base, from, branch, title, body, isDraft }: Wanted,
): Promise<string> {
  const headRefName = into.remote === from.remote ? branch : `${from.owner}:${branch}`;
  return changePull(into, 'createPullRequest', {
    repositoryId,
    baseRefName: base,
    headRefName,
    title,
    body,
    draft: isDraft,
  });
}

/** A body that a person has edited stays. `writtenBody` is the digest of the one that Croft wrote last. */
export async function updatePull(
  open: OpenPull,
  { into, base, title, body, isDraft }: Wanted,
  { writtenBody, isRetitled }: { writtenBody?: string; isRetitled?: boolean },
): Promise<string> {
  const pullRequestId = open.id;
  const mark = digestOfBody(open.body);
  const changes = {
    ...(open.baseRefName !== base && { baseRefName: base }),
    ...(isRetitled && { title }),
    ...(mark === writtenBody && mark !== digestOfBody(body) && { body }),
  };
  if (Object.keys(changes).length > 0) await changePull(into, 'updatePullRequest', { pullRequestId, ...changes });
  if (open.isDraft && !isDraft) await changePull(into, 'markPullRequestReadyForReview', { pullRequestId });
  return open.url;
}
