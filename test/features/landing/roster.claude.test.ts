import { expect, it } from 'vitest';
import { taskBox } from '../../support/tasks.ts';

it("shows, lands and drops a roster agent's work, which goes on from the new base", async () => {
  const box = await taskBox({ yaml: 'tasks: { check: test ! -f bad }' });
  await box.up();
  await box.ask('app/alloy', '@@run echo work > a; touch bad');
  expect(await box.croft('diff', 'app/alloy')).toContain('+work');
  expect((await box.run(['land', 'app/alloy'])).all).toContain('Nothing has landed');
  await box.ask('app/alloy', '@@run rm bad; git init -q sub; touch sub/m');
  expect((await box.run(['land', 'app/alloy'])).all).toContain('a commit cannot hold the files of sub/');
  await box.ask('app/alloy', '@@run rm -r sub');
  await box.commit('mine', '');
  await box.reaches('app-alloy', 'idle');
  expect(await box.croft('land', 'app/alloy')).toContain('Landed on main');
  expect(box.exists('app/.work/alloy/mine')).toBe(true);
  expect(await box.inRepo('log', '-1', '--format=%B')).toBe('Work of alloy\n\nCroft-Agent: app/alloy\n');
  expect(await box.run(['diff', 'app/alloy'])).toMatchObject({
    exitCode: 0,
    stdout: '',
    stderr: 'app/alloy has no changes.',
  });

  await box.ask('app/alloy', '@@run touch later');
  expect(await box.croft('drop', 'app/alloy')).toContain('Its work stays on croft/alloy');
  expect(await box.inRepo('ls-tree', '--name-only', 'croft/alloy')).toContain('later');
  expect(await box.worktrees()).toBe(0);
  expect((await box.run(['land', 'app/sky'])).all).toContain('has no worktree');
});
