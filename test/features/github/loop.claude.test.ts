import { expect, it } from 'vitest';
import { isAlive } from '../../../reconciler/adapters/state/process.ts';
import { callTool } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { taskBox } from '../../support/tasks.ts';
import { onGitHub } from './fixture.ts';

const LOG =
  '2026-01-01T10:00:00.1Z not ok 1 - sums\n2026-01-01T10:00:01.1Z ##[error]Exit code 1\n2026-01-01T10:00:02.1Z Cleaning up';
const WORK = { 'Resolve this issue': 'touch fix', 'not ok 1 - sums': 'touch ci', 'Name it better': 'touch renamed' };

it.for([false, true])(
  'takes an issue to a merge through CI and a review, with a kill at each step. From a fork: %s',
  async (isFork) => {
    const yaml = 'tasks: { land: pr, draft: true, check: "true", issues: { label: croft, status: queued } }';
    const box = await taskBox({ yaml, hasRemote: true, isConfined: true });
    const hub = await onGitHub(box, { isFork });
    box.claude.mock.options.respond = ({ prompt }) =>
      Object.entries(WORK).flatMap(([words, command]) =>
        prompt.includes(words) ? callTool('Bash', { command }) : [],
      )[0];
    let { pid } = await box.up();
    async function killOnce(done: () => unknown) {
      await until(done);
      process.kill(pid, 'SIGKILL');
      await until(() => !isAlive(pid));
      ({ pid } = await box.up());
    }
    const has = (file: string) => () => box.gitIn(hub.fork, 'ls-tree', '--name-only', 'croft/task/issue-12', file);

    hub.issues.push({ number: 12, title: 'Sums are wrong', body: 'Fixes #7, says @bob.' });
    await killOnce(() => box.exists('app/tasks/issue-12.md'));
    await killOnce(() => hub.pulls[0]);
    await box.says('issue-12', 'Opened as a draft');
    const [pull] = hub.pulls;
    expect(pull).toMatchObject({
      draft: true,
      from: isFork ? 'forker/app' : 'me/app',
      body: expect.stringContaining(`Closes ${hub.site}/me/app/issues/12`),
    });

    hub.logs[5] = LOG;
    pull.checks = [{ id: 5, name: 'test', conclusion: 'FAILURE', commit: await hub.tipOf('issue-12') }];
    await killOnce(() => box.source('issue-12').includes('CI has failed in CI / test'));
    await killOnce(has('ci'));
    await box.arrives('issue-12', 'review');
    await box.croft('land', 'app/issue-12');
    expect(pull.draft).toBe(false);

    pull.reviews = [
      { id: 'r1', author: 'ann', comments: [{ id: 'c1', path: 'fix', line: 1, body: 'Name it better' }] },
    ];
    await killOnce(() => box.source('issue-12').includes('1 review comment'));
    await killOnce(has('renamed'));
    expect(pull.draft).toBe(true);
    await box.arrives('issue-12', 'review');
    await box.set('issue-12', { status: 'approved' });
    await killOnce(() => !pull.draft);
    await box.says('issue-12', /Proposed[^]*Proposed/);
    await hub.merge('issue-12');
    await killOnce(() => hub.issues[0].state === 'CLOSED');
    await box.arrives('issue-12', 'done');

    expect(box.prompts()).toEqual([
      expect.stringContaining('> Fixes #7, says \\@bob.'),
      expect.stringMatching(/> not ok 1 - sums\n> ##\[error\]Exit code 1\s*(<\/|$)/),
      expect.stringContaining('ann says, on fix:1:\n> Name it better'),
    ]);
    expect(hub.mutations.filter((name) => name !== 'updatePullRequest')).toEqual([
      'createPullRequest',
      'markPullRequestReadyForReview',
      'convertPullRequestToDraft',
      'markPullRequestReadyForReview',
      'closeIssue',
    ]);
    expect(await box.gitIn(box.origin, 'ls-tree', '--name-only', 'main')).toBe('README.md\nci\nfix\nrenamed');
    expect([(await box.tasks()).length, await box.gitIn(hub.fork, 'branch')]).toEqual([1, '* main']);
  },
);
