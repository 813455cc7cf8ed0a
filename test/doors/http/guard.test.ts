import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { createGuard } from '../../../reconciler/doors/http/guard.ts';
import { bearer, fetchLoggedIn } from '../../support/login.ts';
import { sandbox, until } from '../../support/sandbox.ts';

async function statusOf(url: string, headers: Record<string, string>, method = 'GET') {
  const [response] = await once(request(url, { method, headers }).end(), 'response');
  return response.resume().statusCode;
}

function socketStatus(url: string, headers: Record<string, string>) {
  return new Promise((resolve) => {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`, { headers });
    socket.on('open', () => {
      socket.close();
      resolve(101);
    });
    socket.on('unexpected-response', (_request, response) => resolve(response.statusCode));
  });
}

it('refuses a foreign Host or Origin, on HTTP and on /ws', async () => {
  const { url } = await (await sandbox()).up();
  const foreign = [
    { host: 'evil.example' },
    { host: 'localhost.evil.example' },
    { origin: 'http://evil.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
  ];
  for (const headers of foreign.map((each) => ({ ...bearer(url), ...each }))) {
    const statuses = [
      statusOf(`${url}/`, headers),
      statusOf(`${url}/api/root/activate`, headers, 'POST'),
      socketStatus(url, headers),
    ];
    expect(await Promise.all(statuses)).toEqual([403, 403, 403]);
  }
  expect([
    await statusOf(`${url}/api/root/activate`, { ...bearer(url), origin: url }, 'POST'),
    await socketStatus(url, { ...bearer(url), origin: url }),
  ]).toEqual([200, 101]);
});

it('refuses to listen beyond loopback without a token', async () => {
  const box = await sandbox();
  expect(await box.run(['up', '--host', '0.0.0.0'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('needs CROFT_TOKEN'),
  });
  expect(() => createGuard('127.0.0.1', { env: { CROFT_HOSTS: 'croft.example' }, stateDir: '' })).toThrow(
    'needs CROFT_TOKEN',
  );
});

it.each([
  ['192.0.2.7:3460', true],
  ['croft.example', true],
  ['evil.example', false],
])('beyond loopback, Host %s is allowed: %s', async (host, allowed) => {
  const box = await sandbox({ env: { CROFT_TOKEN: 'secret', CROFT_HOSTS: 'Croft.example' } });
  const guard = createGuard('0.0.0.0', box.open());
  expect(guard.refusal({ headers: { host } } as never) === undefined).toBe(allowed);
});

it.each([{}, { CROFT_TOKEN: 'secret' }])(
  'admits a bearer and a browser that has logged in, and nobody else: %j',
  async (env) => {
    const box = await sandbox({ env });
    const { url } = await box.up();
    const token = await box.croft('token');
    expect(token).toBe(env.CROFT_TOKEN ?? box.read('.git/croft/secrets/key').trim());
    const both = (headers: Record<string, string>) =>
      Promise.all([statusOf(`${url}/api/projects`, headers), socketStatus(url, headers)]);
    const logIn = (token: string) =>
      fetch(`${url}/login?next=//evil.example`, {
        method: 'POST',
        body: new URLSearchParams({ token }),
        redirect: 'manual',
      });
    expect(await both({})).toEqual([401, 401]);
    for (const wrong of ['wrong', '', 'undefined'])
      expect(await both({ authorization: `Bearer ${wrong}` })).toEqual([401, 401]);
    expect(await both({ authorization: `Bearer ${token}` })).toEqual([200, 101]);
    expect([await statusOf(`${url}/`, {}), (await logIn('wrong')).status, (await logIn('')).status]).toEqual([
      302, 401, 401,
    ]);

    const { headers } = await logIn(token);
    expect(headers.get('location')).toBe('/');
    expect(await both({ cookie: headers.get('set-cookie')!.split(';')[0] })).toEqual([200, 101]);
  },
);

it('answers bad requests as {error, code}, and refuses a large body', async () => {
  const { url, api } = await (await sandbox()).up();
  expect(await api('GET', '/api/projects/nope')).toMatchObject({ status: 404, body: { code: 'not_found' } });
  expect((await api('GET', '/api/projects/..%2F..')).status).toBe(404);
  expect(await api('PUT', '/api/root', { status: 'gone' })).toMatchObject({ status: 400, body: { code: 'invalid' } });
  expect((await api('PUT', '/api/root', { permissionMode: 'plan' })).status).toBe(400);
  expect((await fetchLoggedIn(`${url}/api/projects`, { method: 'POST', body: '{' })).status).toBe(400);
  expect(await statusOf(`${url}/api/projects`, { ...bearer(url), 'content-length': '2000000' }, 'POST')).toBe(413);
});

it('switches by /ws, HTTP or the command, and tells every page', async () => {
  const box = await sandbox();
  await box.croft('new', 'bees');
  const { url, api } = await box.up();
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`, { headers: bearer(url) });
  const switches: string[] = [];
  socket.on('message', (data: Buffer) => {
    const message = JSON.parse(data.toString());
    if (message.type === 'project_switched') switches.push(message.project);
  });
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'switch_project', project: 'bees' }));
  await until(() => switches.length === 1);
  await api('POST', '/api/root/activate');
  await box.croft('switch', 'bees');
  await expect.poll(() => switches).toEqual(['bees', 'default', 'bees']);
  expect((await api('GET', '/api/projects')).body.active_project).toBe('bees');
  socket.close();
});
