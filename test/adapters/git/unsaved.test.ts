import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { unsavedWork } from '../../../reconciler/adapters/git/unsaved.ts';
import { sandbox } from '../../support/sandbox.ts';

/** A library with four commits on main. The third is tagged v1, and v2 holds a commit that is on no branch. */
async function withLibrary() {
  const box = await sandbox({ init: false });
  const library = await box.repo('library');
  const commit = (dir: string, message: string) => box.gitIn(dir, 'commit', '--allow-empty', '-m', message);
  for (const message of ['Two', 'Three', 'Four']) await commit(library, message);
  await box.gitIn(library, 'tag', '-m', 'One', 'v1', 'main~1');
  const release = await box.gitIn(library, 'commit-tree', '-p', 'main', '-m', 'Release', 'main^{tree}');
  await box.gitIn(library, 'tag', '-m', 'Two', 'v2', release);
  const clone = join(box.dir, 'clone');
  return {
    ...box,
    library,
    url: `file://${library}`,
    clone,
    commit,
    cloneWith: (...flags: string[]) => box.gitIn(box.dir, 'clone', ...flags, `file://${library}`, clone),
    unsaved: (dir = clone, mayAsk = true) => unsavedWork(dir, box.env, { mayAsk }),
  };
}

it.each([
  ['one commit of a branch', ['--depth=1'], false],
  ['one commit of a tag', ['--depth=1', '--branch=v1'], false],
  ['two commits of a tag', ['--depth=2', '--branch=v1'], true],
])('counts only a new commit in a clone of %s', async (_, flags, mayAsk) => {
  const box = await withLibrary();
  await box.cloneWith(...flags);
  expect(await box.unsaved(box.clone, mayAsk)).toEqual([]);
  await box.commit(box.clone, 'Mine');
  expect(await box.unsaved()).toEqual(['1 unpushed commit']);
  await box.gitIn(box.clone, 'push', 'origin', 'HEAD:refs/heads/mine');
  expect(await box.unsaved()).toEqual([]);
});

it.each([
  ['a shallow submodule at an older commit', 'main~2', ['--depth=1']],
  ['a submodule at a commit that is on no branch and has no tag', 'refs/pull/1/head', []],
])('counts only a new commit in %s', async (_, revision, flags) => {
  const box = await withLibrary();
  await box.gitIn(box.library, 'update-ref', 'refs/pull/1/head', 'v2^{commit}');
  await box.gitIn(box.library, 'tag', '--delete', 'v1', 'v2');
  const app = await box.repo('app', { '.gitmodules': `[submodule "lib"]\npath = lib\nurl = ${box.url}\n` });
  const pinned = await box.gitIn(box.library, 'rev-parse', revision);
  await box.gitIn(app, 'update-index', '--add', '--cacheinfo', `160000,${pinned},lib`);
  await box.gitIn(app, '-c', 'protocol.file.allow=always', 'submodule', 'update', '--init', ...flags);
  const submodule = join(app, 'lib');
  expect(await box.unsaved(submodule, false)).toEqual([]);
  await box.commit(submodule, 'Mine');
  expect(await box.unsaved(submodule)).toEqual(['1 unpushed commit']);
});

it('counts a commit that only a tag holds until a remote has said that it has the tag', async () => {
  const box = await withLibrary();
  await box.cloneWith();
  expect(await box.unsaved()).toEqual([]);

  await box.commit(box.clone, 'Mine');
  await box.gitIn(box.clone, 'tag', 'mine');
  await box.gitIn(box.clone, 'reset', '--hard', 'origin/main');
  expect(await box.unsaved()).toEqual(['1 commit that only a tag holds']);

  await box.gitIn(box.clone, 'push', 'origin', 'mine');
  renameSync(box.library, `${box.library}.away`);
  expect(await box.unsaved()).toEqual(['1 commit that only a tag holds']);
  renameSync(`${box.library}.away`, box.library);
  expect(await box.unsaved(box.clone, false)).toEqual(['1 commit that only a tag holds']);
  expect(await box.unsaved()).toEqual([]);
  expect(await box.unsaved(box.clone, false)).toEqual([]);
});
