import { spawn } from 'node:child_process';
import { setImmediate } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { KeyQueue } from '../../reconciler/loop/key-queue.ts';
import { Passes } from '../../reconciler/loop/passes.ts';
import { sandbox, until } from '../support/sandbox.ts';

async function passesOf(plan, settleMs = 0) {
  const box = await sandbox();
  for (const key of ['a', 'b']) box.write(`${key}/project.yaml`, '');
  const croft = box.open();
  const passes = new Passes(
    croft,
    { project: [{ name: 'test', survey: async (_croft, project) => plan(project) }], root: [] },
    { settleMs, isLast: false },
  );
  onTestFinished(() => passes.close());
  passes.rescan();
  return { box, croft, passes };
}

it('runs one pass per key at a time, and one more however often it is asked meanwhile', async () => {
  const events: string[] = [];
  const queue = new KeyQueue(4, async (key) => {
    if (events.length === 0) for (let n = 0; n < 100; n++) queue.add(key);
    events.push('start');
    await setImmediate();
    events.push('end');
  });
  queue.add('');
  queue.add('', 2);
  await queue.idle();
  expect(events).toEqual(['start', 'end', 'start', 'end']);
});

it('shows a failed step on its own project, retries it, and clears it once it works', async () => {
  const done = new Set<string>();
  let full = true;
  const write = (key: string) => {
    if (key === 'a' && full) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    done.add(key);
  };
  const { croft, passes } = await passesOf(({ key }) => ({
    steps: done.has(key) ? [] : [{ kind: 'write', description: 'Write notes', run: () => write(key) }],
  }));
  await passes.idle();
  expect([...done].sort()).toEqual(['', 'b']);
  expect(croft.faults.of('a')).toMatchObject([
    { message: 'could not write notes: no space left on device', hint: expect.stringContaining('disk is full') },
  ]);

  full = false;
  await until(() => done.has('a') && croft.faults.keys().length === 0);
});

it('comes to rest with a croft.yaml that cannot be read', async () => {
  const { box, croft, passes } = await passesOf(() => ({ steps: [] }));
  box.write('croft.yaml', '#'.repeat(40_000));
  passes.touch('');
  await passes.idle();
  expect(croft.tree.get('a')?.held).toContain('larger than the limit');
});

it('does not let a slow step hold up passes, or run twice at once', async () => {
  let runs = 0;
  let surveys = 0;
  let finish: (() => void) | undefined;
  let finished = false;
  const run = () =>
    new Promise<void>((resolve) => {
      runs++;
      finish = resolve;
    });
  const { passes } = await passesOf(({ key }) => {
    if (key === 'a') surveys++;
    return { steps: key === 'a' && !finished ? [{ kind: 'clone', description: 'Clone', lane: 'clone', run }] : [] };
  });
  await until(() => finish);
  const before = surveys;
  passes.touch('a');
  await until(() => surveys > before);
  finished = true;
  finish!();
  await passes.idle();
  expect(runs).toBe(1);
});

it('holds a step that must wait for a still file, while other steps go on', async () => {
  const ran = new Set<string>();
  const step = (description: string, settle?: string) =>
    ran.has(description)
      ? []
      : [{ kind: description, description, debounceProject: settle, run: () => void ran.add(description) }];
  const { passes } = await passesOf(
    ({ key }) => ({ steps: key === 'a' ? [...step('start', 'a'), ...step('page')] : [] }),
    3_600_000,
  );
  await passes.idle();
  expect([...ran]).toEqual(['page']);
});

it('drops a step that was planned from a look taken while its subject was being worked on', async () => {
  let runs = 0;
  let looks = 0;
  let done = false;
  let finishStep, finishLook;
  const run = async () => {
    runs++;
    await new Promise((resolve) => (finishStep = resolve));
    done = true;
  };
  const { passes } = await passesOf(async ({ key }) => {
    if (key !== 'a') return { steps: [] };
    const steps = done ? [] : [{ kind: 'start', description: 'Start', lane: 'agents', run }];
    if (++looks === 2) await new Promise((resolve) => (finishLook = resolve));
    return { steps };
  });
  await until(() => finishStep);
  passes.touch('a');
  await until(() => finishLook);
  finishStep();
  await until(() => done);
  finishLook();

  await until(() => looks > 2);
  expect(runs).toBe(1);
});

it('plans again when a process that the plan names has ended', async () => {
  const child = spawn('cat');
  onTestFinished(() => void child.kill());
  const looks: boolean[] = [];
  const { passes } = await passesOf(({ key }) => {
    if (key !== 'a') return { steps: [] };
    looks.push(child.killed);
    return { steps: [], pids: child.killed ? [] : [child.pid] };
  });
  await passes.idle();
  child.kill();
  await expect.poll(() => looks).toEqual([false, true]);
});
