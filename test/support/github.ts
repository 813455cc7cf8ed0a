/**
 * A stand-in for GitHub, which the machine's real `gh` reaches through a socket in the scratch folder. Queries run against
 * GitHub's published schema, so one that GitHub would refuse fails here too. Its repositories are bare ones on disk.
 */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { buildSchema, graphql, type GraphQLSchema } from 'graphql';
import { onTestFinished } from 'vitest';
import { packageDir } from '../../reconciler/package.ts';
import { type Hub, rootOf } from './github-data.ts';
import type { Machine } from './machine.ts';

let schema: GraphQLSchema | undefined;

interface Options {
  host?: string;
  onDone?: (cleanUp: () => void) => void;
}

/** `repo` is a checkout whose `origin` becomes the repository me/app. */
export async function serveGitHub(
  box: Machine,
  repo: string,
  { host = 'github.localhost', onDone = onTestFinished }: Options = {},
) {
  const source = join(packageDir, 'node_modules/@octokit/graphql-schema/schema.graphql');
  schema ??= buildSchema(readFileSync(source, 'utf8'), { assumeValid: true });
  const hub: Hub = {
    site: `http://${host}`,
    dirs: {},
    pulls: [],
    issues: [],
    pushers: ['me', 'ann'],
    logs: {},
    mutations: [],
  };
  const calls: string[] = [];
  const trouble: { reply?: [status: number, headers: Record<string, string>, body: object] } = {};

  function rest(path: string, response: ServerResponse) {
    const [, login] = /collaborators\/(.+)\/permission$/.exec(path) ?? [];
    const [, job] = /actions\/jobs\/(\d+)\/logs$/.exec(path) ?? [];
    const [, blob] = /^\/blob\/(\d+)$/.exec(path) ?? [];
    if (login) return response.end(JSON.stringify({ permission: hub.pushers.includes(login) ? 'write' : 'read' }));
    if (job in hub.logs) return response.writeHead(302, { location: `http://blobs.${host}/blob/${job}` }).end();
    if (blob) return response.setHeader('content-type', 'text/plain').end(hub.logs[blob]);
    return response.writeHead(404).end('{"message":"Not Found"}');
  }

  const server = createServer(async (request, response) => {
    // Over a socket, gh asks to close the connection. A reply before the end of its request could fail its write.
    // The gh of a Croft that was killed can send half a request.
    const body = await json(request).catch(() => ({}));
    calls.push(request.url!);
    response.setHeader('content-type', 'application/json');
    if (trouble.reply)
      return response.writeHead(trouble.reply[0], trouble.reply[1]).end(JSON.stringify(trouble.reply[2]));
    if (!request.url!.endsWith('/graphql')) return rest(request.url!, response);
    const { query = '', variables } = body as {
      query?: string;
      variables?: Record<string, unknown>;
    };
    const { data, errors } = await graphql({
      schema: schema!,
      source: query,
      variableValues: variables,
      rootValue: rootOf(hub),
    });
    response.end(
      JSON.stringify({ data, errors: errors?.map(({ message, path }) => ({ type: 'UNPROCESSABLE', message, path })) }),
    );
  });
  const socket = join(box.dir, 'github.sock');
  await once(server.listen(socket), 'listening');
  onDone(() => void server.close());

  /** Gives a remote on disk its address on GitHub. */
  async function publish(machine: Machine, checkout: string, remote: string, name: string) {
    hub.dirs[name] = await machine.gitIn(checkout, 'remote', 'get-url', remote);
    await machine.gitIn(checkout, 'remote', 'set-url', remote, `${hub.site}/${name}.git`);
    await machine.gitIn(checkout, 'config', `url.${hub.dirs[name]}.insteadOf`, `${hub.site}/${name}.git`);
    machine.write(join(machine.home, '.config/gh/config.yml'), `http_unix_socket: ${socket}\n`);
    machine.write(join(machine.home, '.config/gh/hosts.yml'), `${host}:\n  user: me\n  oauth_token: made-up-token\n`);
  }
  await publish(box, repo, 'origin', 'me/app');
  return Object.assign(hub, { calls, trouble, publish });
}
