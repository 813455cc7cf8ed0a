import { join } from 'node:path';
import { serveGitHub } from '../../support/github.ts';
import type { FakeTaskBox, TaskBox } from '../../support/tasks.ts';

/** Puts the project's repository on GitHub, and gives what a colleague does there. With `isFork`, the person has only a fork. */
export async function onGitHub(box: TaskBox | FakeTaskBox, { isFork = false } = {}) {
  const hub = await serveGitHub(box, box.app);
  const fork = isFork ? join(box.dir, 'remotes/fork.git') : box.origin;
  if (isFork) {
    await box.inRepo('clone', '--bare', box.origin, fork);
    await box.inRepo('remote', 'add', 'mine', fork);
    await box.inRepo('config', 'remote.pushDefault', 'mine');
    await hub.publish(box, box.app, 'mine', 'forker/app');
  }
  for (const bare of [box.origin, fork]) await box.gitIn(bare, 'config', 'receive.denyNonFastForwards', 'true');
  const clone = join(box.dir, 'colleague');
  await box.gitIn(box.dir, 'clone', box.origin, clone);
  const git = (...args: string[]) => box.gitIn(clone, ...args);
  const pullOf = (name: string) => hub.pulls.findLast(({ headRefName }) => headRefName === `croft/task/${name}`)!;
  async function checkOut(bare: string, branch: string) {
    await git('fetch', bare, branch);
    await git('checkout', '--detach', 'FETCH_HEAD');
  }

  return Object.assign(hub, {
    fork,
    pullOf,
    tipOf: (name: string) => box.gitIn(fork, 'rev-parse', `croft/task/${name}`),
    /** The files that its page on GitHub would show. */
    async shown(name: string) {
      const { url, baseRefName, headRefName } = pullOf(name);
      await checkOut(url.includes('/me/') ? box.origin : fork, baseRefName);
      await git('fetch', fork, headRefName);
      return (await git('diff', '--name-only', 'HEAD...FETCH_HEAD')).split('\n');
    },
    async commit(branch: string, file: string, text: string) {
      const bare = branch === 'main' ? box.origin : fork;
      await checkOut(bare, branch);
      box.write(join(clone, file), text);
      await git('add', file);
      await git('commit', '-m', `Write ${file}`);
      await git('push', bare, `HEAD:${branch}`);
    },
    async updateBranch(name: string) {
      await checkOut(fork, `croft/task/${name}`);
      await git('pull', '--no-rebase', '--no-edit', box.origin, 'main');
      await git('push', fork, `HEAD:croft/task/${name}`);
    },
    /** As each of the buttons on its page would. */
    async merge(name: string, method: 'squash' | 'merge' | 'rebase' = 'squash') {
      const pull = pullOf(name);
      await checkOut(box.origin, pull.baseRefName);
      const base = await git('rev-parse', 'HEAD');
      await git('fetch', fork, pull.headRefName);
      await git('push', box.origin, `FETCH_HEAD:refs/pull/${hub.pulls.indexOf(pull) + 1}/head`);
      if (method === 'rebase') await git('rebase', '--no-ff', base, await git('rev-parse', 'FETCH_HEAD'));
      else {
        await git('merge', ...(method === 'squash' ? ['--squash'] : ['--no-ff', '--no-commit']), 'FETCH_HEAD');
        await git('commit', '-m', `${pull.title} (#1)`);
      }
      await git('push', box.origin, `HEAD:${pull.baseRefName}`);
      Object.assign(pull, { state: 'MERGED', mergeCommit: { oid: await git('rev-parse', 'HEAD') } });
    },
  });
}
