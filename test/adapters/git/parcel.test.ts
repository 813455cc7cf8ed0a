import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readBundle, readTreeState, restoreTreeState, writeBundle } from '../../../reconciler/adapters/git/parcel.ts';
import { bundleIn, tar } from '../../../reconciler/features/handover/parcel.ts';
import { sandbox } from '../../support/sandbox.ts';

it('carries the content of LFS files that no remote has: committed, since replaced, and uncommitted', async () => {
  const box = await sandbox({ init: false });
  const origin = await box.repo('app', { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' });
  await box.gitIn(box.dir, 'lfs', 'install', '--skip-repo');
  const [giver, taker, packed, unpacked] = ['giver', 'taker', 'packed', 'unpacked'].map((name) => join(box.dir, name));
  for (const clone of [giver, taker]) await box.gitIn(box.dir, 'clone', origin, clone);
  for (const version of ['first', 'second']) {
    box.write(join(giver, 'model.bin'), version);
    await box.gitIn(giver, 'add', '-A');
    await box.gitIn(giver, 'commit', '-m', version);
  }
  box.write(join(giver, 'draft.bin'), 'uncommitted');
  expect(await box.gitIn(giver, 'show', 'HEAD:model.bin')).toContain('oid sha256:');

  for (const dir of [packed, unpacked]) mkdirSync(dir);
  const state = (await readTreeState({ root: giver, env: box.env }, 'detached'))!;
  await writeBundle({ root: giver, env: box.env }, [state.draft!], bundleIn(packed));
  await tar('create', packed, join(box.dir, 'parcel.tgz'));
  for (const dir of [giver, packed]) rmSync(dir, { recursive: true });
  await tar('extract', unpacked, join(box.dir, 'parcel.tgz'));
  await readBundle({ root: taker, env: box.env }, bundleIn(unpacked));

  expect(await restoreTreeState({ root: taker, env: box.env }, state)).toBe(true);
  expect(box.read(join(taker, 'model.bin'))).toBe('second');
  expect(box.read(join(taker, 'draft.bin'))).toBe('uncommitted');
  expect(await box.gitIn(taker, 'cat-file', '--filters', 'HEAD~1:model.bin')).toBe('first');
});
