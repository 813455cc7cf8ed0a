import { join } from 'node:path';
import { expect, it } from 'vitest';
import { push } from '../../../reconciler/adapters/git/remote.ts';
import { withBackup } from '../../support/backup.ts';
import { sandbox } from '../../support/sandbox.ts';

/** Pushes through this pre-push hook, where git may be silent for a second. Gives the remote's branches. */
async function pushThrough(hook: string) {
  const box = withBackup(await sandbox({ init: false, env: { CROFT_GIT_TIMEOUT: '1' } }));
  const root = await box.repo('widget');
  const remote = join(box.dir, 'remote.git');
  await box.gitIn(root, 'init', '--bare', remote);
  box.script(join(root, '.git/hooks/pre-push'), hook);
  await push({ root, env: box.env }, remote, ['main'], {});
  return box.gitIn(remote, 'branch', '--format=%(refname:short)');
}

it.each([
  ['stdout', ''],
  ['stderr', '>&2'],
])('lets a pre-push hook run past the limit while it prints to %s', async (_, redirect) => {
  expect(await pushThrough(`for n in $(seq 15); do echo "test $n" ${redirect}; sleep 0.1; done`)).toBe('main');
});

it('stops a pre-push hook that falls silent', async () => {
  await expect(pushThrough('echo begun; sleep 600')).rejects.toMatchObject({ fault: 'hung' });
});
