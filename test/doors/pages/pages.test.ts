import { readdirSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { addProject } from '../../site/fixture.ts';
import { fetchLoggedIn } from '../../support/login.ts';
import { type Sandbox, sandbox, until } from '../../support/sandbox.ts';

const SITE = '.git/croft/site';

function versions(box: Sandbox) {
  const files = readdirSync(box.path(SITE), { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.html'),
  );
  return new Map(files.map((file) => [file, statSync(box.path(`${SITE}/${file}`), { bigint: true }).mtimeNs]));
}

it('regenerates only the pages that a change touches', async () => {
  const box = await sandbox({ timings: { firstPagesMs: 0 } });
  for (const slug of ['garden', 'shed']) addProject(box, slug);
  await box.croft('reconcile');
  const rewrittenBy = async (change: () => void) => {
    const before = versions(box);
    change();
    await box.croft('reconcile');
    return [...versions(box)].flatMap(([file, time]) => (before.get(file) === time ? [] : [file])).sort();
  };

  expect(await rewrittenBy(() => {})).toEqual([]);
  expect(await rewrittenBy(() => box.write('garden/OVERVIEW.md', 'Tomatoes'))).toEqual(['p/garden/index.html']);
  expect(await rewrittenBy(() => truncateSync(box.path(`${SITE}/p/shed/index.html`), 100))).toEqual([
    'p/shed/index.html',
  ]);
  expect(await rewrittenBy(() => rmSync(box.path('shed'), { recursive: true }))).toEqual([
    'index.html',
    'manage/index.html',
  ]);
  expect(box.exists(`${SITE}/p/shed`)).toBe(false);
});

it('generates pages without being asked, and follows a save', async () => {
  const box = await sandbox({ timings: { firstPagesMs: 0 } });
  for (const slug of ['garden', 'shed']) addProject(box, slug);
  const { url } = await box.up();
  await until(() => box.exists(`${SITE}/index.html`) && box.exists(`${SITE}/p/shed/settings/index.html`));
  box.write('garden/OVERVIEW.md', 'Tomatoes');
  await until(() => box.read(`${SITE}/p/garden/index.html`).includes('Tomatoes'));

  const response = await fetchLoggedIn(`${url}/p/garden/`);
  const html = await response.text();
  expect(html).toBe(box.read(`${SITE}/p/garden/index.html`));
  expect(html).not.toContain('shed');
  expect(response.headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
  const again = await fetchLoggedIn(`${url}/p/garden/`, {
    headers: { 'if-none-match': response.headers.get('etag')! },
  });
  expect(again.status).toBe(304);
});

it('never serves a stale page, and keeps a broken project’s fault on its page', async () => {
  const box = await sandbox({ timings: { firstPagesMs: 0 } });
  addProject(box, 'garden');
  box.write('shed/project.yaml', 'name: Shed\nstatus: [\n');
  box.write('shed/OVERVIEW.md/a-folder', '');
  const { url } = await box.up();
  const text = async (path: string) => (await fetchLoggedIn(url + path)).text();
  for (const word of ['first', 'second', 'third']) {
    box.write('garden/OVERVIEW.md', word);
    expect(await text('/p/garden/')).toContain(`<p>${word}</p>`);
    renameSync(box.path(SITE), box.path(`../${word}`));
  }
  expect(await text('/')).toMatch(/shed\/project\.yaml:\d+/);
  expect(await text('/p/shed/')).toContain('cannot be shown');
  for (const path of [
    '/p/nothing/',
    '/p/garden/nothing/',
    '/p/garden/chats/x/',
    '/_image',
    '/assets/x.js',
    '/p/%ff/',
  ]) {
    expect((await fetchLoggedIn(url + path)).status, path).toBe(404);
  }
  expect((await fetchLoggedIn(`${url}/search/?q=${'a'.repeat(501)}`)).status).toBe(413);
});
