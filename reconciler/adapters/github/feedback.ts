/** All that has happened on one pull request: its state, its checks, and what people have said. */
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { actor, allPages, ask, get, GitHubError, type Hub, PAGE_INFO, pageOf } from './api.ts';

const LOG_LENGTH = 6000;

const state = z.object({
  id: z.string(),
  isDraft: z.boolean(),
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isInMergeQueue: z.boolean(),
  mergeable: z.string(),
  baseRefName: z.string(),
  headRefOid: z.string(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  repository: z.object({ nameWithOwner: z.string() }),
});
export type PullState = z.infer<typeof state>;

async function askPull<Shape extends z.ZodType>(
  hub: Hub,
  url: string,
  fields: string,
  shape: Shape,
  after?: string | null,
): Promise<z.output<Shape>> {
  const query = `query($url: URI!${after === undefined ? '' : ', $after: String'}) { resource(url: $url) { ... on PullRequest { ${fields} } } }`;
  const { resource } = await ask(hub, query, { url, after }, z.object({ resource: z.unknown() }));
  if (resource === null)
    throw new GitHubError(`${url} cannot be found`, {
      hint: 'See with "gh auth status" whether this login may read it.',
    });
  return shape.parse(resource);
}

export function readPullState(hub: Hub, url: string): Promise<PullState> {
  return askPull(
    hub,
    url,
    'id state isDraft isInMergeQueue mergeable baseRefName headRefOid mergeCommit { oid } repository { nameWithOwner }',
    state,
  );
}

export interface Comment {
  id: string;
  /** Absent for an account that has been deleted. */
  author?: string;
  text: string;
  file?: string;
  line?: number;
  /** It is part of a review, by someone who may push or by the person themselves. */
  asksForWork: boolean;
}

const said = { id: z.string(), body: z.string(), author: actor };
const review = z.object({
  ...said,
  state: z.string(),
  authorCanPushToRepository: z.boolean(),
  viewerDidAuthor: z.boolean(),
  comments: pageOf(
    z.object({ ...said, path: z.string(), line: z.number().nullable(), originalLine: z.number().nullable() }),
  ),
});
const REVIEWS = `reviews(first: 50, after: $after) {
  ${PAGE_INFO}
  nodes {
    id body state authorCanPushToRepository viewerDidAuthor author { login }
    comments(first: 100) { nodes { id body path line originalLine author { login } } }
  }
}`;
const COMMENTS = `comments(first: 100, after: $after) { ${PAGE_INFO} nodes { id body author { login } } }`;

/** A pending review is its author's unsent draft. The words that go with an approval ask for nothing. */
function commentsOf({ id, body, author, state, comments, ...rights }: z.infer<typeof review>): Comment[] {
  if (state === 'PENDING' || state === 'DISMISSED') return [];
  const asksForWork = rights.authorCanPushToRepository || rights.viewerDidAuthor;
  return [
    { id, author, text: body, asksForWork: asksForWork && state !== 'APPROVED' },
    ...comments.nodes.map((each) => ({
      id: each.id,
      author,
      text: each.body,
      file: each.path,
      line: each.line ?? each.originalLine ?? undefined,
      asksForWork,
    })),
  ];
}

export async function readComments(hub: Hub, url: string): Promise<Comment[]> {
  const reviews = await allPages(
    async (after) =>
      (await askPull(hub, url, REVIEWS, z.object({ reviews: pageOf(review).nullable() }), after)).reviews ?? undefined,
  );
  const plain = await allPages(
    async (after) =>
      (await askPull(hub, url, COMMENTS, z.object({ comments: pageOf(z.object(said)) }), after)).comments,
  );
  const all = [
    ...reviews.flatMap(commentsOf),
    ...plain.map(({ id, author, body }) => ({ id, author, text: body, asksForWork: false })),
  ];
  return all.filter(({ text }) => text.trim() !== '');
}

const word = z.string().nullish();
const check = z.object({
  name: z.string(),
  databaseId: z.number().nullish(),
  status: z.string().default('COMPLETED'),
  outcome: word,
  state: word,
  summary: word,
  checkSuite: z
    .object({
      app: z.object({ slug: z.string() }).nullable(),
      workflowRun: z.object({ workflow: z.object({ name: z.string() }) }).nullable(),
    })
    .optional(),
});
type Check = z.infer<typeof check>;
const CHECKS = `statusCheckRollup { commit { oid } contexts(first: 100, after: $after) {
  ${PAGE_INFO}
  nodes {
    ... on CheckRun { name databaseId status outcome: conclusion summary checkSuite { app { slug } workflowRun { workflow { name } } } }
    ... on StatusContext { name: context state summary: description }
  }
} }`;
const FAILED = ['FAILURE', 'ERROR', 'TIMED_OUT'];

export interface Failure {
  name: string;
  log: string;
}

/** Only GitHub Actions keeps a log, and that expires. What follows the last error there is the runner's clearing up. */
async function logOf(hub: Hub, repository: string, { checkSuite, databaseId, summary }: Check): Promise<string> {
  const log =
    checkSuite?.app?.slug === 'github-actions'
      ? await get(hub, `repos/${repository}/actions/jobs/${databaseId}/logs`).catch((error: unknown) => {
          if (error instanceof GitHubError && error.status !== undefined && error.status < 500) return undefined;
          throw error;
        })
      : undefined;
  const text = stripVTControlCharacters(log ?? summary ?? '').replace(/^\uFEFF?\d{4}-\d\d-\d\dT\S+Z ?/gm, '');
  const lastError = text.lastIndexOf('##[error]');
  return (lastError === -1 ? text : text.slice(0, lastError) + text.slice(lastError).split('\n', 1)[0])
    .trim()
    .slice(-LOG_LENGTH);
}

/** The checks of its head that have failed, once none is still to come. Of one that was run again, the last run counts. */
export async function readFailures(
  hub: Hub,
  url: string,
  { headRefOid, repository }: PullState,
  most: number,
): Promise<Failure[]> {
  const shape = z.object({
    statusCheckRollup: z
      .object({ commit: z.object({ oid: z.string() }).nullable(), contexts: pageOf(check) })
      .nullable(),
  });
  const all = await allPages(async (after) => {
    const { statusCheckRollup: rollup } = await askPull(hub, url, CHECKS, shape, after);
    return rollup?.commit?.oid === headRefOid ? rollup.contexts : undefined;
  });
  const nameOf = ({ name, checkSuite }: Check): string =>
    [checkSuite?.workflowRun?.workflow.name, name].filter(Boolean).join(' / ');
  const latest = [
    ...new Map(
      all.toSorted((a, b) => (a.databaseId ?? 0) - (b.databaseId ?? 0)).map((each) => [nameOf(each), each]),
    ).values(),
  ];
  if (latest.some(({ status, state }) => status !== 'COMPLETED' || state === 'PENDING')) return [];
  const failures: Failure[] = [];
  for (const each of latest.filter(({ outcome, state }) => FAILED.includes(outcome ?? state ?? '')).slice(0, most))
    failures.push({ name: nameOf(each), log: await logOf(hub, repository.nameWithOwner, each) });
  return failures;
}
