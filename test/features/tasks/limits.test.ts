import { expect, it } from 'vitest';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

const QUICK = { CROFT_TIMINGS: 'settleMs=50,pollMs=100,retryMs=50,gatherMs=50,meterMs=100' };

it('lets the others run while tasks wait for a person, and does not count the wait', async () => {
  const box = await fakeTaskBox({ env: QUICK });
  const limits = 'tasks: { maxParallel: 1, maxMinutes: 1 }';
  box.write('app/project.yaml', `path: ${box.app}\nsandbox: { covers: none }\n${limits}`);
  for (const name of ['a', 'b']) box.queue(name, '@@run touch a');
  box.queue('c', 'Only talk.');
  await box.start();
  await box.arrives('c', 'review');
  const requests = await box.engine.requests();
  expect(requests).toHaveLength(2);
  const spent = () => box.read('.git/croft/tasks/app/a.json');
  const before = spent();
  box.queue('d', 'Only talk.');
  await box.arrives('d', 'review');
  expect(spent()).toBe(before);

  for (const { session_id, id } of requests) await box.engine.answer(session_id, id, { decision: 'allow' });
  for (const name of ['a', 'b']) await box.arrives(name, 'review');
});

it('stops a task at maxMinutes, keeps its work, and goes on at a message', async () => {
  const box = await fakeTaskBox({ env: QUICK });
  box.queue('slow', '@@run echo half > a; exec sleep 120');
  await box.start();
  await until(() => box.exists('app/.work/task-slow/a'));
  box.configure('tasks: { maxMinutes: 0.01 }');
  const { verdict, findings, head } = await box.arrives('slow', 'review');
  expect(verdict).toBe('unfinished');
  expect(findings[0].message).toContain('its agent has worked for 0.01 minutes (tasks.maxMinutes)');
  expect(await box.inRepo('show', `${head}:a`)).toBe('half');

  box.configure('');
  expect((await box.revise('slow', '@@run echo whole > a')).verdict).toBe('look');
});
