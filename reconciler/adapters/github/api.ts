/** GitHub's API, through the person's own `gh`, which has the login. */
import { execa } from 'execa';
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import type { Env } from '../git/run.ts';
import { cleanEnv } from '../shell/environment.ts';

const NOT_LOGGED_IN = 4;
/** GitHub asks for this long where it names no time. */
const LEAST_PAUSE_MS = 60_000;

/** One GitHub: github.com, or an Enterprise host. */
export interface Hub {
  host: string;
  env: Env;
  signal?: AbortSignal;
}

/** It has a hint only where it takes a person to mend it. */
export class GitHubError extends CroftError {
  readonly status?: number;
  /** When a rate limit ends. */
  readonly until?: number;

  constructor(message: string, { hint, status, until }: { hint?: string; status?: number; until?: number } = {}) {
    super('unavailable', message, hint);
    this.status = status;
    this.until = until;
  }
}

/** By login and host. Asking on during a limit can get a login banned. */
const limits = new Map<string, GitHubError>();
const limitKeyOf = ({ env, host }: Hub): string => `${env.HOME} ${host}`;

interface Reply {
  status: number;
  headers: Map<string, string>;
  body: string;
}

function readReply(output: string): Reply | undefined {
  const [head = '', status] = /^HTTP\/\S+ (\d{3})[^]*?\r?\n\r?\n/.exec(output) ?? [];
  if (status === undefined) return undefined;
  const fields = [...head.matchAll(/^([\w-]+): (.*?)\r?$/gm)].map(
    ([, name = '', value = '']) => [name.toLowerCase(), value] as const,
  );
  return { status: Number(status), headers: new Map(fields), body: output.slice(head.length) };
}

function noteLimit(hub: Hub, { headers }: Reply): GitHubError {
  const retryAt = Date.now() + Number(headers.get('retry-after')) * 1000;
  const resetAt = headers.get('x-ratelimit-remaining') === '0' ? Number(headers.get('x-ratelimit-reset')) * 1000 : NaN;
  const until = [retryAt, resetAt].find((time) => time > Date.now()) ?? Date.now() + LEAST_PAUSE_MS;
  const error = new GitHubError(
    `the rate limit of ${hub.host} is reached, until ${new Date(until).toTimeString().slice(0, 5)}`,
    { until },
  );
  limits.set(limitKeyOf(hub), error);
  return error;
}

const loggedOut = ({ host }: Hub): GitHubError =>
  new GitHubError(`gh is not logged in to ${host}`, { hint: `Run "gh auth login --hostname ${host}".` });

async function call(hub: Hub, args: string[], input = ''): Promise<Reply> {
  const limit = limits.get(limitKeyOf(hub));
  if (limit && Date.now() < (limit.until ?? 0)) throw limit;
  const run = await execa('gh', ['api', '--include', `--hostname=${hub.host}`, ...args], {
    cwd: '/',
    env: {
      ...cleanEnv(hub.env),
      GH_PROMPT_DISABLED: '1',
      GH_NO_UPDATE_NOTIFIER: '1',
      GH_FORCE_TTY: undefined,
      CLICOLOR_FORCE: '0',
    },
    extendEnv: false,
    input,
    reject: false,
    stripFinalNewline: false,
    timeout: 60_000,
    cancelSignal: hub.signal,
  });
  if (run.code === 'ENOENT') throw new GitHubError('gh was not found', { hint: 'Install the GitHub CLI.' });
  const reply = readReply(run.stdout);
  if (run.exitCode === NOT_LOGGED_IN || reply?.status === 401) throw loggedOut(hub);
  if (!reply)
    throw new GitHubError(`${hub.host} cannot be reached: ${oneLine(run.stderr || (run.shortMessage ?? ''), 200)}`);
  const { status, body } = reply;
  if (status === 429 || (status === 403 && /rate limit/i.test(body))) throw noteLimit(hub, reply);
  if (status >= 400)
    throw new GitHubError(
      `${hub.host} has answered ${status}: ${oneLine(run.stderr.replace(/^gh: /, '') || body, 200)}`,
      { status },
    );
  return reply;
}

/** `path` is below the REST API's root. */
export async function get(hub: Hub, path: string): Promise<string> {
  return (await call(hub, [path])).body;
}

const envelope = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).default([]),
});

/** What is not found comes as null, where `shape` allows that. */
export async function ask<Shape extends z.ZodType>(
  hub: Hub,
  query: string,
  variables: object,
  shape: Shape,
): Promise<z.output<Shape>> {
  const reply = await call(hub, ['graphql', '--input=-'], JSON.stringify({ query, variables }));
  const { data, errors } = envelope.parse(JSON.parse(reply.body));
  if (errors.some(({ type }) => type?.startsWith('RATE_LIMIT'))) throw noteLimit(hub, reply);
  const parsed = shape.safeParse(data);
  if (parsed.success) return parsed.data;
  const [{ type, message } = { message: 'a reply that Croft cannot read' }] = errors;
  const hint =
    type === undefined || type === 'SERVICE_UNAVAILABLE'
      ? undefined
      : 'See to that on GitHub, or with "gh auth status".';
  throw new GitHubError(`${hub.host} has answered: ${oneLine(message, 300)}`, { hint });
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

export interface Page<Node> {
  nodes: Node[];
  pageInfo?: { hasNextPage: boolean; endCursor: string | null };
}

/** A node that the login may not see is null. */
export function pageOf<Node extends z.ZodType>(node: Node): z.ZodType<Page<z.output<Node>>> {
  return z.object({
    nodes: z
      .array(node.nullable())
      .nullable()
      .transform((nodes) => nodes?.filter((each) => each !== null) ?? []),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }).optional(),
  });
}

export async function allPages<Node>(
  readPage: (after: string | null) => Promise<Page<Node> | undefined>,
): Promise<Node[]> {
  const all: Node[] = [];
  for (let after: string | null = null; ;) {
    const page: Page<Node> | undefined = await readPage(after);
    all.push(...(page?.nodes ?? []));
    if (!page?.pageInfo?.hasNextPage) return all;
    after = page.pageInfo.endCursor;
  }
}

/** Null for an account that has been deleted. */
export const actor = z
  .object({ login: z.string() })
  .nullable()
  .transform((user) => user?.login);
