import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import type { Sandbox } from './sandbox.ts';

export const USER = 'me';
export const PASSWORD = 'made-up-s3cret';

/** Real git over HTTP on loopback, for the repositories in `host`'s remotes folder. Every request needs the password. */
export async function httpRemote(host: Sandbox) {
  const dir = join(host.dir, 'remotes');
  mkdirSync(dir, { recursive: true });
  /** Change these to change how it answers. `logins` are as in `user:password`. */
  const rules = { logins: [`${USER}:${PASSWORD}`], readOnly: false, silent: false, isPublic: false };

  async function serve(request: IncomingMessage, response: ServerResponse) {
    if (rules.silent) return;
    const { pathname, search } = new URL(request.url ?? '', 'http://host');
    const login = Buffer.from(request.headers.authorization?.replace('Basic ', '') ?? '', 'base64').toString();
    const input = await buffer(request);
    const isOpen = rules.isPublic && !request.url?.includes('git-receive-pack');
    if (!isOpen && !rules.logins.includes(login))
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    if (rules.readOnly && request.url?.includes('git-receive-pack')) return response.writeHead(403).end();
    const env = {
      ...host.env,
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: USER,
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: String(request.headers['git-protocol'] ?? ''),
    };
    const options = { env, extendEnv: false, input, encoding: 'buffer', stripFinalNewline: false } as const;
    const output = Buffer.from((await execa('git', ['http-backend'], { ...options, reject: false })).stdout);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
    return response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
  }

  const server = createServer((request, response) => void serve(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);

  return {
    rules,
    serve,
    close,
    /** `login` goes before the "@". */
    url: (name: string, login?: string) => `http://${login === undefined ? '' : `${login}@`}${address}/${name}`,
    /** Gives a machine's git a credential helper that knows this password. */
    async admit(box: Sandbox, password = PASSWORD) {
      box.write(join(box.home, '.git-credentials'), `http://${USER}:${password}@${address}\n`);
      await box.gitIn(box.dir, 'config', '--global', 'credential.helper', 'store');
    },
  };
}
