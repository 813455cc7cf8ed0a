import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readText } from '../../../reconciler/adapters/state/disk.ts';
import { isAlive } from '../../../reconciler/adapters/state/process.ts';
import { INJECT } from '../../faults/support.ts';
import { callTool } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { workOnTask } from '../../support/task-model.ts';
import { taskBox, type TaskBox } from '../../support/tasks.ts';

/** The most points that a Croft lives for. `TASK_KILL_STRIDE=20` kills at more of them. */
const STRIDE = Number(process.env.TASK_KILL_STRIDE ?? 60);

/** In a container nothing may reap an orphan. */
const hasEnded = (pid: number) => !isAlive(pid) || readText(`/proc/${pid}/stat`)?.includes(') Z ');

/** Starts Croft and kills it a seeded number of points later, again and again, until the task's file says `words`. */
async function limpTo(box: TaskBox, name: string, words: string) {
  const lives = fc.sample(fc.noBias(fc.integer({ min: 5, max: STRIDE })), { seed: 7, numRuns: 1000 });
  const isThere = () => box.source(name).includes(words);
  for (const [kills, points] of lives.entries()) {
    // Each lives a little longer, so that even the longest step is finished in the end.
    const croft = box.run(['up'], { env: { ...INJECT, KILL_AT: String(points + kills * 2) } });
    await until(() => croft.signalCode !== null || isThere());
    croft.kill('SIGKILL');
    await croft;
    if (isThere()) return kills;
  }
  throw new Error(box.source(name));
}

it('neither loses work nor runs or lands it twice, however often it is killed', async () => {
  const box = await taskBox({
    yaml: 'worktree: { setup: echo set up }\ntasks: { check: test -f a, push: true }',
    hasRemote: true,
  });
  box.queue('fix', '@@run echo once >> a');
  expect(await limpTo(box, 'fix', 'status: review')).toBeGreaterThan(1);
  await box.commit('moved', '');
  box.mark('fix', 'approved');
  expect(await limpTo(box, 'fix', 'status: done')).toBeGreaterThan(1);
  await box.up();
  await box.arrives('fix', 'done');

  expect([box.starts('fix'), box.read(join(box.app, 'a'))]).toEqual([1, 'once\n']);
  expect(await box.gitIn(box.origin, 'log', '--first-parent', '--format=%s', 'main')).toBe(
    'Do fix\nWrite moved\nBegin',
  );
  expect(box.source('fix').match(/(?<=\d\*\* )\w+/g)).toEqual(['Started', 'In', 'Approved', 'Landed']);
  expect(box.read('app/CHANGELOG.md').match(/Landed/g)).toHaveLength(1);
  expect([await box.branches(), await box.worktrees(), await box.inRepo('status', '--short')]).toEqual([
    ['main'],
    0,
    '',
  ]);
}, 600_000);

it.each(['SIGKILL', 'SIGTERM', 'SIGHUP'] as const)(
  'goes on after its agent is ended mid-turn by %s, as at a reboot',
  async (signal) => {
    const box = await taskBox();
    box.claude.mock.options.respond = (turn) =>
      turn.prompt.includes('cut short') ? callTool('Bash', { command: 'touch finished' }) : workOnTask(turn);
    const croft = await box.up();
    box.queue('fix', '@@hold');
    await until(() => box.starts('fix') === 1);
    const { session_id: id, pid } = (await box.json('status')).sessions.find(({ task }) => task === 'fix');
    await box.written(id, 'Do fix');
    await croft.stop('SIGKILL');
    process.kill(pid, signal);
    await until(async () => (await box.session(id)).pid === null);
    await box.tmux('kill-server');

    await box.up();
    const { head } = await box.arrives('fix', 'review');
    expect(await box.inRepo('ls-tree', '--name-only', head!)).toContain('finished');
  },
);

it('ends a check with all that it started, when it is late and when Croft is killed', async () => {
  const check = `sleep 600 & echo $! >> "$HOME/pids"; wait`;
  const box = await taskBox({ yaml: `tasks: { check: '${check}', maxAttempts: 1 }` });
  const pid = (index: number) => until(() => Number(box.read(join(box.home, 'pids')).split('\n')[index]));
  const croft = await box.up();
  box.queue('fix', 'Only look.');
  const first = await pid(0);
  await croft.stop('SIGKILL');
  await until(() => hasEnded(first));

  box.write('app/project.yaml', `${box.read('app/project.yaml')}worktree: { timeoutMinutes: 0.05 }\n`);
  await box.up();
  expect((await box.arrives('fix', 'failed')).reason).toContain('took longer than');
  const second = await pid(1);
  await until(() => hasEnded(second));
});
