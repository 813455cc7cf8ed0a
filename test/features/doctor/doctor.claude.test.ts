import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { transcriptFolder } from '../../../reconciler/adapters/claude/home.ts';
import type { Check } from '../../../reconciler/features/doctor/diagnose.ts';
import { judgeProgram, judgeWatches, MIN_NODE_VERSION } from '../../../reconciler/features/doctor/machine.ts';
import { fleetBox } from '../../support/fleet.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

async function faultsOf(box: Sandbox, env: Record<string, string> = {}) {
  const { stdout, exitCode } = await box.run(['doctor', '--json'], { env });
  const faults = (JSON.parse(stdout).checks as Check[]).filter(({ status }) => status !== 'ok');
  return { exitCode, faults: faults.map(({ status, name, message, fix }) => `${status} ${name}: ${message}. ${fix}`) };
}

describe('croft doctor', () => {
  it('is content once each of its fixes has been followed', async () => {
    const box = await sandbox({ claude: true });
    await box.croft('new', 'bees');
    expect(await faultsOf(box)).toEqual({
      exitCode: 0,
      faults: [expect.stringMatching(/^warning trust.*"croft trust bees"/), expect.stringMatching(/git remote add/)],
    });
    await box.croft('trust', 'bees');
    await box.gitIn('..', 'init', '--bare', 'remote.git');
    await box.git('remote', 'add', 'origin', join(box.dir, 'remote.git'));
    expect((await faultsOf(box)).faults).toEqual([expect.stringMatching(/not yet on origin.*"croft backup"/)]);
    await box.croft('backup');
    expect(await box.croft('doctor')).toContain('All is well.');
  });

  it('names each missing program, before there is a workspace', async () => {
    const box = await sandbox({ init: false });
    expect(await faultsOf(box, { PATH: box.home, CROFT_CLAUDE: '' })).toEqual({
      exitCode: 1,
      faults: [
        /apt install git/,
        /apt install tmux/,
        /npm install -g @anthropic-ai/,
        /bubblewrap socat ripgrep/,
        /croft init/,
      ].map((fix) => expect.stringMatching(fix)),
    });
    expect(box.exists('.')).toBe(false);
  });

  it('finds a logged-out Claude Code, a broken file and a link that leads elsewhere', async () => {
    const box = await sandbox();
    box.write('bees/project.yaml', 'permissionMode: acept\n');
    const link = transcriptFolder({ home: join(box.home, '.claude') }, box.path('bees'));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(box.home, link);
    const { faults } = await faultsOf(box);
    expect(faults.filter((fault) => fault.startsWith('error'))).toEqual([
      expect.stringContaining('claude auth login'),
      expect.stringContaining('croft check'),
      expect.stringContaining(`${link} leads to other chats`),
    ]);
  });

  it('names a project whose path is not on this machine', async () => {
    const box = await sandbox();
    box.write('bees/project.yaml', 'path: ~/nowhere\n');
    box.write('wasps/project.yaml', 'path: ~/gone\nstatus: archived\n');
    expect((await faultsOf(box)).faults).toContainEqual(
      expect.stringMatching(/^warning paths: .* in bees, whose "path"/),
    );
  });

  it('reports an old Claude Code and a damaged config, and still makes the other checks', async () => {
    const box = await sandbox();
    box.write('../old-claude', '#!/bin/sh\necho "1.0.44 (Claude Code)"\n');
    chmodSync(box.path('../old-claude'), 0o755);
    box.write('../home/.claude.json', '{');
    const { faults } = await faultsOf(box, { CROFT_CLAUDE: box.path('../old-claude') });
    expect(faults).toEqual(
      [/1.0.44 is older/, /Cannot read .*claude.json/, /backup/].map((text) => expect.stringMatching(text)),
    );
  });

  it.each([
    ['2.9a', 'error'],
    ['3.0', 'ok'],
    ['next-3.7', 'ok'],
    ['master', 'ok'],
  ])('judges tmux %s: %s', (version, status) => {
    expect(judgeProgram('tmux', version, '3.0').status).toBe(status);
  });

  it.each([
    [100, 'ok'],
    [3000, 'warning'],
    [5000, 'error'],
  ])('judges %i projects under a limit of 8192 watches: %s', (projects, status) => {
    expect(judgeWatches(projects, 8192).status).toBe(status);
  });

  it('asks for the Node that the package does', () => {
    expect(JSON.parse(readFileSync('package.json', 'utf8')).engines.node).toBe(`>=${MIN_NODE_VERSION}`);
  });
});

it('names a status of Claude Code that it does not know, and a tmux that was upgraded under its server', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  await box.up();
  await box.wake('bees');
  const { pid } = await box.reaches('bees-sky', 'ready');
  const file = `${box.claude.configDir}/sessions/${pid}.json`;
  box.write(file, JSON.stringify({ ...JSON.parse(box.read(file)), status: 'pondering' }));
  expect((await box.reaches('bees-sky', 'active')).reason).toContain('"pondering"');
  await expect.poll(() => box.croft('status')).toMatch(/warning +bees-sky: .*"pondering"/);

  box.write('../bin/tmux', '#!/bin/sh\n[ "$1" = -V ] && exec echo tmux 9.9\nPATH=${PATH#*:} exec tmux "$@"\n');
  chmodSync(box.path('../bin/tmux'), 0o755);
  expect((await faultsOf(box, { PATH: `${box.dir}/bin:${box.env.PATH}` })).faults.slice(0, 2)).toEqual([
    expect.stringMatching(/^warning tmux: the agents run under tmux .*, and 9.9 is installed now.*kill-server/),
    expect.stringMatching(/^warning claude: .*"pondering"/),
  ]);
});
