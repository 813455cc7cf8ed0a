import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { parseSettings } from '../../../schema/parse.ts';
import type { Member } from '../../support/machines.ts';
import { machines } from './support.ts';

const serverChecks = async (box: Member) => (await box.json('doctor')).checks.filter(({ name }) => name === 'server');

it('says what keeps it from each machine, with Croft down on both', async () => {
  const { laptop, server, sshds } = await machines();
  expect(await laptop.croft('status')).toContain('server answers, but Croft is down there.');
  expect(await serverChecks(laptop)).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining('Croft is down there') }),
  );
  await server.up();
  expect(await laptop.json('status')).toMatchObject({ machines: [{ name: 'server', state: 'up', reason: null }] });

  const settings = laptop.read('croft.yaml');
  const withEntry = (entry: string) => laptop.write('croft.yaml', `machines: { ${entry} }`);
  withEntry(`server: { command: no-such-croft }`);
  const [{ fix }] = await serverChecks(laptop);
  const [, advice] = /machines\.server\.command: (.*)/.exec(fix)!;
  const atLogin = { env: { PATH: `${server.dir}/bin:${server.env.PATH}` }, extendEnv: false };
  withEntry(
    `server: { root: ${server.root}, command: ${JSON.stringify((await execa('sh', ['-c', advice], atLogin)).stdout)} }`,
  );
  expect(await serverChecks(laptop)).toMatchObject([{ status: 'ok' }]);
  withEntry(`server: { command: ${server.dir}/bin/croft, root: "~/not here" }`);
  expect((await serverChecks(laptop))[0].message).toContain(`There is no workspace at ${server.home}/not here`);
  laptop.write('croft.yaml', settings.replace('server: {', 'box: { ssh: server,'));
  expect((await laptop.run(['doctor'])).stdout).toContain('box calls itself "server"');

  laptop.write('croft.yaml', settings);
  sshds.server.setLink('refusing');
  expect((await serverChecks(laptop))[0].message).toContain('server cannot be reached');
  // The machine that failed is not waited for, and is found again all the same.
  sshds.server.setLink('up');
  await expect.poll(async () => (await laptop.json('status')).machines[0].state).toBe('up');
});

it("reads past a shell's greeting, and repeats what a Croft says that lacks the command", async () => {
  const { laptop, server } = await machines();
  const program = join(server.dir, 'bin/croft');
  server.write(program, server.read(program).replace('exec', 'echo Welcome\nexec'));
  expect(await laptop.croft('status')).toContain('server answers, but Croft is down there.');
  server.write(program, `#!/bin/sh\necho "error: unknown command 'peer'" >&2\nexit 2\n`);
  expect(await laptop.croft('status')).toContain("server says: unknown command 'peer'");
});

it.each([
  ['server: -oProxyCommand=x', 'is not an ssh destination'],
  ['server: { ssh: me@host -p 22 }', 'is not an ssh destination'],
  ['-oX: {}', 'is not a name for a machine'],
  ['any: host', 'is not a name for a machine'],
  ['Server: a, server: b', 'names one machine twice'],
])('refuses %s', (entry, message) => {
  const { problems, value } = parseSettings('croft.yaml', `machines: { ${entry} }`);
  expect(problems).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(JSON.stringify(value.machines)).not.toMatch(/-o|-p/);
});
