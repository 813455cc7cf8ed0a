/** One commit for a task, with a real message, through the repository's hooks. */
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeKey } from '../../support/ssh-remote.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

const CONVENTIONAL = `head -1 "$1" | grep -Eq '^(feat|fix): ' || { echo 'Begin with feat: or fix:'; exit 1; }`;

it('lands one commit for all of its turns, with the message that was shown', async () => {
  const box = await fakeTaskBox();
  await box.inReview({ plain: '@@run touch a', own: '@@run touch b\n@@commit Add b\\n\\nIt was missing.' });
  await box.revise('own', '@@run touch c');
  const message = 'Add b\n\nIt was missing.\n\nCroft-Task: app/own';
  expect(await box.detail('own')).toMatchObject({ message, summary: 'I have **done** it.' });
  expect(box.source('own')).toContain('It would land as "Add b".');
  expect((await box.run(['diff', 'app/own'])).stderr).toContain('    It was missing.');
  for (const name of ['plain', 'own']) await box.land(name);
  expect(await box.inRepo('log', '--format=%B')).toBe(
    `${message}\n\nDo plain\n\nI have **done** it.\n\nCroft-Task: app/plain\n\nBegin\n`,
  );
});

it('sends what a hook refuses back to the agent, and shows the hooks the whole change', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { maxAttempts: 4 }' });
  box.script(
    '.git/hooks/pre-commit',
    'git diff --cached --name-only | tee "$HOME/staged" | grep -x .env && exit 1; true',
  );
  box.script('.git/hooks/commit-msg', `${CONVENTIONAL}; echo 'Change-Id: I1' >> "$1"`);
  await box.inReview({ a: '@@run touch a .env\n@@mend rm -f .env; touch b\n@@reword feat: add a' });
  expect(box.source('a')).toMatch(
    /Attempt 1 of 4: the pre-commit hook exited with status 1\.\n {2}> \.env[^]*Attempt 2 of 4: the commit-msg hook/,
  );
  expect(box.read(join(box.home, 'staged'))).toBe('a\nb\n');

  const refused = await box.run(['land', 'app/a', '-m', 'Add a']);
  expect([refused.exitCode, refused.all]).toEqual([
    1,
    expect.stringMatching(/^error: app\/a: .*with your message, the commit-msg hook.*\n +> \w/),
  ]);
  expect((await box.run(['land', 'app/a', '--head', '0000000'])).all).toContain('has changed since 0000000');
  await box.croft('land', 'app/a', '-m', 'fix: my own words', '--head', (await box.task('a')).head!);
  expect(await box.inRepo('log', '-1', '--format=%B')).toBe('fix: my own words\n\nChange-Id: I1\nCroft-Task: app/a\n');
});

it('lands no failed task that a hook still refuses', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { maxAttempts: 1 }' });
  box.script('.git/hooks/pre-commit', 'test ! -f .env');
  box.queue('a', '@@run touch .env');
  await box.start();
  await box.arrives('a', 'failed');
  box.mark('a', 'approved');
  await box.says('a', 'it cannot land, since the pre-commit hook still exited with status 1');
  expect(await box.filesAt('main')).toEqual(['README.md']);
});

it('reviews and checks what a formatting hook has made, from a folder of hooks that git ignores', async () => {
  const box = await fakeTaskBox({ files: { '.gitignore': '.hooks/\n' }, yaml: 'tasks: { check: grep -qx TIDY a }' });
  box.script('.hooks/pre-commit', 'tr a-z A-Z < a > a.new && mv a.new a && git add a');
  await box.inRepo('config', 'core.hooksPath', '.hooks');
  await box.inReview({ a: '@@run echo tidy > a' });
  expect([await box.inRepo('show', `${(await box.task('a')).head}:a`), box.read('app/.work/task-a/a')]).toEqual([
    'TIDY',
    'TIDY\n',
  ]);
  await box.land('a');
  expect([box.read(join(box.app, 'a')), await box.branches()]).toEqual(['TIDY\n', ['main']]);
});

it('signs both commits of a merge for a person who signs', async () => {
  const box = await fakeTaskBox({ yaml: 'tasks: { land: merge }' });
  const key = await makeKey(box);
  box.write(`${key}.signers`, `ada@example.com ${box.read(`${key}.pub`)}`);
  const config = {
    'user.name': 'Ada',
    'user.email': 'ada@example.com',
    'user.signingkey': key,
    'commit.gpgsign': 'true',
    'gpg.format': 'ssh',
    'gpg.ssh.allowedSignersFile': `${key}.signers`,
  };
  for (const [name, value] of Object.entries(config)) await box.inRepo('config', name, value);
  await box.inReview({ a: '@@run touch a' });
  await box.land('a');
  expect(await box.inRepo('log', '--topo-order', '--format=%an %G? %s')).toBe(
    "Ada G Merge branch 'croft/task/a'\nAda G Do a\nTester N Begin",
  );
});
