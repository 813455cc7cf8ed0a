import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeSalvage } from '../../../reconciler/features/handover/salvaged.ts';
import { sandbox } from '../../support/sandbox.ts';

const BRANCH = 'croft/task/login';

it('says what a task that is taken by force really goes on from', async () => {
  const box = await sandbox({ init: false });
  const origin = await box.repo('code');
  const gone = join(box.dir, 'gone');
  const here = join(box.dir, 'here');
  for (const clone of [gone, here]) await box.gitIn(box.dir, 'clone', origin, clone);
  for (const message of ['First turn', 'Second turn']) await box.gitIn(gone, 'commit', '--allow-empty', '-m', message);
  const head = await box.gitIn(gone, 'rev-parse', 'HEAD');
  const said = (key = 'app') => describeSalvage(box.open(), box.open().tree.require(key), 'login', 'box');

  box.write('notes/project.yaml', 'name: Notes\n');
  expect(await said('notes')).toMatch(/^login goes on from the project's files as they are here\./);
  box.write('app/project.yaml', `path: ${here}\n`);
  box.write('app/tasks/login.md', '---\nstatus: queued\n---\nFix it.\n');
  expect(await said()).toMatch(/^login starts from the beginning/);

  box.write('app/tasks/login.md', `---\nstatus: review\nbranch: ${BRANCH}\nhead: "${head}"\n---\nFix it.\n`);
  expect(await said()).toBe(
    `login starts again without its work, because ${BRANCH} is not on origin. That work stays on box.`,
  );
  renameSync(origin, `${origin}.away`);
  expect(await said()).toContain(`without its work, because origin could not be asked for ${BRANCH}`);
  renameSync(`${origin}.away`, origin);

  await box.gitIn(gone, 'push', 'origin', `HEAD~1:refs/heads/${BRANCH}`);
  expect(await said()).toContain(`what box had pushed, which lacks its latest commit, ${head.slice(0, 7)}.`);
  await box.gitIn(gone, 'push', 'origin', `HEAD:refs/heads/${BRANCH}`);
  expect(await said()).toBe('login goes on from what box had pushed. Any later work stays on box.');

  await box.gitIn(here, 'branch', BRANCH, 'main');
  expect(await said()).toContain(`goes on from ${BRANCH} as this machine has it, which lacks its latest commit`);
});
