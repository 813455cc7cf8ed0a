import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { takeOwnership } from '../../reconciler/adapters/state/owner.ts';
import type { Croft } from '../../reconciler/croft.ts';
import { startDaemon } from '../../reconciler/doors/daemon.ts';
import { trust } from '../../reconciler/features/agents/index.ts';
import { type Engine, tmuxEngine } from '../../reconciler/features/engines/index.ts';
import {
  listTasks,
  readTask,
  setTaskStatus,
  type Task,
  TaskBoard,
  taskControllers,
} from '../../reconciler/features/tasks/index.ts';
import { Loop } from '../../reconciler/loop/loop.ts';
import { agentId, agentOfTask } from '../../schema/names.ts';
import { fakeEngine } from './fake-engine.ts';
import { fleetBox } from './fleet.ts';
import { rememberToken } from './login.ts';
import { NEVER_MS, type Sandbox, sandbox, until } from './sandbox.ts';
import { NO_SWEEPER, workOnTask } from './task-model.ts';

export const COUNTED = 'echo >> "$HOME/checks"';

interface Options {
  /** More of project.yaml. */
  yaml?: string;
  files?: Record<string, string>;
  settings?: string;
  env?: Record<string, string>;
  /** Give the repository an `origin`. */
  hasRemote?: boolean;
  /** Leave the project on Croft's defaults. Without it, commands may do anything, as tests steer them through files. */
  isConfined?: boolean;
  /** With the fake engine: rehearse as soon as nothing else is to be done. Without it, never. */
  rehearses?: boolean;
}

/** Adds a project `app` whose `path` is a person's own repository, and ways to follow its tasks. */
async function withApp(
  box: Sandbox,
  { yaml = '', files, hasRemote, isConfined }: Options,
  engine: () => Engine,
  prompts: () => string[],
) {
  const repo = await box.repo('app', files);
  const origin = join(box.dir, 'remotes/origin.git');
  const inRepo = (...args: string[]) => box.gitIn(repo, ...args);
  if (hasRemote) {
    await inRepo('clone', '--bare', '.', origin);
    await inRepo('remote', 'add', 'origin', origin);
    await inRepo('push', '-u', 'origin', 'main');
  }
  const rights = isConfined ? '' : 'allowedTools: [Bash]\nsandbox: { covers: none }';
  const configure = (more: string) =>
    box.write(
      'app/project.yaml',
      `name: App\npath: ${repo}\n${rights}\n${more}\n${more.includes('triggers:') ? '' : NO_SWEEPER}`,
    );
  configure(yaml);
  await trust(box.open(), [box.open().tree.require('app')]);

  const tasks = () => listTasks(box.open(), engine());
  const task = async (name: string) => (await tasks()).find((each) => each.name === name) as Task;
  const source = (name: string) => box.read(`app/tasks/${name}.md`);
  /** Waits until both Croft and the file say so, with nothing left to do. */
  const arrives = (name: string, status: string, slug = 'app') =>
    until(async () => {
      const now = await task(name);
      const text = box.read(`${slug}/${now.file}`);
      const isBusy = ['done', 'dropped', 'review'].includes(status) && now.reason !== null;
      const isWritten =
        text.includes(`status: ${status}`) && (now.updated === null || text.includes(now.updated.replace('T', ' ')));
      if (now.status === status && isWritten && !isBusy) return now;
      throw new Error(`${JSON.stringify(now)}\n${text}\n${box.read('.git/croft/croft.log')}`);
    }, 120_000);
  const mark = (name: string, status: string) =>
    box.write(`app/tasks/${name}.md`, source(name).replace(/^status: \w+/m, `status: ${status}`));

  return {
    app: repo,
    origin,
    inRepo,
    configure,
    tasks,
    task,
    source,
    mark,
    arrives,
    detail: (name: string) => readTask(box.open(), engine(), 'app', name),
    /** Saves a queued task, as an editor would. */
    queue: (name: string, text: string, front = '') =>
      box.write(`app/tasks/${name}.md`, `---\nstatus: queued\n${front && `${front}\n`}---\n# Do ${name}\n${text}\n`),
    /** As the command and the button do. */
    set: (name: string, request: object) => setTaskStatus(box.open(), engine(), 'app', name, request),
    land(name: string) {
      mark(name, 'approved');
      return arrives(name, 'done');
    },
    /** Waits until its file has these words. */
    says: (name: string, words: string | RegExp) =>
      until(() => {
        if (typeof words === 'string' ? source(name).includes(words) : words.test(source(name))) return true;
        throw new Error(
          `${source(name)}\n${box.read(`.git/croft/tasks/app/${name}.json`)}\n${box.read('.git/croft/croft.log')}`,
        );
      }, 120_000),
    waits: (name: string, reason: RegExp) =>
      until(async () => {
        const now = await task(name);
        if (!reason.test(now.reason ?? '')) throw new Error(JSON.stringify(now));
        return now;
      }),
    /** How often the model has been given this task to do. */
    starts: (name: string) => prompts().filter((prompt) => prompt.includes(`# Do ${name}\n`)).length,
    /** How often a check that begins with `COUNTED` has run. */
    checks: () => (box.exists(join(box.home, 'checks')) ? box.read(join(box.home, 'checks')).length : 0),
    subjects: async () => (await inRepo('log', '--reverse', '--format=%s', 'main')).split('\n').slice(1),
    changed: async (name: string) =>
      (await readTask(box.open(), engine(), 'app', name)).changes?.files.map(({ path }) => path),
    branches: async () => (await inRepo('branch', '--format=%(refname:short)')).split('\n'),
    /** Those that anyone works in. The checkouts in which checks run are kept. */
    worktrees: async () =>
      (await inRepo('worktree', 'list', '--porcelain')).match(/^worktree (?!.*\/\.check-)/gm)!.length - 1,
    filesAt: async (commit: string) => (await inRepo('ls-tree', '-r', '--name-only', commit)).split('\n'),
    /** A commit by the person, on whatever they have checked out. */
    async commit(file: string, text: string) {
      box.write(join(repo, file), text);
      await inRepo('add', file);
      await inRepo('commit', '--no-verify', '-m', `Write ${file}`);
    },
    /** `file` is from the top of the repository. */
    script(file: string, body: string) {
      box.write(join(repo, file), `#!/bin/sh\n${body}\n`);
      chmodSync(join(repo, file), 0o755);
    },
  };
}

/** Its tasks are done by the real Claude Code. Croft is not up yet. */
export async function taskBox({ settings = 'sweepMinutes: 0', env, ...options }: Options = {}) {
  const box = await fleetBox({ projects: {}, settings, env });
  box.claude.mock.options.respond = workOnTask;
  return Object.assign(box, await withApp(box, options, () => tmuxEngine(box.open()), box.prompts));
}

/** Its tasks are done by the fake engine. Croft runs in the test's own process, and is not started yet. */
export async function fakeTaskBox({ settings = 'sweepMinutes: 0', env, rehearses, ...options }: Options = {}) {
  const timings = `settleMs=50,pollMs=100,retryMs=50,gatherMs=50,githubMs=300,rehearseMs=${rehearses ? 100 : NEVER_MS}`;
  const box = await sandbox({ settings, env: { CROFT_TIMINGS: timings, ...env } });
  const engine = fakeEngine(box.open);
  const app = await withApp(
    box,
    options,
    () => engine,
    () => engine.prompts,
  );
  onTestFinished(engine.closeAll);
  const runOf = (name: string) => agentId('app', agentOfTask(name));

  function untilStopped(end: () => Promise<void>) {
    let stopped: Promise<void> | undefined;
    const stop = () => (stopped ??= end());
    onTestFinished(stop);
    return stop;
  }

  /** The loop with the controller of tasks alone. It holds the workspace's lock, so no command starts another Croft. */
  async function start() {
    const shutdown = new AbortController();
    const croft: Croft = { ...box.open(), stopping: shutdown.signal, nudge: (key) => loop.nudge(key) };
    const loop = new Loop(croft, taskControllers(engine, new TaskBoard(croft, engine)));
    const ownership = await takeOwnership(croft.stateDir, croft.root, () => {});
    await ownership.announce({ url: 'http://127.0.0.1:1' });
    loop.start();
    const stop = untilStopped(async () => {
      shutdown.abort();
      await loop.stop();
      await ownership.release();
    });
    return { stop };
  }

  /** All of Croft, with its site. */
  async function serve() {
    const { url, stop } = await startDaemon(box.open(), { port: 0, host: '127.0.0.1' }, () => {}, engine);
    rememberToken(url, await box.croft('token'));
    return { url, stop: untilStopped(stop) };
  }

  return Object.assign(box, app, {
    engine,
    runOf,
    start,
    serve,
    /** Queues these tasks, starts Croft, and waits until all are in review. */
    async inReview(tasks: Record<string, string>) {
      for (const [name, text] of Object.entries(tasks)) app.queue(name, text);
      const croft = await start();
      for (const name of Object.keys(tasks)) await app.arrives(name, 'review');
      return croft;
    },
    /** Sends a task in review a message, and waits for its next review. */
    async revise(name: string, text: string) {
      const rounds = () => app.source(name).split('In review:').length;
      const before = rounds();
      await engine.send(runOf(name), text);
      await until(() => rounds() > before);
      return app.arrives(name, 'review');
    },
  });
}

export type TaskBox = Awaited<ReturnType<typeof taskBox>>;
export type FakeTaskBox = Awaited<ReturnType<typeof fakeTaskBox>>;
