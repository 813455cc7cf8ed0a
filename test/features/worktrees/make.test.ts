import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { prepareAssignment } from '../../../reconciler/features/runs/commands.ts';
import { rosterAssignment } from '../../../reconciler/features/worktrees/index.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';

async function withRepo(files?: Record<string, string>, yaml = '') {
  const box = await sandbox({ claude: true });
  const repo = await box.repo('hive', files);
  await box.claude.trust(repo);
  box.write('bees/project.yaml', `path: ${repo}\n${yaml}\n`);
  return { box, repo };
}

async function prepare(box: Sandbox, agent: string, slug = 'bees') {
  await prepareAssignment(box.open(), rosterAssignment(box.open().tree.require(slug), agent));
  return box.gitIn(`${slug}/.work/${agent}`, 'log', '-1', '--format=%s');
}

it("starts from the base: the remote's newer tip, never what is checked out, and what it has when offline", async () => {
  const { box, repo: origin } = await withRepo();
  const clone = join(box.dir, 'clone');
  await box.gitIn(origin, 'branch', '-m', 'trunk');
  await box.git('clone', origin, clone);
  await box.gitIn(clone, 'checkout', '-b', 'my-wip');
  await box.gitIn(clone, 'commit', '--allow-empty', '-m', 'Unfinished');
  await box.gitIn(origin, 'commit', '--allow-empty', '-m', 'Newer');
  box.write('bees/project.yaml', `path: ${clone}\n`);
  expect(await prepare(box, 'alloy')).toBe('Newer');
  rmSync(origin, { recursive: true });
  expect(await prepare(box, 'echo')).toBe('Newer');

  box.write('bees/project.yaml', `path: ${clone}\nworktree: { base: my-wip }\n`);
  expect(await prepare(box, 'adam')).toBe('Unfinished');
  box.write('bees/project.yaml', `path: ${clone}\nworktree: { base: gone }\n`);
  await expect(prepare(box, 'onyx')).rejects.toThrow('has no branch "gone"');
});

it('brings submodules, LFS files and the ignored files of .worktreeinclude, and no other', async () => {
  const { box, repo } = await withRepo({ '.gitignore': '.env\nsecret\n', '.worktreeinclude': '.env\r\nloose\r\n' });
  await box.git('config', '--global', 'protocol.file.allow', 'always');
  await box.gitIn(repo, 'submodule', 'add', await box.repo('rules', { 'RULES.md': 'Be kind.\n' }), 'rules');
  await box.gitIn(repo, 'lfs', 'install', '--local', '--skip-smudge');
  await box.gitIn(repo, 'lfs', 'track', '*.bin');
  box.write(join(repo, 'big.bin'), 'large\n');
  await box.gitIn(repo, 'add', '-A');
  await box.gitIn(repo, 'commit', '-m', 'More');
  for (const file of ['.env', 'secret', 'loose']) box.write(join(repo, file), file);

  await prepare(box, 'alloy');
  const read = (file: string) => box.exists(`bees/.work/alloy/${file}`) && box.read(`bees/.work/alloy/${file}`);
  expect(['rules/RULES.md', 'big.bin', '.env', 'secret', 'loose'].map(read)).toEqual([
    'Be kind.\n',
    'large\n',
    '.env',
    false,
    false,
  ]);
});

it('runs setup once, with ports of its own, in a trusted folder alone, and again after a failure', async () => {
  const setup = 'test -f "$HOME/ok" || { echo no registry; exit 1; }; echo $CROFT_WORK_PORT $MODE >> port';
  const { box } = await withRepo(
    undefined,
    `worktree: { setup: '${setup}' }\nenv: { MODE: dev }\nsandbox: { read: ~/ok }`,
  );
  await expect(prepare(box, 'alloy')).rejects.toMatchObject({ hint: 'It ended: no registry' });
  box.write(join(box.home, 'ok'), '');
  for (const agent of ['alloy', 'echo', 'alloy']) await prepare(box, agent);
  const [one, other] = ['alloy', 'echo'].map((agent) =>
    Number(/^(\d+) dev\n$/.exec(box.read(`bees/.work/${agent}/port`))![1]),
  );
  expect(Math.abs(one - other)).toBeGreaterThanOrEqual(10);

  box.write('wasps/project.yaml', `path: ${await box.repo('nest')}\nworktree: { setup: touch ran }\n`);
  await expect(prepare(box, 'alloy', 'wasps')).rejects.toThrow(/trust/);
  expect(box.exists('wasps/.work/alloy/ran')).toBe(false);
});

it('gives two projects on one repository their own branches, and says what to do about an empty one', async () => {
  const { box, repo } = await withRepo();
  await box.gitIn(repo, 'worktree', 'add', join(box.dir, 'second'));
  box.write('wasps/project.yaml', `path: ${join(box.dir, 'second')}\n`);
  for (const slug of ['bees', 'wasps']) await prepare(box, 'alloy', slug);
  expect(await box.gitIn(repo, 'branch', '--list', 'croft/*')).toBe('+ croft/alloy\n+ croft/alloy-wasps');

  await box.git('init', join(box.dir, 'empty'));
  box.write('new/project.yaml', `path: ${join(box.dir, 'empty')}\n`);
  await expect(prepare(box, 'alloy', 'new')).rejects.toMatchObject({
    hint: expect.stringContaining('Make a first commit'),
  });
});

it("leaves no entry in the person's repository after a delete", async () => {
  const { box, repo } = await withRepo();
  await prepare(box, 'alloy');
  await box.croft('delete', 'bees', '--yes');
  expect((await box.gitIn(repo, 'worktree', 'list')).split('\n')).toHaveLength(1);
});
