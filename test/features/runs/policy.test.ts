import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { profileFlags } from '../../../reconciler/adapters/claude/flags.ts';
import { modelVariables } from '../../../reconciler/adapters/claude/home.ts';
import { grantTrust } from '../../../reconciler/adapters/claude/trust.ts';
import { mountsOf } from '../../../reconciler/adapters/docker/arguments.ts';
import { foldersOf } from '../../../reconciler/features/runs/folders.ts';
import { commandTerms, runCommand } from '../../../reconciler/features/runs/index.ts';
import { launchProfileOf } from '../../../reconciler/features/runs/profile.ts';
import { rosterAssignment, sharedAssignment } from '../../../reconciler/features/worktrees/assignment.ts';
import { DOCKER, installDocker } from '../../support/docker.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const ROSTER = 'agents: { sky: {}, loner: { isolate: true } }\n';

/** Claude Code's rules and Docker's mounts for one agent, with short paths. */
async function translate(box: Sandbox, key: string, agent: string) {
  const croft = box.open();
  const assignment = rosterAssignment(croft.tree.require(key), agent);
  const flags = profileFlags(launchProfileOf(croft, assignment, {}));
  const { permissions } = JSON.parse(flags[flags.indexOf('--settings') + 1]!);
  const policy = { ...(await foldersOf(croft, assignment)), variables: [], env: {} };
  const mounts = mountsOf(policy).map(({ access, path }) => `${access} ${path}`);
  return JSON.parse(JSON.stringify({ ...permissions, mounts }).replaceAll(box.dir, ''));
}

async function workspace() {
  const box = await sandbox();
  box.write(`${box.dir}/code/README.md`, '');
  box.write('bees/project.yaml', `path: ${box.dir}/code\n${ROSTER}`);
  box.write('hens/project.yaml', ROSTER);
  for (const file of [
    'tasks/a.md',
    'bees/tasks/a.md',
    'hens/tasks/a.md',
    'bees/.work/loner/a',
    '.git/croft/secrets/key',
  ])
    box.write(file, '');
  return box;
}

const DENIED = [
  'Edit(//root/croft.yaml)',
  'Edit(//root/project.yaml)',
  'Edit(//root/*/project.yaml)',
  'Edit(//root/tasks/*.[mM][dD])',
  'Edit(//root/*/tasks/*.[mM][dD])',
  'Edit(//root/.git/croft/**)',
  'Read(//root/.git/croft/secrets/**)',
];

it("gives an agent its project's folders and no other's, as rules and as mounts", async () => {
  const box = await workspace();
  expect(await translate(box, 'bees', 'sky')).toEqual({
    deny: DENIED,
    allow: [],
    additionalDirectories: ['/root/bees'],
    mounts: [
      'write /code',
      'read /code/.claude',
      'write /root/bees',
      'read /root/bees/.claude',
      'none /root/bees/.work',
      'read /root/bees/project.yaml',
      'read /root/bees/tasks',
    ],
  });
  expect(await translate(box, 'bees', 'loner')).toEqual({
    deny: DENIED,
    allow: ['Read(//root/bees/**)'],
    additionalDirectories: [],
    mounts: [
      'read /root/bees',
      'none /root/bees/.work',
      'write /root/bees/.work/loner',
      'read /root/bees/.work/loner/.claude',
    ],
  });
});

it("keeps every project, git's folder and Croft's secrets from the root's container", async () => {
  const box = await workspace();
  box.write('project.yaml', ROSTER);
  for (const file of ['OVERVIEW.md', '_notes/a.md']) box.write(file, '');
  const { deny, mounts } = await translate(box, '', 'sky');
  expect(deny).toEqual(DENIED);
  expect(mounts).toEqual(['write /root/OVERVIEW.md', 'write /root/_notes']);
});

it('leaves a checkout and a project that are called "tasks" writable', async () => {
  const box = await sandbox();
  box.write('tasks/project.yaml', `repo: /nowhere/tasks.git\n${ROSTER}`);
  box.write('tasks/tasks/README.md', '');
  const { deny, mounts } = await translate(box, 'tasks', 'sky');
  expect(deny).toEqual(DENIED.filter((rule) => !rule.includes('tasks')));
  expect(mounts.filter((mount: string) => !mount.endsWith('.claude'))).toEqual([
    'write /root/tasks',
    'read /root/tasks/project.yaml',
    'write /root/tasks/tasks',
  ]);
});

it('names AWS credentials only where Claude Code uses Bedrock', () => {
  const aws = { AWS_REGION: 'eu-west-1', AWS_SECRET_ACCESS_KEY: 'made-up' };
  expect(modelVariables(aws)).toEqual([]);
  expect(modelVariables({ ...aws, CLAUDE_CODE_USE_BEDROCK: '1' })).toEqual([
    ...Object.keys(aws),
    'CLAUDE_CODE_USE_BEDROCK',
  ]);
});

it('runs a command in a container that is removed afterwards, and never outside it', async () => {
  const box = await sandbox({ env: { UNRELATED: 'x' } });
  const recorded = installDocker(box);
  await grantTrust(box.open().claude(), [box.root]);
  const run = (yaml: string) => {
    box.write('bees/project.yaml', yaml);
    const croft = box.open();
    return runCommand(croft, sharedAssignment(croft.tree.require('bees'), 'sky'), 'touch ran; env', {
      signal: croft.stopping,
    });
  };

  await expect(run('docker: true')).rejects.toThrow('there is no dockerImage');
  for (const [info, cause] of [
    ['Debian [name=seccomp name=rootless]', 'rootless'],
    ['Docker Desktop []', 'virtual machine'],
  ]) {
    box.write(`${box.home}/engine-info`, info);
    await expect(run(DOCKER)).rejects.toThrow(cause);
  }
  box.write(`${box.home}/no-engine`, '');
  await expect(run(DOCKER)).rejects.toMatchObject({ hold: { code: 'confinement' } });
  expect(box.exists('bees/ran')).toBe(false);

  for (const file of ['no-engine', 'engine-info']) rmSync(`${box.home}/${file}`);
  const { failure, output } = await run(`${DOCKER}env: { HIVE: "1" }`);
  expect(failure).toBeUndefined();
  expect(output).toContain('HIVE=1');
  expect(output).not.toContain('UNRELATED');
  const name = `${box.open().tmux.socket}-bees-sky-command`;
  expect(recorded('run').join(' ')).toContain(`run --rm --init --interactive --name ${name} `);
  expect([recorded('stop'), recorded('rm')]).toEqual([
    ['stop', name],
    ['rm', '--force', name],
  ]);
});

it("changes the terms of a command with the project's folders, confinement and env, and with nothing else", async () => {
  const box = await sandbox();
  const termsOf = (yaml: string) => {
    box.write('bees/project.yaml', yaml);
    const croft = box.open();
    return JSON.stringify(commandTerms(croft.tree.require('bees')));
  };
  const env = 'env: { A: a, B: b }\n';
  const differing = [
    'name: Bees',
    `path: ${box.dir}/code`,
    DOCKER,
    DOCKER.replace(':1', ':2'),
    'sandbox: { covers: none }',
    'sandbox: { ports: 80 }',
    env,
    env.replace('b }', 'c }'),
  ];
  expect(new Set(differing.map(termsOf)).size).toBe(differing.length);

  const terms = termsOf(env);
  expect(termsOf('env: { B: b, A: a }')).toBe(terms);
  expect(termsOf(`${env}${ROSTER}model: opus\ndockerImage: unused`)).toBe(terms);
  for (const other of ['hens', 'tasks']) box.write(`${other}/project.yaml`, 'name: Other');
  box.write('bees/tasks/first.md', '# First');
  box.env.ANTHROPIC_API_KEY = 'made-up';
  expect(termsOf(env)).toBe(terms);
});
