import { chmodSync, statSync } from 'node:fs';
import { renderUnicodeCompact } from 'uqr';
import { expect, it } from 'vitest';
import { redeemLogin } from '../../../reconciler/adapters/state/secrets.ts';
import { addProject } from '../../site/fixture.ts';
import { filesWith } from '../../support/files.ts';
import { sandbox } from '../../support/sandbox.ts';

const follow = (link: string, method = 'GET') => fetch(link, { method, redirect: 'manual' });

it('logs one browser in with a link, which a preview does not spend and five minutes end', async () => {
  const box = await sandbox();
  addProject(box, 'bees');
  const { url } = await box.up();
  const link = await box.croft('open', 'bees/alloy', '--print');
  expect((await follow(link, 'HEAD')).status).toBe(200);
  const { headers } = await follow(link);
  expect(headers.get('location')).toBe('/p/bees/agents/alloy/');
  expect((await follow(link)).status).toBe(401);

  const answer = (cookie: string) =>
    fetch(`${url}/api/requests/none`, {
      method: 'POST',
      headers: { cookie, 'content-type': 'application/json' },
      body: '{"decision":"allow"}',
    });
  expect([(await answer('')).status, (await answer(headers.getSetCookie()[0]!.split(';')[0]!)).status]).toEqual([
    401, 409,
  ]);

  const late = new URL(await box.croft('open', '--print')).searchParams.get('code')!;
  const redeemsIn = (ms: number) => redeemLogin(box.path('.git/croft'), late, Date.now() + ms, () => false);
  expect([redeemsIn(301_000), redeemsIn(200_000)]).toEqual([false, true]);
  expect(statSync(box.path('.git/croft/secrets/key')).mode & 0o077).toBe(0);
});

it('hands the link to the browser, or draws it for a phone with the address that a phone can reach', async () => {
  const box = await sandbox();
  const { url } = await box.up([], { CROFT_TOKEN: 'made-up-s3cret', CROFT_URL: 'https://croft.example.com' });
  box.write('../browser', `#!/bin/sh\nprintf %s "$1" > ${box.dir}/opened\n`);
  chmodSync(box.path('../browser'), 0o755);
  await box.run(['open'], { env: { BROWSER: box.path('../browser') } });
  expect(box.read('../opened')).toContain(`${url}/login?code=`);
  expect((await follow(box.read('../opened'))).status).toBe(303);

  const drawn = await box.croft('open', '--qr');
  const link = drawn.split('\n').at(-1)!;
  expect(link).toMatch(/^https:\/\/croft.example.com\/login\?code=[\w-]{22}$/);
  expect(drawn).toContain(renderUnicodeCompact(link, { border: 2 }));
  expect(drawn.split('\n').length).toBeLessThan(24);
});

it('prints no link for a log or an agent, and the secret nowhere', async () => {
  const box = await sandbox();
  const printed = [await box.croft('up', '--background')];
  await box.croft('down');
  for (const start of [() => box.up(['--no-link']), () => box.up([], { CROFT_RUN: 'session' })]) {
    const server = await start();
    await server.stop();
    printed.push(server.output());
  }
  expect(printed.map((text) => text.includes('/login?code='))).toEqual([true, false, false]);
  expect(
    (await follow(/http\S+code=\S+/.exec(printed[0])![0].replace(/:\d+/, `:${new URL((await box.up()).url).port}`)))
      .status,
  ).toBe(303);
  const token = await box.croft('token');
  expect(printed.join()).not.toContain(token);
  expect(filesWith(box.dir, new RegExp(token))).toEqual(['root/.git/croft/secrets/key']);
  expect((await box.run(['token'], { env: { CROFT_RUN: 'session' } })).all).toContain('Only a person');
});
