import { randomUUID } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { isAlive } from '../../../reconciler/adapters/state/process.ts';
import { tmuxEngine, type Engine } from '../../../reconciler/features/engines/index.ts';
import { sharedAssignment } from '../../../reconciler/features/worktrees/index.ts';
import { installEngines } from '../../support/engines.ts';
import { fakeEngine } from '../../support/fake-engine.ts';
import { fleetBox } from '../../support/fleet.ts';
import { type Sandbox, sandbox, until } from '../../support/sandbox.ts';
import { NO_SWEEPER, workOnTask } from '../../support/task-model.ts';

const RUN = 'app-task_fix';

interface Subject {
  box: Sandbox;
  engine: Engine;
  /** What its model has been told. */
  prompts: () => string[];
  /** A person's message. */
  send: (text: string) => unknown;
  /** Kills Croft, lets a turn that is held go on, and starts Croft again. */
  restart: (meanwhile: () => Promise<unknown>) => Promise<unknown>;
  /** Kills whatever does the turn. */
  crash: () => Promise<unknown>;
}

async function inTmux(name: string): Promise<Subject> {
  const box = await fleetBox({
    projects: {
      app: `engine: ${name}\npermissionMode: default\n${name === 'claude' ? '' : 'sandbox: { covers: none }\n'}${NO_SWEEPER}`,
    },
    settings: 'sweepMinutes: 0',
  });
  if (name !== 'claude') installEngines(box);
  box.claude.mock.options.respond = workOnTask;
  const { pid } = await box.up();
  return {
    box,
    get engine() {
      return tmuxEngine(box.open());
    },
    prompts: box.prompts,
    send: (text) => box.send(RUN, text),
    async restart(meanwhile) {
      process.kill(pid, 'SIGKILL');
      await until(() => !isAlive(pid));
      box.claude.mock.release();
      await meanwhile();
      await box.up();
    },
    async crash() {
      await box.written(RUN, 'Last @@hold');
      const pane = (await box.session(RUN)).pid!;
      process.kill(
        name === 'claude' ? pane : Number(box.read(`/proc/${pane}/task/${pane}/children`).split(' ')[0]),
        'SIGKILL',
      );
    },
  };
}

const ENGINES: Record<string, () => Promise<Subject>> = {
  'Claude Code': () => inTmux('claude'),
  Codex: () => inTmux('codex'),
  OpenCode: () => inTmux('opencode'),
  async 'the fake'() {
    const box = await sandbox();
    box.write('app/project.yaml', 'name: App\nsandbox: { covers: none }\n');
    const engine = fakeEngine(box.open);
    return {
      box,
      engine,
      prompts: () => engine.prompts,
      send: (text) => engine.send(RUN, text),
      restart: (meanwhile) => (engine.release(), meanwhile()),
      crash: () => engine.crash(RUN),
    };
  },
};

describe.each(Object.entries(ENGINES))('%s', (_name, make) => {
  async function opened() {
    const subject = await make();
    const { box, engine } = subject;
    const project = box.open().tree.require('app');
    const chat = randomUUID();
    const profile = { engine: project.engine, instructions: 'Be brief.' };
    const open = () => engine.open(RUN, sharedAssignment(project, 'tasks/fix'), profile, chat);
    const observe = () => engine.observe(RUN, { chat, isFresh: true });
    let last: string | undefined;
    const nextTurn = async () => {
      const turn = await until(async () => {
        const { activity, lastTurn } = (await observe())!;
        return activity === 'idle' && lastTurn?.id !== last && lastTurn;
      });
      last = (turn as { id: string }).id;
      return turn;
    };
    const told = (words: string) => subject.prompts().filter((prompt) => prompt.includes(words)).length;
    expect([await engine.preflight(project), await observe()]).toEqual([undefined, undefined]);
    await open();
    return { ...subject, project, chat, open, observe, nextTurn, told };
  }

  it('does a turn once for each tag, holds a message while parked, goes on in its chat after a close, and outlives Croft', async () => {
    const { engine, project, chat, open, observe, nextTurn, told, send, restart } = await opened();
    expect(await observe()).toMatchObject({ state: 'open', activity: 'idle', lastTurn: undefined });
    for (const _again of [1, 2]) await engine.prompt(RUN, 'aa01', 'First');
    const first = await nextTurn();
    expect(first).toMatchObject({ end: 'reply', text: expect.stringContaining('First') });
    await engine.prompt(RUN, 'aa01', 'First');
    expect([await observe(), told('First')]).toMatchObject([{ activity: 'idle', chat }, 1]);

    await engine.park(RUN);
    await send('Second');
    expect([await observe(), told('Second')]).toMatchObject([{ state: 'parked', activity: 'working' }, 0]);
    await open();
    const second = await nextTurn();
    expect(second).toMatchObject({ text: expect.stringContaining('Second') });

    await engine.close(RUN);
    await expect.poll(observe).toBeUndefined();
    expect(await engine.lastTurn(project, chat)).toEqual(second);
    expect(await engine.lastTurn(project, randomUUID())).toBeUndefined();
    await open();
    await engine.prompt(RUN, 'aa02', 'Third @@hold');
    await until(() => told('Third') === 1);
    await restart(() => until(async () => (await engine.lastTurn(project, chat))?.text.includes('Third')));
    expect([await nextTurn(), told('Third')]).toMatchObject([{ end: 'reply', isAnew: undefined }, 1]);
  });

  it('asks before a command, takes one answer, and tells a turn that was stopped from one that died', async () => {
    const { box, engine, observe, nextTurn, told, crash } = await opened();
    await engine.prompt(RUN, 'bb01', '@@run touch made');
    const request = await until(async () => (await engine.requests(RUN))[0]);
    expect(request).toMatchObject({ session_id: RUN, kind: 'permission', input: { command: 'touch made' } });
    expect(await observe()).toMatchObject({ activity: 'working', reason: expect.stringContaining('waiting for you') });
    expect([await engine.requests('app-sky'), box.exists('app/made')]).toEqual([[], false]);
    expect(await engine.answer(RUN, request.id, { decision: 'allow' })).toBe(true);
    expect(await engine.answer(RUN, request.id, { decision: 'deny' })).toBe(false);
    expect([await nextTurn(), box.exists('app/made')]).toMatchObject([{ end: 'reply' }, true]);

    await engine.prompt(RUN, 'bb02', '@@run touch never');
    await until(async () => (await engine.requests())[0]);
    await engine.cancel(RUN);
    expect([await nextTurn(), box.exists('app/never')]).toMatchObject([{ end: 'interrupted' }, false]);

    await engine.prompt(RUN, 'bb03', 'Last @@hold');
    await until(() => told('Last') === 1);
    await crash();
    expect(await nextTurn()).toMatchObject({ end: 'cut' });
  });
});
