import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { addProject, MARKUP } from '../../site/fixture.ts';
import { bearer, fetchLoggedIn } from '../../support/login.ts';
import { sandbox, until } from '../../support/sandbox.ts';

const CHUNKED = { 'transfer-encoding': 'chunked' };

async function post(url: string, fields: Record<string, string>, more: Record<string, string> = bearer(url)) {
  const headers = { 'content-type': 'application/x-www-form-urlencoded', ...more };
  const sent = request(url, { method: 'POST', headers, agent: false }).end(String(new URLSearchParams(fields)));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return { status: response.statusCode, headers: response.headers, html: await text(response) };
}

it('creates the project that the JSON route would, taking blank fields as absent', async () => {
  const box = await sandbox();
  const { url, api, output } = await box.up();
  const started = output();
  await api('POST', '/api/projects', { name: 'one' });
  expect(
    await post(`${url}/new/`, { name: ' two ', summary: '', repo: ' ', path: '' }, { ...bearer(url), ...CHUNKED }),
  ).toMatchObject({
    status: 303,
    headers: { location: '/p/two/' },
  });
  expect(box.read('two/project.yaml')).toBe(box.read('one/project.yaml').replace(/\bone\b/g, 'two'));
  expect(output().slice(started.length)).not.toMatch(/error/i);
});

it('refuses with the status and words of the JSON route, and keeps markup as text', async () => {
  const box = await sandbox();
  addProject(box, 'garden', { name: MARKUP });
  const { url } = await box.up();
  const refusals = [
    ['/new/', { name: 'Garden', summary: `">${MARKUP}` }, 409, 'Choose another name'],
    ['/new/', { name: `">${MARKUP}`, path: `/${MARKUP}` }, 400, 'Name an existing directory'],
    ['/new/', { name: ' ' }, 400, 'name'],
    ['/switch/', { project: MARKUP, q: `">${MARKUP}` }, 404, 'img src=x'],
    ['/switch/', { project: '' }, 400, 'project'],
  ] as const;
  for (const [path, fields, expected, words] of refusals) {
    const { status, headers, html } = await post(url + path, fields);
    expect(status, words).toBe(expected);
    expect(/role="alert">([^<]+)/.exec(html)?.[1]).toContain(words);
    expect(html.replace(/="[^"]*"/g, '')).not.toContain('<img src=x');
    expect(headers['content-type']).toBe('text/html; charset=utf-8');
    expect(headers['content-security-policy']).toContain("frame-ancestors 'none'");
  }
});

it('keeps the forms behind the guard and the size limit, and serves them behind a proxy', async () => {
  const box = await sandbox({ env: { CROFT_TOKEN: 'secret', CROFT_HOSTS: 'croft.example' } });
  const { url } = await box.up();
  const token = { authorization: 'Bearer secret' };
  const proxied = { ...token, host: 'croft.example', origin: 'https://croft.example', 'x-forwarded-proto': 'https' };
  for (const [path, fields] of [
    ['/new/', { name: 'shed' }],
    ['/switch/', { project: 'shed' }],
  ] as const) {
    const statusWith = async (headers: Record<string, string>, more = {}) =>
      (await post(url + path, { ...fields, ...more }, headers)).status;
    expect(await statusWith({})).toBe(401);
    expect(await statusWith({ ...token, origin: 'https://evil.example' })).toBe(403);
    expect(await statusWith({ ...token, host: 'evil.example' })).toBe(403);
    expect(await statusWith({ ...token, 'content-length': '2000000' })).toBe(413);
    expect(await statusWith({ ...token, ...CHUNKED }, { summary: 'x'.repeat(1024 * 1024) })).toBe(413);
    expect(await post(url + path, fields, proxied)).toMatchObject({ status: 303, headers: { location: '/p/shed/' } });
  }
  for (const path of ['/_image', '/_server-islands/x', '/create', '/home', '/new/x']) {
    expect((await post(url + path, {}, token)).status, path).toBe(404);
  }
});

it('still ends on a stray rejection once the adapter is loaded', async () => {
  const box = await sandbox();
  const stray = "process.on('SIGUSR2', () => Promise.reject(new Error('stray')))";
  const server = await box.up([], { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(stray)}` });
  expect((await post(`${server.url}/switch/`, { project: 'default' })).headers.location).toBe('/root/');
  process.kill(server.pid, 'SIGUSR2');
  expect(await server.ended).toBe(1);
});

it('offers 50 of 1,000 projects to switch to, and finds any other', async () => {
  const box = await sandbox();
  for (let index = 0; index < 1000; index++) addProject(box, `plot-${index}`);
  const { url } = await box.up();
  const page = async (query: string) => (await fetchLoggedIn(`${url}/switch/${query}`)).text();
  await until(async () => (await page('')).includes('951 more'));
  expect((await page('')).match(/name="project"/g)).toHaveLength(50);
  expect((await page('?q=plot-9')).match(/name="project" value="[^"]+"/)?.[0]).toContain('"plot-9"');
});

it('leaves the forms out of an export', async () => {
  const box = await sandbox();
  addProject(box, 'garden');
  await box.croft('build', '--out', box.path('../out'));
  const files = readdirSync(box.path('../out'), { recursive: true, encoding: 'utf8' });
  expect(files).toContain('p/garden/index.html');
  for (const file of files.filter((name) => name.endsWith('.html'))) {
    expect(box.read(`../out/${file}`), file).not.toMatch(/method="post"|new\/|switch\//);
  }
});
