import { describe, expect, it } from 'vitest';
import { NO_CLAUDE, sharedSandbox } from './support/doors.ts';
import { fixture } from './support/stored.ts';

const box = await sharedSandbox({ env: NO_CLAUDE });

const LINES = ['v1', 'v2'].flatMap((release) => fixture('commands.txt', release).trim().split('\n'));

describe.concurrent("the release's command lines", () => {
  // The first unknown flag is the one that is refused, so a refusal of the last shows that the others are known.
  it.for(LINES)('still include croft %s', async (line, { expect }) => {
    const { stderr, exitCode } = await box.run([...line.split(' '), '--root', box.root, '--never-a-flag']);
    expect(stderr).toContain("unknown option '--never-a-flag'");
    expect(exitCode).toBe(2);
  });

  it.for(['bash', 'zsh', 'fish'])('still give completion for %s', async (shell, { expect }) => {
    expect(await box.croft('completion', shell)).toContain('croft');
  });
});

it('answers the completion scripts that the release printed', async () => {
  expect(await box.croft('__complete', '--', 'unarch')).toContain('unarchive');
});

it('takes --version, help, and --root before the command', async () => {
  expect(await box.croft('--version')).toMatch(/^\d+\.\d+\.\d+/);
  expect(await box.croft('help', 'send')).toContain('--wait');
  const { stdout } = await box.run(['--root', box.root, 'status', '--json'], { env: { CROFT_ROOT: box.home } });
  expect(JSON.parse(stdout).root.dir).toBe(box.root);
});

it('goes up in the background and down again', async () => {
  await box.croft('up', '--background', '--port', '0', '--host', '127.0.0.1');
  const { url } = await box.json('status');
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
  await box.croft('down');
  expect((await box.json('status')).url).toBeNull();
});

it('makes, exports and deletes a project', async () => {
  await box.croft('new', 'Hens');
  await box.croft('build', '--out', 'site', '--chats', '--base', '/farm/');
  expect(box.read('../site/p/hens/index.html')).toContain('/farm/');
  await box.croft('delete', 'hens', '--yes', '--force');
  expect(box.exists('hens')).toBe(false);
});
