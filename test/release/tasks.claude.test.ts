import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { serveGitHub } from '../support/github.ts';
import { callTool, say, type Turn } from '../support/mock-api.ts';
import { until } from '../support/sandbox.ts';
import { checkoutOf, layBacklog, type Listed, LISTED, originOf, readPinned } from './support/backlog.ts';
import { sharedSandbox } from './support/doors.ts';
import { startMidTurn } from './support/mid-turn.ts';
import { tourCommands, tourRoutes } from './support/task-tour.ts';
import { holdToPins, type Tour } from './support/tour.ts';

const TOKEN = 'made-up-token';
const UNTOUCHED = ['idea.md', 'landed.md', 'dropped.md', 'withdrawn.md', 'done/filed.md'];

const box = await sharedSandbox({ claude: true, init: false, env: { CROFT_TOKEN: TOKEN } });
await layBacklog(box);
const github = await serveGitHub(box, checkoutOf(box, 'lib'), { onDone: afterAll });
github.pulls.push(...readPinned(box, 'pulls.json'));

const git = (slug: string, ...args: string[]) => box.gitIn(checkoutOf(box, slug), ...args);
const fileOf = (address: string) => `${address.replace('/', '/tasks/')}.md`;
const before = (address: string) => LISTED.find((task) => task.address === address);

const finishedState = async () => ({
  files: UNTOUCHED.map((file) => box.read(`app/tasks/${file}`)),
  dropped: await git('app', 'rev-parse', 'croft/task/dropped'),
});
const finishedBefore = await finishedState();
const removedBefore = await git('app', 'rev-parse', 'croft/task/removed');
const workspaceBefore = await box.git('rev-parse', 'HEAD');
const webBefore = await git('web', 'rev-parse', 'main');

/** The name of the task of each prompt that the model has been given. */
const prompted: string[] = [];
let endTurn: (() => void) | undefined;

/** A fresh chat runs the task's `@@run`. A chat that has run it runs `@@mend`, which only its history holds. */
async function work({ body, prompt, toolResult }: Turn) {
  const history = JSON.stringify(body.messages);
  const name = /# Write ([\w-]+)\.txt/.exec(history)?.[1] ?? 'no task';
  if (toolResult && prompt === '') {
    if (name === 'midturn') await new Promise<void>((resolve) => (endTurn = resolve));
    return say('I have done it.');
  }
  prompted.push(name);
  const script = history.includes('"tool_use"') ? /@@mend ([^\\"]+)/ : /@@run ([^\\"]+)/;
  return callTool('Bash', { command: script.exec(history)?.[1] ?? 'false' });
}

let server: Awaited<ReturnType<typeof box.up>>;
let midTurnPid: number;
let listed: unknown;

async function upgrade(tour: Tour) {
  box.claude.mock.options.respond = work;
  midTurnPid = await startMidTurn(box);
  await until(() => endTurn);
  listed = (await tour.cli('croft tasks', 'tasks')).tasks;
  await tourCommands(box, tour);
  server = await box.up();
  await tourRoutes(tour.http(server.url, TOKEN));
  await tour.cli('croft drop', 'drop', 'app/sweep-up');
  // A notebook's task moves no base, so the other tasks stay as the release left them.
  await tour.cli('croft land', 'land', 'notes/essay');
}

holdToPins('tasks', box, upgrade, 'v2');

it('lists every task as the release did, before Croft has been up', () => {
  const byAddress = (tasks: { address: string }[]) => tasks.toSorted((a, b) => a.address.localeCompare(b.address));
  expect(byAddress(listed)).toMatchObject(byAddress(LISTED));
});

type Task = Listed & { reason: string | null; blocked: boolean };

async function readTask(address: string) {
  const { tasks }: { tasks: Task[] } = (await server.api('GET', `/api/projects/${dirname(address)}/tasks`)).body;
  return tasks.find((task) => task.address === address);
}

/** Waits until Croft and the task's file both say so. A finished task must also have nothing left to do. */
function reaches(address: string, status: string, isReady: (task: Task) => boolean = () => true) {
  const check = async () => {
    const source = box.read(fileOf(address));
    // Asking Croft costs far more than reading the file.
    const task = source.includes(`status: ${status}\n`) ? await readTask(address) : undefined;
    if (task?.status === status && isReady(task) && (status !== 'done' || task.reason === null)) return task;
    throw new Error(
      `${address} is not ${status}: ${task?.reason}\n${source}\n${box.read('.git/croft/croft.log').slice(-3000)}`,
    );
  };
  return vi.waitFor(check, { timeout: 120_000, interval: 300 });
}

/** Each task appends its name to a file of that name, so work that was done or landed twice would show. */
async function expectLandedOnce(address: string, files: string[] = [], base = 'main') {
  const { project, name, chat } = await reaches(address, 'done');
  expect(chat).toBe(before(address)?.chat ?? chat);
  expect(await git(project, 'show', `${base}:${name}.txt`)).toBe(name);
  const commits = await git(project, 'rev-list', '--first-parent', base, '--', `${name}.txt`);
  expect(commits.split('\n')).toHaveLength(1);
  const changed = await git(project, 'diff', '--name-only', `${commits}^`, commits);
  expect(changed.split('\n')).toEqual([`${name}.txt`, ...files]);
  expect(await git(project, 'branch', '--list', `croft/task/${name}`)).toBe('');
  expect(box.exists(`${project}/.work/task-${name}`)).toBe(false);
}

async function approve(address: string) {
  const { head } = await reaches(address, 'review');
  const path = `/api/projects/${address.replace('/', '/tasks/')}`;
  expect(await server.api('PUT', path, { status: 'approved', head })).toMatchObject({ status: 200 });
}

// The tests share one machine, and run in order. Those whose waits grow longer with each retry come first.
it('holds an approved task while an uncommitted file is in its way, and then lands it', async () => {
  await reaches('app/blocked', 'approved', ({ blocked, reason }) => blocked && /blocked\.txt/.test(reason ?? ''));
  const draft = join(checkoutOf(box, 'app'), 'blocked.txt');
  expect(box.read(draft)).toBe('A draft of my own\n');
  rmSync(draft);
  await expectLandedOnce('app/blocked');
});

it('keeps a task with an open pull request approved', async () => {
  expect(await reaches('lib/proposed', 'approved')).toMatchObject({ pr: before('lib/proposed')?.pr });
  await box.gitIn(originOf(box, 'lib'), 'branch', '--force', 'main', 'croft/task/proposed');
  github.pulls[0]!.state = 'MERGED';
});

it('finishes a landing that was killed after the base had moved, and the chores of one before it', async () => {
  await expectLandedOnce('web/landing');
  await expectLandedOnce('web/untidy');
  expect(await git('web', 'rev-parse', 'main')).toBe(webBefore);
  expect(await box.gitIn(originOf(box, 'web'), 'rev-parse', 'main')).toBe(webBefore);
});

it('lets a turn that began before the upgrade end in the same process', async () => {
  const { body: sessions } = await server.api('GET', '/api/sessions?project=app');
  expect(sessions).toContainEqual(expect.objectContaining({ pid: midTurnPid, status: 'active' }));
  await reaches('app/midturn', 'running');
  endTurn?.();
  await reaches('app/midturn', 'review');
});

it('leaves failed tasks until a person acts', async () => {
  for (const name of ['failed-check', 'failed-setup']) {
    await reaches(`app/${name}`, 'failed');
    expect(prompted).not.toContain(name);
  }
  await box.croft('send', 'app/failed-check', 'Remove that file');
  box.write(
    fileOf('app/failed-setup'),
    box.read(fileOf('app/failed-setup')).replace('status: failed', 'status: queued'),
  );
});

it('keeps the work of a task whose file was removed, and goes on when the file comes back', async () => {
  expect(await git('app', 'rev-parse', 'croft/task/removed')).toBe(removedBefore);
  const source = await box.git('show', `${workspaceBefore}:${fileOf('app/removed')}`);
  box.write(fileOf('app/removed'), `${source}\n`);
  const { chat } = await reaches('app/removed', 'review', () => box.exists('app/.work/task-removed'));
  expect(source).toContain(`chat: ${chat}`);
});

it.each(['app/review', 'app/logged'])('keeps %s in review, with the commit that it had', async (address) => {
  expect(await reaches(address, 'review')).toMatchObject({ head: before(address)?.head });
});

describe('once they are approved', () => {
  const names = [
    'review',
    'logged',
    'unchecked',
    'checking',
    'unprepared',
    'early',
    'retrying',
    'midturn',
    'removed',
    'failed-check',
    'failed-setup',
  ];

  beforeAll(async () => {
    for (const name of [...names, 'conflicted', 'asked']) await approve(`app/${name}`);
  }, 300_000);

  it.each([...names, 'asked'])('lands the work of app/%s once, and keeps its chat', (name) =>
    expectLandedOnce(`app/${name}`),
  );

  it('lands app/conflicted with the conflict resolved', async () => {
    await expectLandedOnce('app/conflicted', ['shared.txt']);
    expect(await git('app', 'show', 'main:shared.txt')).toBe('both');
  });
});

it("has marked the notebook's approved task as done, and has left its work in the folder", async () => {
  expect(await reaches('notes/essay', 'done')).toMatchObject({ chat: before('notes/essay')?.chat });
  expect(box.read('notes/essay.txt')).toBe('essay\n');
});

it('has noticed that the pull request was merged meanwhile, and has opened no other', async () => {
  await expectLandedOnce('lib/proposed', [], 'origin/main');
  expect(github.pulls).toHaveLength(1);
});

it('has left the finished tasks and the drafts alone', async () => {
  expect(await finishedState()).toEqual(finishedBefore);
  expect(await git('app', 'ls-tree', '--name-only', 'main', 'dropped.txt', 'withdrawn.txt', 'idea.txt')).toBe('');
  expect(await git('app', 'status', '--porcelain')).toBe('');
});

it('has given one turn to each task that needed one, and none to the others', () => {
  const worked = ['asked', 'conflicted', 'early', 'failed-check', 'failed-setup', 'midturn', 'retrying', 'unprepared'];
  expect(prompted.toSorted()).toEqual(worked);
});
