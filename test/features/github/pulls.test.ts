import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { ask } from '../../../reconciler/adapters/github/api.ts';
import { until } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';
import { onGitHub } from './fixture.ts';

async function proposed(text: string, more = '', env = {}) {
  const box = await fakeTaskBox({ yaml: `tasks: { land: pr${more} }`, hasRemote: true, env });
  const hub = await onGitHub(box);
  await box.inReview({ a: text });
  await box.croft('land', 'app/a');
  /** Waits until Croft has read all that GitHub has now. */
  async function polled() {
    const stamp = () => JSON.parse(box.read('.git/croft/tasks/app/a.json')).pull.stamp;
    const watch = () => JSON.parse(box.read('.git/croft/tasks/app/github/pulls.json'));
    for (const _round of [1, 2]) {
      const now = Date.now();
      await until(() => watch().at > now);
    }
    await until(() => stamp() === watch().stamps[hub.pulls[0].url]);
  }
  return { box, hub, pull: hub.pulls[0], polled };
}

it.each([false, true])(
  'makes three pull requests of a stack, which follow when the first is squashed. From a fork: %s',
  async (isFork) => {
    const box = await fakeTaskBox({ yaml: 'tasks: { land: pr, draft: true, check: test -f a }', hasRemote: true });
    const hub = await onGitHub(box, { isFork });
    box.queue('b', '@@run echo b >> a; touch b', 'after: a');
    box.queue('c', '@@run touch c', 'after: b');
    await box.inReview({ a: '@@run echo a > a' });
    await box.says('c', 'Opened as a draft');
    const bases = () => ['a', 'b', 'c'].map((name) => hub.pullOf(name).baseRefName);
    expect(bases()).toEqual(['main', 'croft/task/a', 'croft/task/b']);
    await box.croft('land', 'app/a', 'app/b', 'app/c');
    expect([await hub.shown('a'), await hub.shown('b'), await hub.shown('c')]).toEqual([['a'], ['a', 'b'], ['c']]);

    await hub.merge('a');
    await box.says('c', /Proposed[^]*is updated/);
    expect([bases(), await hub.shown('b'), await hub.shown('c')]).toEqual([
      ['main', 'main', 'croft/task/b'],
      ['a', 'b'],
      ['c'],
    ]);
    await hub.merge('b');
    await until(() => hub.pullOf('c').baseRefName === 'main');
    expect(await hub.shown('c')).toEqual(['c']);
    await hub.merge('c');
    await box.arrives('c', 'done');
    expect([await box.gitIn(box.origin, 'show', 'main:a'), box.engine.prompts.length]).toEqual(['a\nb', 3]);
    expect(hub.pulls.filter(({ state }) => state === 'OPEN')).toEqual([]);
    await expect.poll(() => box.gitIn(hub.fork, 'branch')).toBe('* main');
  },
);

it('takes in "Update branch" and an accepted suggestion, and forces no push', async () => {
  const { box, hub } = await proposed('@@run echo 1 > a');
  await hub.commit('main', 'theirs', '');
  await hub.updateBranch('a');
  await box.revise('a', '@@run touch b');
  await hub.commit('croft/task/a', 'a', 'suggested\n');
  expect((await box.run(['land', 'app/a'])).all).toContain('Others have added commits');
  await box.says('a', /taken in the commits[^]*In review/);
  await box.croft('land', 'app/a');
  expect([await hub.shown('a'), await box.changed('a')]).toEqual([
    ['a', 'b'],
    ['a', 'b'],
  ]);
  expect(await box.gitIn(box.origin, 'show', 'croft/task/a:a', 'croft/task/a:theirs')).toBe('suggested');
});

it('gives the agent a conflict once, and its pull request the resolution', async () => {
  const { box, hub, pull } = await proposed('@@run echo a > README.md\n@@mend echo both > README.md');
  await hub.commit('main', 'README.md', 'theirs\n');
  pull.mergeable = 'CONFLICTING';
  await box.says('a', /conflicts with main in README.md[^]*In review/);
  pull.mergeable = 'MERGEABLE';
  await box.croft('land', 'app/a');
  await hub.merge('a');
  await box.arrives('a', 'done');
  expect([await box.gitIn(box.origin, 'show', 'main:README.md'), box.engine.prompts.length]).toEqual(['both', 2]);
});

it('starts nothing for a stranger, a deleted account, a chat, a draft review, a pending check or one that passed again', async () => {
  const { box, hub, pull, polled } = await proposed('@@run touch a');
  const line = (id: string) => [{ id: `${id}-line`, path: 'a', line: 1, body: `@@run touch ${id}` }];
  pull.reviews = [
    ...Array.from({ length: 60 }, (_, at) => ({ id: `old${at}`, author: 'ann', state: 'APPROVED' })),
    { id: 'stranger', author: 'eve', state: 'CHANGES_REQUESTED', comments: line('stranger') },
    { id: 'ghost', author: null, comments: line('ghost') },
    { id: 'unsent', author: 'me', state: 'PENDING', comments: line('unsent') },
  ];
  pull.comments = [{ id: 'chat', author: 'ann', body: 'Thanks!' }];
  const commit = await hub.tipOf('a');
  pull.checks = [
    { id: 1, name: 'test', conclusion: 'FAILURE', commit },
    { id: 2, name: 'lint', status: 'IN_PROGRESS', commit },
  ];
  await polled();
  pull.checks = [
    pull.checks[0],
    { id: 2, name: 'lint', conclusion: 'SUCCESS', commit },
    { id: 3, name: 'test', conclusion: 'SUCCESS', commit },
  ];
  await polled();
  await box.says(
    'a',
    /3 comments that the agent is not given[^]*eve says, on a:1[^]*a deleted account says[^]*Thanks!/,
  );
  expect([box.engine.prompts.length, (await box.task('a')).status]).toEqual([1, 'approved']);

  Object.assign(pull, { isInMergeQueue: true, reviews: [{ id: 'late', author: 'ann', body: 'Wait.' }] });
  await box.waits('a', /is in the merge queue/);
  expect(box.engine.prompts).toHaveLength(1);
  pull.isInMergeQueue = false;
  await box.says('a', 'It goes back to its agent: its pull request has 1 review comment');
});

it('gives up on CI after maxAttempts rounds', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr, draft: true, maxAttempts: 1 }', hasRemote: true });
  const hub = await onGitHub(box);
  await box.inReview({ a: '@@run touch a\n@@mend echo more >> a' });
  for (const words of ['Opened as a draft', 'is updated']) {
    await box.says('a', words);
    hub.pulls[0].checks = [{ id: 1, name: 'test', conclusion: 'FAILURE', commit: await hub.tipOf('a') }];
  }
  await box.says('a', 'Not sent to its agent, after 1 round (maxAttempts): CI has failed');
  expect(box.engine.prompts).toHaveLength(2);
});

it("adopts no other fork's pull request, and opens no draft of a secret", async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr, draft: true }', hasRemote: true });
  const hub = await onGitHub(box);
  hub.pulls.push({
    id: 'other',
    url: `${hub.site}/me/app/pull/1`,
    state: 'OPEN',
    from: 'eve/app',
    headRefName: 'croft/task/b',
    baseRefName: 'main',
    body: '',
  });
  await box.inReview({ a: '@@run echo KEY=1 > .env' });
  box.queue('b', '@@run touch b');
  await box.says('b', `Opened as a draft: ${hub.site}/me/app/pull/2`);
  expect(await box.gitIn(box.origin, 'branch', '--list', 'croft/*')).toBe('  croft/task/b');
});

it('waits out a rate limit without asking, tells once of a logged-out gh, and goes on', async () => {
  const { box, hub, pull, polled } = await proposed('@@run touch a', '', {
    CROFT_NOTIFY: 'echo "$CROFT_TEXT" >> "$HOME/notices"',
  });
  await polled();
  const limitedAt = Date.now();
  hub.trouble.reply = [403, { 'retry-after': '3' }, { message: 'You have exceeded a secondary rate limit.' }];
  await until(() =>
    box.read('.git/croft/tasks/app/github/pulls.json').includes('the rate limit of github.localhost is reached'),
  );
  const before = hub.calls.length;
  hub.trouble.reply = [401, {}, { message: 'Bad credentials' }];
  await until(() => hub.calls.length > before);
  expect(Date.now()).toBeGreaterThanOrEqual(limitedAt + 3000);
  await box.waits('a', /But gh is not logged in/);
  rmSync(join(box.home, '.config/gh/hosts.yml'));
  const now = Date.now();
  await until(() => JSON.parse(box.read('.git/croft/tasks/app/github/pulls.json')).at > now + 1000);
  await expect.poll(() => box.read(join(box.home, 'notices')).match(/gh auth login/g)).toHaveLength(1);

  hub.trouble.reply = undefined;
  box.write(join(box.home, '.config/gh/hosts.yml'), 'github.localhost:\n  user: me\n  oauth_token: made-up-token\n');
  pull.state = 'CLOSED';
  await box.says('a', 'closed without a merge');
});

it('asks nothing more until the hour of a spent rate limit is over', async () => {
  const box = await fakeTaskBox({ hasRemote: true });
  const hub = await onGitHub(box);
  const reset = Math.ceil(Date.now() / 1000) + 3600;
  hub.trouble.reply = [
    200,
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) },
    { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] },
  ];
  for (const _ of [1, 2])
    await expect(
      ask({ host: 'github.localhost', env: box.env }, '{ viewer { login } }', {}, z.object({})),
    ).rejects.toMatchObject({ until: reset * 1000 });
  expect(hub.calls).toHaveLength(1);
});

it('names the cause when a rule of the remote refuses a push, and pushes only signed commits where the person signs', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: pr }', hasRemote: true });
  await onGitHub(box);
  const refuse =
    'git cat-file commit $commit | grep -q ^gpgsig || { echo "error: GH013: Commits must have verified signatures."; exit 1; }';
  box.script(
    '../origin.git/hooks/pre-receive',
    `read old new ref; for commit in $(git rev-list $new --not --all); do ${refuse}; done`,
  );
  await box.inReview({ a: '@@run touch a' });
  box.mark('a', 'approved');
  expect(await box.waits('a', /the remote's rules refuse it.*verified signatures.*commit\.gpgsign/)).toMatchObject({
    blocked: true,
  });
  const key = join(box.home, 'key');
  await box.inRepo('-c', 'alias.key=!ssh-keygen', 'key', '-q', '-t', 'ed25519', '-N', '', '-f', key);
  for (const setting of [
    ['gpg.format', 'ssh'],
    ['user.signingkey', key],
    ['commit.gpgsign', 'true'],
  ])
    await box.inRepo('config', ...setting);
  await box.says('a', 'Proposed');
});
