import { renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { KEEPERS } from '../../../reconciler/doors/keepers.ts';
import { backUp } from '../../../reconciler/features/backup/back-up.ts';
import { rememberLooks } from '../../../reconciler/features/backup/report/checkouts.ts';
import { backupStatus } from '../../../reconciler/features/backup/report/status.ts';
import { createProject } from '../../../reconciler/features/projects/create.ts';
import { type Workspace, workspace } from '../../support/backup.ts';

const gaps = async (box: Workspace) => (await backupStatus(box.open())).unprotected;
const named = async (box: Workspace) => (await gaps(box)).map(({ message }) => message);

async function published() {
  const box = await workspace();
  return Object.assign(box, { remote: await box.publish(), backUp: () => backUp(box.open(), KEEPERS) });
}

describe('what an ignore rule hides', () => {
  const ignoreEverywhere = (box: Workspace, rules: string) => box.write(join(box.home, '.config/git/ignore'), rules);

  it('is named where it is a whole project, and the advice saves it', async () => {
    const box = await published();
    ignoreEverywhere(box, 'build/\n');
    await createProject(box.open(), { name: 'Build' });
    await box.backUp();
    expect(await gaps(box)).toEqual([
      {
        kind: 'ignored',
        projects: ['build'],
        message: 'build/: git ignores it',
        hint: expect.stringContaining('"!/build/" to .gitignore'),
      },
    ]);

    box.write('.gitignore', `${box.read('.gitignore')}!/build/\n`);
    await box.backUp();
    expect(await gaps(box)).toEqual([]);
    expect(await box.gitIn(box.remote, 'show', 'main:build/project.yaml')).toContain('name: Build');
  });

  it('is named where it is a new file of a project that was committed before the rule', async () => {
    const box = await published();
    ignoreEverywhere(box, 'garden/\n');
    box.say('garden/.chats/a.jsonl', 'one');
    await box.backUp();
    expect(await named(box)).toEqual([]);
    box.write('garden/plan.md', 'Peas.\n');
    expect(await named(box)).toEqual(['garden/: git ignores it']);
  });

  it("is named where it is a project's notes or tasks, and not otherwise", async () => {
    const box = await published();
    ignoreEverywhere(box, 'CLAUDE.md\nwip*\n*.log\nnode_modules/\n');
    for (const file of ['CLAUDE.md', 'tasks/wip.md', 'tasks/run.log', 'wip.md', 'node_modules/x/CLAUDE.md'])
      box.write(`garden/${file}`, 'Text.\n');
    await box.backUp();
    expect(await gaps(box)).toMatchObject([
      { message: 'garden/CLAUDE.md: git ignores it', hint: expect.stringContaining('"!/CLAUDE.md" to garden/.git') },
      { message: 'garden/tasks/wip.md: git ignores it' },
    ]);
  });
});

it('names a commit that only a tag holds, in a checkout and in the workspace, until the tag is pushed', async () => {
  const box = await published();
  const code = join(box.dir, 'code');
  await box.gitIn(box.dir, 'clone', await box.repo('code'), code);
  box.write('app/project.yaml', `path: ${code}\n`);
  await box.backUp();
  for (const repo of [box.root, code])
    await box.gitIn(repo, 'tag', 'kept', await box.gitIn(repo, 'commit-tree', '-m', 'Kept', 'HEAD^{tree}'));
  const both = ['1 commit held only by tags', `${code}: 1 commit that only a tag holds`];
  expect(await named(box)).toEqual(both);

  for (const repo of [box.root, code]) await box.gitIn(repo, 'push', 'origin', 'kept');
  const offline = async () => (await backupStatus(box.open(), rememberLooks())).unprotected;
  expect(await offline()).toHaveLength(2);
  expect(await named(box)).toEqual([]);
  expect(await offline()).toEqual([]);
});

it("names a submodule's unpushed commit, though the checkout that points at it is pushed", async () => {
  const box = await published();
  const code = join(box.dir, 'code');
  await box.gitIn(box.dir, 'clone', await box.repo('code'), code);
  await box.gitIn(code, '-c', 'protocol.file.allow=always', 'submodule', 'add', await box.repo('lib'), 'lib');
  await box.gitIn(join(code, 'lib'), 'commit', '--allow-empty', '-m', 'Mine');
  await box.gitIn(code, 'commit', '-am', 'Add lib');
  await box.gitIn(code, 'push', 'origin', 'HEAD:refs/heads/with-lib');
  box.write('app/project.yaml', `path: ${code}\n`);
  await box.backUp();
  expect(await named(box)).toEqual([`${code}/lib: 1 unpushed commit`]);
});

it.each<[string, (box: Awaited<ReturnType<typeof published>>) => Promise<unknown>]>([
  ['a backup', (box) => box.backUp()],
  ['a plain push', (box) => box.git('commit', '--allow-empty', '-m', 'Later').then(() => box.git('push'))],
])('names a backup that failed with nothing new to push, until %s works', async (_, mend) => {
  const box = await published();
  renameSync(box.remote, `${box.remote}.away`);
  await expect(box.backUp()).rejects.toThrow('git fetch failed');
  expect(await backupStatus(box.open())).toMatchObject({
    unpushed: { commits: 0, chats: false },
    unprotected: [{ kind: 'failed', message: expect.stringContaining('git fetch failed') }],
  });
  renameSync(`${box.remote}.away`, box.remote);
  await mend(box);
  expect(await gaps(box)).toEqual([]);
});

it('saves a 120 MB file once LFS tracks it, even where a hook of the person displaces that of LFS', async () => {
  const box = await published();
  box.write('garden/.gitattributes', '*.mov filter=lfs diff=lfs merge=lfs -text\n');
  for (const file of ['garden/film.mov', 'garden/film.raw']) {
    box.write(file, '');
    truncateSync(box.path(file), 120e6);
  }
  const tooLarge = async () => (await gaps(box)).filter(({ kind }) => kind === 'too-large').map((gap) => gap.message);
  expect(await tooLarge()).toEqual(['garden/film.mov: over 95 MiB', 'garden/film.raw: over 95 MiB']);

  await box.git('lfs', 'install', '--skip-repo');
  box.script('.git/hooks/pre-push', 'exit 0');
  await box.backUp();
  expect(await named(box)).toEqual(['garden/film.raw: over 95 MiB']);
  rmSync(box.root, { recursive: true });
  await box.cloneFrom(box.remote);
  expect(statSync(box.path('garden/film.mov')).size).toBe(120e6);
});

describe('an open task', () => {
  const BRANCH = 'croft/task/login';

  it.each([
    ['a checkout', 'repo: ORIGIN', 'root/app/code'],
    ['a path', 'path: CLONE', 'code'],
    ['a path inside a repository', 'path: CLONE/src', 'code'],
  ])('is named for as long as its work in %s is on no remote', async (_, yaml, place) => {
    const box = await published();
    const origin = await box.repo('code', { 'src/main.js': '' });
    const clone = join(box.dir, place);
    const worktree = box.path('app/.work/task-login');
    box.write('app/project.yaml', yaml.replace('ORIGIN', origin).replace('CLONE', clone));
    await box.gitIn(box.dir, 'clone', origin, clone);
    await box.gitIn(clone, 'worktree', 'add', '-b', BRANCH, worktree);
    const backUpAs = async (status: string, more = '') => {
      box.write(
        'app/tasks/Login.md',
        `---\nstatus: ${status}\nbranch: ${BRANCH}\n${more}machine: here\n---\nFix it.\n`,
      );
      await box.backUp();
      return (await gaps(box)).filter(({ kind }) => kind !== 'outside');
    };

    box.write(join(worktree, 'login.js'), '');
    expect(await backUpAs('running')).toMatchObject([
      { kind: 'task', projects: ['app'], message: 'the task app/login: 1 uncommitted file' },
    ]);

    await box.gitIn(worktree, 'add', '-A');
    await box.gitIn(worktree, 'commit', '-m', 'Work');
    expect(await backUpAs('review', `head: "${await box.gitIn(worktree, 'rev-parse', 'HEAD')}"\n`)).toMatchObject([
      {
        message: `the task app/login: 1 unpushed commit on ${BRANCH}`,
        hint: `Run "git push origin ${BRANCH}" in ${clone}.`,
      },
    ]);

    await box.gitIn(clone, 'push', 'origin', BRANCH);
    expect((await gaps(box)).filter(({ kind }) => kind !== 'outside')).toEqual([]);
  });

  it('is named in a path that is no repository, and not in a notebook, whose folder is saved', async () => {
    const box = await published();
    box.write(join(box.dir, 'papers/draft.md'), 'Text.\n');
    box.write('app/project.yaml', `path: ${box.dir}/papers\n`);
    for (const slug of ['app', 'garden'])
      for (const status of ['review', 'done'])
        box.write(`${slug}/tasks/${status}.md`, `---\nstatus: ${status}\nmachine: here\n---\nFix it.\n`);
    await box.backUp();
    expect(await gaps(box)).toMatchObject([
      { kind: 'outside' },
      { kind: 'task', message: expect.stringContaining(`the task app/review: its work is in ${box.dir}/papers`) },
    ]);
  });
});
