import { expect, it } from 'vitest';
import { fakeTaskBox } from '../../support/tasks.ts';

it('shows only the answer to a conflict as new, and none of what the base has gained', async () => {
  const box = await fakeTaskBox({ files: { 'a.txt': 'one\n' } });
  await box.inReview({ a: '@@run echo mine > a.txt; touch seen\n@@mend echo both > a.txt' });
  await box.commit('a.txt', 'theirs\n');
  await box.commit('other.txt', 'other\n');
  expect((await box.run(['land', 'app/a'])).stderr).toMatch(
    /^error: app\/a: Not landed: it conflicts with main in a\.txt/,
  );
  await box.says('a', /Not landed[^]*In review:/);
  expect((await box.croft('diff', 'app/a', '--since')).match(/^diff .*|^\+\w.*/gm)).toEqual([
    'diff --git a/a.txt b/a.txt',
    '+both',
  ]);
  expect((await box.croft('show', 'app/a')).split('\n')[2]).toMatch(/^Not landed: it conflicts/);
});

it('says why a task that has failed on conflict markers has nothing to land', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { maxAttempts: 1 }' });
  box.queue('a', `@@run printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' > a.txt`);
  await box.start();
  await box.arrives('a', 'failed');
  expect((await box.run(['land', 'app/a'])).stderr).toMatch(
    /conflict markers are left in a\.txt[^]*Send its agent a message/,
  );
});
