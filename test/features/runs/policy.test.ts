import { chmodSync } from 'node:fs';
import { expect, it } from 'vitest';
import { profileFlags } from '../../../reconciler/adapters/claude/flags.ts';
import { grantTrust } from '../../../reconciler/adapters/claude/trust.ts';
import { mountsOf } from '../../../reconciler/adapters/docker/mounts.ts';
import { commandTerms, runCommand } from '../../../reconciler/features/runs/index.ts';
import { policyOf } from '../../../reconciler/features/runs/policy.ts';
import { profileOf } from '../../../reconciler/features/runs/profile.ts';
import { rosterAssignment, sharedAssignment } from '../../../reconciler/features/worktrees/assignment.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

const DOCKER = 'docker: true\ndockerImage: example/claude:1\n';
const ROSTER = 'agents: { sky: {}, loner: { isolate: true } }\n';

/** Claude Code's rules and Docker's mounts for one agent, with short paths. */
function translate(box: Sandbox, key: string, agent: string) {
  const croft = box.open();
  const assignment = rosterAssignment(croft.tree.require(key), agent);
  const signalsDir = box.path('.git/croft/agents/one');
  const flags = profileFlags(profileOf(croft, assignment, { signalsDir }));
  const { permissions } = JSON.parse(flags[flags.indexOf('--settings') + 1]!);
  const mounts = mountsOf(policyOf(croft, assignment, signalsDir)).map(({ access, path }) => `${access} ${path}`);
  return JSON.parse(JSON.stringify({ ...permissions, mounts }).replaceAll(box.dir, ''));
}

async function workspace() {
  const box = await sandbox();
  box.write(`${box.dir}/code/README.md`, '');
  box.write('bees/project.yaml', `path: ${box.dir}/code\n${ROSTER}`);
  box.write('hens/project.yaml', ROSTER);
  for (const file of ['tasks/a.md', 'bees/tasks/a.md', 'hens/tasks/a.md', '.git/croft/secrets/key'])
    box.write(file, '');
  return box;
}

const DENIED = [
  'Edit(//root/croft.yaml)',
  'Edit(//root/project.yaml)',
  'Edit(//root/*/project.yaml)',
  'Edit(//root/.git/croft/**)',
  'Edit(//root/tasks/*.[mM][dD])',
  'Edit(//root/*/tasks/*.[mM][dD])',
  'Read(//root/.git/croft/secrets/**)',
];
const BEES_MOUNTS = [
  'write /root/bees',
  'write /code',
  'write /root/.git/croft/agents/one',
  'read /root/bees/project.yaml',
  'read /root/bees/tasks',
];

it("gives an agent its project's folders and no other's, as rules and as mounts", async () => {
  const box = await workspace();
  expect(translate(box, 'bees', 'sky')).toEqual({
    deny: DENIED,
    allow: [],
    additionalDirectories: ['/root/bees'],
    mounts: BEES_MOUNTS,
  });
  expect(translate(box, 'bees', 'loner')).toEqual({
    deny: DENIED,
    allow: ['Read(//root/bees/**)'],
    additionalDirectories: [],
    mounts: BEES_MOUNTS,
  });
});

it("keeps every project's settings and tasks, git's folder and Croft's secrets from the root's container", async () => {
  const box = await workspace();
  box.write('project.yaml', ROSTER);
  const { deny, mounts } = translate(box, '', 'sky');
  expect(deny).toEqual(DENIED);
  expect(mounts.sort()).toEqual([
    'none /root/.git/croft/secrets',
    'read /root/.git',
    'read /root/bees/project.yaml',
    'read /root/bees/tasks',
    'read /root/croft.yaml',
    'read /root/hens/project.yaml',
    'read /root/hens/tasks',
    'read /root/project.yaml',
    'read /root/tasks',
    'write /root',
    'write /root/.git/croft/agents/one',
  ]);
});

it('leaves a checkout and a project that are called "tasks" writable', async () => {
  const box = await sandbox();
  box.write('tasks/project.yaml', `repo: /nowhere/tasks.git\n${ROSTER}`);
  box.write('tasks/tasks/README.md', '');
  const { deny, mounts } = translate(box, 'tasks', 'sky');
  expect(deny).toEqual(DENIED.filter((rule) => !rule.includes('tasks')));
  expect(mounts).toEqual(['write /root/tasks', 'write /root/.git/croft/agents/one', 'read /root/tasks/project.yaml']);
});

it('names AWS credentials only where Claude Code uses Bedrock', async () => {
  const aws = { AWS_REGION: 'eu-west-1', AWS_SECRET_ACCESS_KEY: 'made-up' };
  const box = await sandbox({ env: aws });
  const named = (yaml: string) => {
    box.write('bees/project.yaml', yaml);
    const croft = box.open();
    const { variables } = policyOf(croft, sharedAssignment(croft.tree.require('bees'), 'sky'));
    return variables.filter((name) => name.startsWith('AWS_'));
  };
  expect(named('name: Bees')).toEqual([]);
  expect(named('env: { CLAUDE_CODE_USE_BEDROCK: "1" }')).toEqual(Object.keys(aws));
});

it('runs a command in a container that is removed afterwards, and never outside it', async () => {
  const box = await sandbox({ env: { UNRELATED: 'x' } });
  const docker = `${box.dir}/bin/docker`;
  box.write(docker, '#!/bin/sh\necho "$*" >> "$HOME/calls"\n[ -e "$HOME/engine" ]\n');
  chmodSync(docker, 0o755);
  box.env.PATH = `${box.dir}/bin:${box.env.PATH}`;
  await grantTrust(box.open().claude(), [box.root]);
  const run = (yaml: string) => {
    box.write('bees/project.yaml', yaml);
    const croft = box.open();
    return runCommand(croft, sharedAssignment(croft.tree.require('bees'), 'sky'), 'touch ran', croft.stopping);
  };

  await expect(run('docker: true')).rejects.toMatchObject({ hold: { code: 'confinement' } });
  await expect(run(DOCKER)).rejects.toMatchObject({ hold: { code: 'confinement' } });
  box.write(`${box.home}/engine`, '');
  expect((await run(`${DOCKER}env: { HIVE: "1" }`)).failure).toBeUndefined();
  expect(box.exists('bees/ran')).toBe(false);

  const name = `${box.open().tmux.socket}-bees-sky-command`;
  const [started, ...after] = box.read(`${box.home}/calls`).trim().split('\n').slice(-3);
  expect(started).toContain(`run --rm --init --interactive --name ${name} `);
  expect(started).toContain('--env HIVE --env LANG --entrypoint sh example/claude:1 -c touch ran');
  expect(started).not.toContain('UNRELATED');
  expect(after).toEqual([`stop ${name}`, `rm --force ${name}`]);

  await run('name: Bees');
  expect(box.exists('bees/ran')).toBe(true);
});

it("changes the terms of a command with the project's folders, confinement and env, and with nothing else", async () => {
  const box = await sandbox();
  const termsOf = (yaml: string) => {
    box.write('bees/project.yaml', yaml);
    const croft = box.open();
    return JSON.stringify(commandTerms(croft, croft.tree.require('bees')));
  };
  const env = 'env: { A: a, B: b }\n';
  const differing = [
    'name: Bees',
    `path: ${box.dir}/code`,
    DOCKER,
    DOCKER.replace(':1', ':2'),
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
