import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Machine } from './machine.ts';

const URL = 'http://github.localhost/me/app';

interface Variables {
  input: object;
  pr_number: number;
}

/**
 * As much of GitHub as `gh pr` asks for. The machine's `gh` reaches it through a socket in the scratch folder.
 */
export async function serveGitHub(box: Machine, repo: string, onDone: (cleanUp: () => void) => void = onTestFinished) {
  const pulls: Record<string, unknown>[] = [];
  const answer = (query: string, variables: Variables) => {
    if (query.includes('createPullRequest')) {
      const number = pulls.length + 1;
      const pullRequest = {
        ...variables.input,
        id: `pr${number}`,
        number,
        state: 'OPEN',
        url: `${URL}/pull/${number}`,
      };
      pulls.push(pullRequest);
      return { createPullRequest: { pullRequest } };
    }
    if (query.includes('pullRequest(')) return { repository: { pullRequest: pulls[variables.pr_number - 1] } };
    const nodes = pulls.filter(({ state }) => state === 'OPEN');
    if (query.includes('pullRequests(')) return { repository: { pullRequests: { nodes, totalCount: nodes.length } } };
    const repository = {
      id: 'repo',
      name: 'app',
      owner: { login: 'me' },
      viewerPermission: 'WRITE',
      defaultBranchRef: { name: 'main' },
    };
    return query.includes('repo_000') ? { viewer: { login: 'me' }, repo_000: repository } : { repository };
  };
  const server = createServer(async (request, response) => {
    const { query, variables } = (await json(request)) as { query: string; variables: Variables };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data: answer(query, variables) }));
  });
  const socket = join(box.dir, 'github.sock');
  await once(server.listen(socket), 'listening');
  onDone(() => void server.close());

  await box.gitIn(repo, 'remote', 'add', 'github', URL);
  box.write(join(box.home, '.config/gh/config.yml'), `http_unix_socket: ${socket}\n`);
  Object.assign(box.env, {
    GH_HOST: 'github.localhost',

    GH_TOKEN: 'made-up-token',
  });
  return { pulls };
}
