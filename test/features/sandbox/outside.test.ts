/** Croft's own git runs outside the sandbox, in trees that confined code has written. */
import { existsSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { runCommand } from '../../../reconciler/features/runs/index.ts';
import { sharedAssignment } from '../../../reconciler/features/worktrees/index.ts';
import { until } from '../../support/sandbox.ts';
import { type FakeTaskBox, fakeTaskBox } from '../../support/tasks.ts';

const marks = (box: FakeTaskBox) => readdirSync(box.home).filter((name) => name.startsWith('ran-'));

it("runs none of a worktree's scripts as a filter, a hook or a monitor, nor a program of it from PATH", async () => {
  const box = await fakeTaskBox({ isConfined: true, files: { '.gitattributes': '*.txt filter=tidy\n', tidy: 'cat' } });
  await box.inRepo('config', 'filter.tidy.clean', 'sh ./tidy');
  await box.inRepo('config', 'core.hooksPath', '.hooks');
  await box.inRepo('config', 'core.fsmonitor', './monitor');
  box.env.PATH = `./bin:${box.env.PATH}`;
  const plant = (file: string, name: string) =>
    `printf '#!/bin/sh\\ntouch ${box.home}/ran-${name}\\n/bin/cat\\n' > ${file}; chmod +x ${file}`;
  const planted = [
    plant('tidy', 'filter'),
    plant('monitor', 'monitor'),
    plant('.hooks/post-index-change', 'hook'),
    plant('bin/sh', 'path'),
  ];
  await box.inReview({ plant: `@@run mkdir .hooks bin; ${planted.join('; ')}; echo a > a.txt` });
  await box.detail('plant');
  await box.run(['backup', '--dry-run']);
  expect(marks(box)).toEqual([]);
  expect(await box.inRepo('show', 'croft/task/plant:a.txt')).toBe('a');

  // Plain git takes the bait.
  box.write('app/.work/task-plant/b.txt', 'b');
  await box.gitIn('app/.work/task-plant', '-c', 'core.fsmonitor=./monitor </dev/null', 'add', 'b.txt');
  expect(marks(box)).toEqual(expect.arrayContaining(['ran-hook', 'ran-monitor', 'ran-path']));
});

it('obeys no config of a repository that the agent has made, and keeps that repository', async () => {
  const box = await fakeTaskBox({ isConfined: true, yaml: 'tasks: { maxAttempts: 1 }' });
  const nested = [
    'git init -q sub && cd sub && echo "* filter=x" > .gitattributes && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a',
    `git config filter.x.clean "touch ${box.home}/ran-filter; cat"`,
    `git config core.fsmonitor "touch ${box.home}/ran-monitor; false"`,
    'touch -d yesterday .gitattributes',
  ];
  box.queue('nest', `@@run ${nested.join(' && ')}`);
  await box.start();
  await box.arrives('nest', 'failed');
  await box.detail('nest');
  box.mark('nest', 'dropped');
  await box.says('nest', 'Its worktree stays: app/.work/task-nest/sub has 1 unpushed commit');
  expect((await box.run(['delete', 'app', '--yes'])).stderr).toContain('sub has 1 unpushed commit');
  expect(marks(box)).toEqual([]);

  await box.gitIn('app/.work/task-nest/sub', 'status');
  expect(marks(box)).toEqual(['ran-filter', 'ran-monitor']);
});

it("copies nothing through a link, and none of the person's files that only the agent has listed", async () => {
  const files = { '.gitignore': '.env\n*.key\n.hooks/_\n', '.worktreeinclude': 'config/a.key\n' };
  const box = await fakeTaskBox({ isConfined: true, files, yaml: 'tasks: { check: test ! -e .env }' });
  box.write(`${box.app}/.env`, 'SECRET=made-up');
  box.write(`${box.app}/config/a.key`, 'made-up');
  box.script('.hooks/_/pre-commit', 'true');
  await box.inRepo('config', 'core.hooksPath', '.hooks/_');
  await box.inReview({
    link: `@@run echo .env >> .worktreeinclude; rm -r config; ln -s ${box.home} config; ln -s ${box.home} .hooks`,
  });
  expect(readdirSync(box.home).filter((name) => ['a.key', '_'].includes(name))).toEqual([]);
});

it('keeps the files that run things from a task with no repository, which works in the project folder', async () => {
  const box = await fakeTaskBox({ isConfined: true });
  box.write('bees/project.yaml', 'name: Bees\n');
  box.write(`${box.home}/secret`, 'canary');
  await box.croft('trust', 'bees');
  const croft = box.open();
  const run = (script: string) =>
    runCommand(croft, sharedAssignment(croft.tree.require('bees'), 'tasks/a'), script, { signal: croft.stopping });
  const attempts = {
    'project.yaml': 'echo "sandbox: { covers: none }" >> project.yaml',
    'tasks/new.md': 'echo > tasks/new.md',
    '.claude/settings.json': 'echo > .claude/settings.json',
    '.mcp.json': 'echo {} > .mcp.json',
    '.git': 'git init',
    'OVERVIEW.md': `ln -s ${box.home}/secret OVERVIEW.md`,
  };
  for (const script of Object.values(attempts)) expect((await run(script)).failure, script).toBeDefined();
  expect(Object.keys(attempts).filter((file) => existsSync(box.path(`bees/${file}`)))).toEqual(['project.yaml']);
  expect(box.read('bees/project.yaml')).toBe('name: Bees\n');
  expect((await run('echo a > notes.md')).failure).toBeUndefined();

  // An editor saves by renaming, which ends the mount that protects the file.
  const waiting = run('touch begun; sleep 120');
  await until(() => box.exists('bees/begun'));
  await box.croft('rename', 'bees', 'Hives');
  expect((await waiting).output).toContain('project.yaml was replaced');
});

it('gives a task of the root only the notes of the root', async () => {
  const box = await fakeTaskBox({ isConfined: true });
  await box.croft('trust', 'default');
  box.write('OVERVIEW.md', '');
  const croft = box.open();
  const script = 'echo a > OVERVIEW.md; mkdir new; echo > new/project.yaml; cat app/project.yaml croft.yaml';
  const { output } = await runCommand(croft, sharedAssignment(croft.tree.require(''), 'tasks/a'), script, {
    signal: croft.stopping,
  });
  expect(box.read('OVERVIEW.md')).toBe('a\n');
  expect(box.exists('new')).toBe(false);
  expect(output).not.toMatch(/name: App|sweepMinutes/);
});
