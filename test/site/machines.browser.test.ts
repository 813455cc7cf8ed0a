import { expect, it } from 'vitest';
import { machines, reads, sees } from '../features/peers/support.ts';
import { expectAccessible, expectText, openBrowser, PHONE, visit } from '../support/browser.ts';

it("answers and lands the server's task on the laptop's site, and says when the server is away", async () => {
  const { laptop, server, sshds } = await machines({ yaml: 'host: server\npermissionMode: default' });
  const [{ url }] = await Promise.all([laptop.up(), server.up()]);
  const page = await openBrowser(PHONE);
  const tap = (name: string) => page.getByRole('button', { name, exact: true }).tap();
  await visit(page, url);
  await laptop.croft('task', 'app', '@@run echo hello > greeting.txt', '--name', 'greet');

  await expectText(page, '#needs').toMatch(/is waiting on server[^]*echo hello > greeting.txt/);
  await tap('Allow');
  await reads(laptop, 'greet', 'status: review');
  await visit(page, `${url}/p/app/agents/task_greet/`);
  await expectText(page, 'main').toContain('I have done it.');
  await visit(page, `${url}/p/app/tasks/greet/`);
  await expectText(page, 'main').toMatch(/on server[^]*greeting.txt[^]*hello/);

  sshds.server.setLink('refusing');
  await sees(laptop, 'unreachable');
  await visit(page, url);
  await expectText(page, '#needs').toMatch(/server\s+cannot be reached/);
  await visit(page, `${url}/status/`);
  await expectText(page, '#machines').toMatch(/server[^]*Last seen[^]*unreachable/);
  await expectAccessible(page);
  await visit(page, `${url}/p/app/tasks/greet/`);
  await expectText(page, 'main').toMatch(/waits for server[^]*greeting.txt/);

  sshds.server.setLink('up');
  await sees(laptop, 'up');
  await tap('Land');
  await reads(laptop, 'greet', 'status: done');
  expect(server.read(`${server.app}/greeting.txt`)).toBe('hello\n');
}, 300_000);
