import { expect, it } from 'vitest';
import { stepByStep } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

it('stops a task at maxUsd in the middle of its turn, and holds one that a command has queued at maxDailyUsd', async () => {
  const box = await taskBox({
    yaml: 'tasks: { maxUsd: 0.0001 }',
    settings: 'sweepMinutes: 0\nmaxDailyUsd: 0.0001',
    env: { CROFT_TIMINGS: 'settleMs=100,meterMs=500' },
  });
  box.claude.mock.options.respond = stepByStep([['Bash', { command: 'echo half > a; tail -f a' }]]).respond;
  box.queue('dear', 'Take your time.');
  await box.up();
  const { verdict, findings, head } = await box.arrives('dear', 'review');
  expect([verdict, findings[0].message]).toEqual([
    'unfinished',
    expect.stringContaining('it has cost $0.0001 (tasks.maxUsd)'),
  ]);
  expect(await box.inRepo('show', `${head}:a`)).toBe('half');

  await box.croft('task', 'app', 'Next');
  expect((await box.waits('next', /maxDailyUsd/)).status).toBe('queued');
});
