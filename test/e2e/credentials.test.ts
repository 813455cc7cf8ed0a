import { join } from 'node:path';
import { expect, it } from 'vitest';
import { filesWith } from '../support/files.ts';
import { httpRemote, PASSWORD, USER } from '../support/http-remote.ts';
import { fetchLoggedIn } from '../support/login.ts';
import { sandbox } from '../support/sandbox.ts';

const SECRET = /s3cret/;

async function withRemote() {
  const box = await sandbox();
  await box.repo('hive');
  const remote = await httpRemote(box);
  return { box, remote, bare: remote.url('hive'), url: remote.url('hive', `${USER}:${PASSWORD}`) };
}

it('clones with the credentials in a URL at every door, says so, and keeps them nowhere', async () => {
  const { box, remote, bare, url } = await withRemote();
  await box.git('config', '--global', 'credential.helper', 'store');
  for (const name of ['promoted', 'posted']) await box.croft('new', name);
  const server = await box.up();
  const form = (fields: Record<string, string>) =>
    fetchLoggedIn(`${server.url}/new/`, { method: 'POST', body: new URLSearchParams(fields) }).then((page) =>
      page.text(),
    );

  const answers = [
    await box.croft('new', 'made', '--repo', url),
    await box.croft('promote', 'promoted', url),
    JSON.stringify(await server.api('POST', '/api/projects', { name: 'api', repo: url })),
    JSON.stringify(await server.api('POST', '/api/projects/posted/promote', { repo: url })),
  ];
  for (const answer of answers) expect(answer).toContain('served this one clone, and were not saved');
  answers.push(
    await form({ name: 'form', repo: url }),
    await form({ name: 'made', repo: ` ${url}` }),
    await form({ name: 'wrong', repo: remote.url('hive', 'me:wrong-s3cret') }),
    (await box.run(['new', 'typo', '--repo', url.replace('http', 'htp')])).all,
  );
  for (const key of ['made', 'promoted', 'api', 'posted', 'form']) {
    expect(box.read(`${key}/project.yaml`)).toContain(`repo: ${bare}`);
    expect(await box.gitIn(`${key}/hive`, 'remote', 'get-url', 'origin')).toBe(bare);
  }
  expect(await box.json('check')).toEqual({ problems: [] });
  await server.stop();
  expect([...answers, server.output(), await box.git('log', '-p', '--all')].join('\n')).not.toMatch(SECRET);
  expect(filesWith(box.dir, SECRET)).toEqual([]);
});

it('takes one word before the "@" as a token, or else as a name whose password git knows', async () => {
  const { box, remote } = await withRemote();
  remote.rules.logins.push('t0ken:');
  await box.croft('new', 'token', '--repo', remote.url('hive', 't0ken'));
  await remote.admit(box);
  await box.croft('new', 'name', '--repo', remote.url('hive', USER));
  expect([box.exists('token/hive/README.md'), box.exists('name/hive/README.md')]).toEqual([true, true]);
  expect(filesWith(box.dir, /t0ken/)).toEqual([]);
});

it('warns of credentials in a hand-written file, clones with them, and shows them nowhere', async () => {
  const { box, url } = await withRemote();
  box.write('bees/project.yaml', `repo: ${url}\n`);
  const shown = [await box.croft('plan'), await box.croft('reconcile'), await box.croft('status', '--json')];
  expect(box.exists('bees/hive/README.md')).toBe(true);
  const { problems } = await box.json('check');
  expect(problems).toContainEqual(expect.objectContaining({ code: 'repo_credentials', severity: 'warning', line: 1 }));

  const server = await box.up();
  const pages = ['', 'settings/', 'changes/', 'files/project.yaml', 'raw/project.yaml', 'download/project.yaml'];
  const others = [
    '/',
    '/root/changes/',
    '/search/?q=repo',
    '/api/projects',
    '/api/projects/bees/files?path=project.yaml',
  ];
  for (const path of [...pages.map((page) => `/p/bees/${page}`), ...others]) {
    const response = await fetchLoggedIn(server.url + path);
    expect([response.status, await response.text()], path).toEqual([200, expect.not.stringMatching(SECRET)]);
  }
  await server.stop();
  await box.croft('build', '--out', join(box.dir, 'out'));
  expect(shown.join('\n')).not.toMatch(SECRET);
  expect(filesWith(box.dir, SECRET)).toEqual(['root/bees/project.yaml']);
});

it('keeps a checkout that was cloned with its credentials working, also once they leave the file', async () => {
  const { box, url, bare } = await withRemote();
  box.write('bees/project.yaml', `repo: ${url}\n`);
  await box.gitIn('bees', 'clone', url);
  box.write('bees/hive/.git/croft-repo', `${url}\n`);
  expect((await box.json('reconcile')).problems).toEqual([]);
  box.write('bees/project.yaml', `repo: ${bare}\n`);
  expect((await box.json('reconcile')).problems).toEqual([]);
  await box.gitIn('bees/hive', 'fetch');
});
