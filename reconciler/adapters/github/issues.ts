/** Issues, and who may start work with one. */
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { actor, allPages, ask, get, GitHubError, PAGE_INFO, pageOf } from './api.ts';
import { fullNameOf, type Repository } from './forge.ts';

const event = z.object({
  createdAt: z.string(),
  actor: actor.optional(),
  label: z.object({ name: z.string() }).optional(),
});
const issue = z.object({
  id: z.string(),
  number: z.number(),
  url: z.string(),
  state: z.string(),
  title: z.string(),
  body: z.string(),
  author: actor,
  updatedAt: z.string(),
  lastEditedAt: z.string().nullable(),
  viewerCanClose: z.boolean(),
  /** Its labellings, and the changes of its title. */
  timelineItems: pageOf(event),
});
export type Issue = z.infer<typeof issue>;

const FIELDS = `id number url state title body updatedAt lastEditedAt viewerCanClose author { login }
  timelineItems(last: 50, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]) {
    nodes { ... on LabeledEvent { createdAt actor { login } label { name } } ... on RenamedTitleEvent { createdAt } }
  }`;

const LIST = `query($owner: String!, $name: String!, $label: String!, $since: DateTime, $after: String) {
  repository(owner: $owner, name: $name) {
    issues(first: 100, after: $after, orderBy: { field: UPDATED_AT, direction: ASC }, filterBy: { labels: [$label], states: [OPEN], since: $since }) {
      ${PAGE_INFO} nodes { ${FIELDS} }
    }
  }
}`;

/** The open issues with this label that have changed at or after `since`, the latest last. */
export function listLabelled(repository: Repository, label: string, since?: string): Promise<Issue[]> {
  const { owner, name } = repository;
  const shape = z.object({ repository: z.object({ issues: pageOf(issue) }) });
  return allPages(
    async (after) => (await ask(repository, LIST, { owner, name, label, since, after }, shape)).repository.issues,
  );
}

export async function readIssue(repository: Repository, number: number): Promise<Issue> {
  const { owner, name } = repository;
  const query = `query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issue(number: $number) { ${FIELDS} } } }`;
  const shape = z.object({ repository: z.object({ issue: issue.nullable() }) });
  const found = (await ask(repository, query, { owner, name, number }, shape)).repository.issue;
  if (!found) throw new CroftError('not_found', `${fullNameOf(repository)} has no issue ${number}`);
  return found;
}

/** Undefined for an address that is no issue's of this repository. */
export function numberOfIssue(repository: Repository, url: string): number | undefined {
  const [, place, number] = /^https?:\/\/(.+)\/issues\/(\d+)\/?$/.exec(url) ?? [];
  return place?.toLowerCase() === `${repository.host}/${fullNameOf(repository)}`.toLowerCase()
    ? Number(number)
    : undefined;
}

export async function closeIssue(repository: Repository, { id }: Issue): Promise<void> {
  const query = 'mutation($id: ID!) { closeIssue(input: { issueId: $id, stateReason: COMPLETED }) { issue { id } } }';
  await ask(repository, query, { id }, z.object({ closeIssue: z.object({}) }));
}

/** GitHub tells that only to a login that may push itself. To any other, only the owner is known to. */
export async function mayPush(repository: Repository, login: string | undefined): Promise<boolean> {
  if (login === undefined || login.toLowerCase() === repository.owner.toLowerCase()) return login !== undefined;
  try {
    const reply = await get(
      repository,
      `repos/${fullNameOf(repository)}/collaborators/${encodeURIComponent(login)}/permission`,
    );
    return ['admin', 'write'].includes(z.object({ permission: z.string() }).parse(JSON.parse(reply)).permission);
  } catch (error) {
    if (error instanceof GitHubError && (error.status === 403 || error.status === 404)) return false;
    throw error;
  }
}

/** Who last gave it the label, and whether its text has changed since. Times have only seconds, so one that is equal counts. */
export function readLabelling(
  { timelineItems: { nodes }, lastEditedAt }: Issue,
  label: string,
): { by?: string; isEdited: boolean } {
  const labelling = nodes.findLast((each) => each.label?.name.toLowerCase() === label.toLowerCase());
  const edits = [lastEditedAt, ...nodes.filter((each) => !each.label).map(({ createdAt }) => createdAt)];
  return { by: labelling?.actor, isEdited: edits.some((at) => at !== null && at >= (labelling?.createdAt ?? '')) };
}
