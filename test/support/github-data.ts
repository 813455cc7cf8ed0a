/** What the stand-in for GitHub holds, and how that looks to its GraphQL API. A test changes the data as people would. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

type Fields = Record<string, any>; // oxlint-disable-line typescript/no-explicit-any

export interface Hub {
  site: string;
  /** By full name, each repository's folder. */
  dirs: Record<string, string>;
  /** Each has its API's fields, and `reviews`, `comments` and `checks` as lists. A check has the `commit` that it is of. */
  pulls: Fields[];
  /** Likewise, with `labels` and `events`. */
  issues: Fields[];
  pushers: string[];
  /** By job. */
  logs: Record<string, string>;
  mutations: string[];
}

const user = (login: string | null) => login && { __typename: 'User', login };

function connection(all: object[] = []) {
  return ({ first, last, after }: Fields) => {
    if (Math.max(first ?? 0, last ?? 0) > 100) throw new Error('Requesting that many records exceeds the limit of 100');
    const from = last ? Math.max(0, all.length - last) : Number(after ?? 0);
    const nodes = all.slice(from, from + (first ?? last ?? 0));
    const end = from + nodes.length;
    return { nodes, totalCount: all.length, pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
  };
}

const repositoryOf = ({ url }: Fields): string => new URL(url).pathname.split('/').slice(1, 3).join('/');

function tipOf({ dirs }: Hub, repository: string, branch: string) {
  const file = join(dirs[repository] ?? '', 'refs/heads', branch);
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

function rollupOf(checks: Fields[], oid: string) {
  const nodes = checks.map(({ id, name, status = 'COMPLETED', conclusion }) => ({
    __typename: 'CheckRun',
    databaseId: id,
    name,
    status,
    conclusion,
    checkSuite: { app: { slug: 'github-actions' }, workflowRun: { workflow: { name: 'CI' } } },
  }));
  const checkRunCountsByState = nodes.map(({ status, conclusion }) => ({ state: conclusion ?? status, count: 1 }));
  const state = nodes.some(({ conclusion }) => conclusion === 'FAILURE') ? 'FAILURE' : 'PENDING';
  return {
    state,
    commit: { oid },
    contexts: (args: Fields) => ({ ...connection(nodes)(args), checkRunCountsByState }),
  };
}

function pullOf(hub: Hub, pull: Fields) {
  const { from = repositoryOf(pull), reviews = [], comments = [], checks = [] } = pull;
  const headRefOid = (pull.headRefOid = tipOf(hub, from, pull.headRefName) ?? pull.headRefOid ?? '0'.repeat(40));
  // GitHub closes a pull request whose base is deleted.
  if (pull.baseRefName !== 'main' && pull.state === 'OPEN' && !tipOf(hub, repositoryOf(pull), pull.baseRefName))
    pull.state = 'CLOSED';
  const own = checks.filter(({ commit }: Fields) => commit === headRefOid);
  const said = (each: Fields) => ({ body: '', ...each, author: user(each.author) });
  const reviewOf = (review: Fields) => ({
    state: 'COMMENTED',
    ...said(review),
    authorCanPushToRepository: hub.pushers.includes(review.author),
    viewerDidAuthor: review.author === 'me',
    comments: connection(review.comments?.map((each: Fields) => said({ author: review.author, ...each }))),
  });
  return {
    __typename: 'PullRequest',
    isInMergeQueue: false,
    mergeable: 'MERGEABLE',
    updatedAt: '2026-01-01T00:00:00Z',
    ...pull,
    isDraft: pull.draft ?? false,
    repository: { nameWithOwner: repositoryOf(pull) },
    headRepository: { nameWithOwner: from },
    totalCommentsCount: comments.length,
    reviews: connection(reviews.map(reviewOf)),
    comments: connection(comments.map(said)),
    statusCheckRollup: own.length > 0 ? rollupOf(own, headRefOid) : null,
  };
}

function issueOf({ site }: Hub, issue: Fields) {
  const {
    number,
    author = 'ann',
    events = [{ label: 'croft', actor: 'ann', createdAt: '2026-01-02T00:00:00Z' }],
  } = issue;
  const eventOf = ({ label, actor, createdAt }: Fields) =>
    label
      ? { __typename: 'LabeledEvent', label: { name: label }, actor: user(actor), createdAt }
      : { __typename: 'RenamedTitleEvent', createdAt };
  return {
    state: 'OPEN',
    labels: ['croft'],
    title: `Bug ${number}`,
    body: '',
    updatedAt: new Date(Date.UTC(2026, 1, 1, 0, number)).toISOString(),
    viewerCanClose: true,
    ...issue,
    id: String(number),
    url: `${site}/me/app/issues/${number}`,
    author: user(author),
    timelineItems: connection(events.map(eventOf)),
  };
}

function createPull(hub: Hub, { repositoryId: into, headRefName, ...input }: Fields) {
  const [branch, owner] = headRefName.split(':').toReversed();
  const from = owner ? `${owner}/app` : into;
  if (!tipOf(hub, from, branch)) throw new Error("Head sha can't be blank");
  if (input.baseRefName !== 'main' && !tipOf(hub, into, input.baseRefName))
    throw new Error('Base ref must be a branch');
  const isTwin = (each: Fields) =>
    each.state === 'OPEN' && each.from === from && each.headRefName === branch && repositoryOf(each) === into;
  if (hub.pulls.some(isTwin)) throw new Error(`A pull request already exists for ${headRefName}.`);
  const number = hub.pulls.length + 1;
  return hub.pulls[
    hub.pulls.push({
      ...input,
      from,
      headRefName: branch,
      id: `pr${number}`,
      state: 'OPEN',
      url: `${hub.site}/${into}/pull/${number}`,
    }) - 1
  ];
}

export function rootOf(hub: Hub) {
  const change = (name: string, make: (input: Fields) => Fields) => ({
    [name]: ({ input }: Fields) => (hub.mutations.push(name), { pullRequest: pullOf(hub, make(input)) }),
  });
  const setting = (fields: Fields) => (input: Fields) =>
    Object.assign(
      hub.pulls.find(({ id }) => id === input.pullRequestId)!,
      input,
      fields,
    );
  const issues = () => hub.issues.map((issue) => issueOf(hub, issue));
  return {
    repository: ({ owner, name }: Fields) => ({
      id: `${owner}/${name}`,
      pullRequests(args: Fields) {
        const all = hub.pulls
          .filter((pull) => repositoryOf(pull) === `${owner}/${name}`)
          .map((pull): Fields => pullOf(hub, pull));
        return connection(
          all.filter(({ headRefName, state }) => headRefName === args.headRefName && args.states.includes(state)),
        )(args);
      },
      issue: ({ number }: Fields) => issues().find(({ id }) => id === String(number)),
      issues({ filterBy: { labels, states, since }, ...args }: Fields) {
        const found = issues().filter(
          (each) => states.includes(each.state) && each.labels.includes(labels[0]) && each.updatedAt >= (since ?? ''),
        );
        return connection(found.sort((a, b) => a.updatedAt.localeCompare(b.updatedAt)))(args);
      },
    }),
    resource: ({ url }: Fields) => hub.pulls.filter((pull) => pull.url === url).map((pull) => pullOf(hub, pull))[0],
    ...change('createPullRequest', (input) => createPull(hub, input)),
    ...change('updatePullRequest', setting({})),
    ...change('closePullRequest', setting({ state: 'CLOSED' })),
    ...change('markPullRequestReadyForReview', setting({ draft: false })),
    ...change('convertPullRequestToDraft', setting({ draft: true })),
    closeIssue({ input }: Fields) {
      hub.mutations.push('closeIssue');
      return {
        issue: issueOf(
          hub,
          Object.assign(
            hub.issues.find(({ number }) => String(number) === input.issueId)!,
            { state: 'CLOSED' },
          ),
        ),
      };
    },
  };
}
