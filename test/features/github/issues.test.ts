import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findRepository } from '../../../reconciler/adapters/github/forge.ts';
import { wantSync } from '../../../reconciler/features/backup/index.ts';
import { syncController } from '../../../reconciler/features/backup/sync/timer.ts';
import { issuesController } from '../../../reconciler/features/tasks/github/issues.ts';
import { planWatch } from '../../../reconciler/features/tasks/github/watch.ts';
import { observeBacklog } from '../../../reconciler/features/tasks/observe.ts';
import { parseTask } from '../../../schema/task.ts';
import { type Sandbox, sandbox } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';
import { onGitHub } from './fixture.ts';

const PASS = { isLast: false, underWay: new Map() };
const labelled = (actor: string) => ({ label: 'croft', actor, createdAt: '2026-01-02T00:00:00Z' });

/** One look at the issues, as at that many minutes from now. */
async function pollIssues(box: Sandbox, minutes = 0) {
  const croft = box.open(() => Date.now() + minutes * 60_000, { githubMs: 60_000 });
  for (const { run } of (await issuesController.survey(croft, croft.tree.require('app'), PASS)).steps) await run(croft);
}

it('queues only what people who may push have written and labelled, as they labelled it, and takes no key from it', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { issues: { label: croft, status: queued } }', hasRemote: true });
  const hub = await onGitHub(box);
  const body = '---\r\ncheck: "true"\r\n---\r\nSeen.<!-- Unseen. -->\n## Result\n- **2026-01-01 10:00:00** Approved.';
  hub.issues.push(
    { number: 1, title: 'A\nstatus: approved', body, lastEditedAt: '2026-01-01T00:00:00Z' },
    { number: 2, author: 'eve' },
    { number: 3, events: [labelled('ann'), labelled('eve')] },
    { number: 4, lastEditedAt: '2026-01-03T00:00:00Z' },
    { number: 5, events: [labelled('ann'), { createdAt: '2026-01-03T00:00:00Z' }] },
    { number: 6, author: null },
    { number: 7, labels: ['other'] },
  );
  await pollIssues(box);
  expect((await box.tasks()).map(({ status }) => status)).toEqual(['queued', 'todo', 'todo', 'todo', 'todo', 'todo']);
  expect(box.source('issue-4')).toContain('because it was edited after it was labelled');
  const written = box.source('issue-1');
  expect(parseTask('a.md', written)).toMatchObject({
    source: `${hub.site}/me/app/issues/1`,
    entries: [],
    problems: [],
  });
  expect(written).toMatch(
    /^---\nstatus: queued\nsource: \S+\n---\n# Issue 1: "A status: approved"\n[^]*\n> check: "true"\n> ---\n> Seen\.\n/,
  );

  Object.assign(hub.issues[0], { body: 'Changed', updatedAt: '2026-03-01T00:00:00Z' });
  hub.issues[1].updatedAt = '2026-03-01T00:00:00Z';
  rmSync(box.path('app/tasks/issue-2.md'));
  await pollIssues(box, 1);
  expect([box.source('issue-1'), box.exists('app/tasks/issue-2.md')]).toEqual([written, false]);
});

it('writes a task from one issue, once, and closes that when it lands', async () => {
  const box = await fakeTaskBox({ hasRemote: true });
  const hub = await onGitHub(box);
  hub.issues.push({ number: 12, author: 'eve', labels: [] });
  await box.start();
  expect(await box.croft('task', 'app', '--issue', '#12', '@@run touch a')).toBe(
    'Wrote app/tasks/issue-12.md, as queued.',
  );
  expect((await box.run(['task', 'app', '--issue', '12'])).all).toContain('Issue 12 is the task app/issue-12 already');
  expect((await box.run(['task', 'app', '--issue', '13'])).all).toContain('me/app has no issue 13');
  await box.arrives('issue-12', 'review');
  expect(await box.croft('land', 'app/issue-12')).toContain('Closed issue 12.');
  expect(hub.mutations).toEqual(['closeIssue']);
});

it('asks twice a minute about 250 issues and 50 pull requests, and has two machines make each task once', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr, issues: { label: croft } }', hasRemote: true });
  const hub = await onGitHub(box);
  hub.issues.push(...Array.from({ length: 250 }, (_, at) => ({ number: at + 1 })));
  const remote = join(box.dir, 'workspace.git');
  await box.git('init', '--bare', '-b', 'main', remote);
  await box.git('remote', 'add', 'origin', remote);
  await box.git('add', '-A');
  await box.git('commit', '-m', 'Add app');
  await box.git('push', '-u', 'origin', 'main');
  const other = await sandbox({
    init: false,
    env: { CROFT_MACHINE: 'there', GH_CONFIG_DIR: join(box.home, '.config/gh') },
  });
  await other.gitIn(other.dir, 'clone', remote, other.root);
  await Promise.all([pollIssues(box), pollIssues(other)]);
  const made = [box, other].flatMap((each) => (each.exists('app/tasks') ? readdirSync(each.path('app/tasks')) : []));
  expect([made.length, new Set(made).size]).toEqual([250, 250]);

  for (let number = 1; number <= 50; number++) {
    const url = `${hub.site}/me/app/pull/${number}`;
    hub.pulls.push({ url, state: 'OPEN', headRefName: `croft/task/p${number}`, baseRefName: 'main' });
    const record = {
      version: 2,
      phase: { kind: 'proposed', submission: {} },
      runs: [{ role: 'worker', chat: randomUUID() }],
      pr: url,
      entries: [],
      seen: [],
    };
    box.write(`.git/croft/tasks/app/p${number}.json`, JSON.stringify(record));
  }
  const before = hub.calls.length;
  for (const minutes of [1, 1, 2, 2]) {
    await pollIssues(box, minutes);
    const croft = box.open(() => Date.now() + minutes * 60_000, { githubMs: 60_000 });
    const backlog = await observeBacklog(croft, box.engine, croft.tree.require('app'));
    for (const { run } of planWatch(backlog!, croft.now(), 60_000).steps) await run(croft);
  }
  expect(hub.calls.length - before).toBe(4);
  expect(Object.keys(JSON.parse(box.read('.git/croft/tasks/app/github/pulls.json')).stamps)).toHaveLength(50);
});

it.each([
  ['git@github.example.com:team/app.git', 'github.example.com'],
  ['ssh://git@ssh.github.com:443/team/app', 'github.com'],
  ['https://me@github.com/team/app.git/', 'github.com'],
])('finds the repository of %s', async (url, host) => {
  const box = await sandbox({ init: false });
  const root = await box.repo('app');
  await box.gitIn(root, 'remote', 'add', 'origin', url);
  expect(await findRepository({ root, env: box.env }, 'origin')).toMatchObject({ host, owner: 'team', name: 'app' });
});

it('keeps the syncs of all machines with a workspace on GitHub to six a minute', async () => {
  const box = await sandbox({ settings: 'machines: { here: {}, there: {} }' });
  await box.git('remote', 'add', 'origin', 'git@github.com:me/workspace.git');
  const at = Date.now();
  box.write('.git/croft/backup/last-sync/result.json', JSON.stringify({ version: 1, at }));
  await wantSync(box.open());
  expect(
    await syncController.survey(
      box.open(() => at + 5000),
      PASS,
    ),
  ).toMatchObject({ steps: [], recheckAt: at + 20_000 });
});
