import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readChange, readChanges } from '../../../reconciler/features/browse/changes.ts';
import { workspace } from '../../support/backup.ts';
import { filesWith } from '../../support/files.ts';
import { sandbox } from '../../support/sandbox.ts';
import { fakeTaskBox } from '../../support/tasks.ts';

it('commits no file whose repo holds credentials, and no new .env, and names each', async () => {
  const box = await workspace();
  await box.publish();
  const yaml = `path: ${await box.repo('hive')}\nrepo: "https://me:hush@127.0.0.1:1/hive"\n`;
  await box.croftWrites('garden/project.yaml', yaml);
  await box.pass();
  box.write('garden/project.yaml.bak', yaml.replaceAll('\n', '\r\n'));
  box.write('garden/.env', 'A=hush\n');
  box.write('garden/.env.example', 'A=\n');
  await box.git('add', 'garden/project.yaml.bak');
  const { unprotected } = await box.json('backup');
  expect(unprotected.filter(({ kind }) => ['credentials', 'secrets'].includes(kind))).toMatchObject([
    { message: 'garden/project.yaml: its repo holds credentials' },
    { message: 'garden/project.yaml.bak: its repo holds credentials' },
    { message: expect.stringMatching(/^garden\/\.env: .*may hold secrets$/) },
  ]);
  const history = await box.git('log', '--patch', '--all');
  expect([history.includes('.env.example'), history.includes('hush')]).toEqual([true, false]);
});

it('publishes no copy of project.yaml', async () => {
  const box = await sandbox();
  const yaml = 'visibility: public\nenv: { A: hush }\n';
  for (const name of ['project.yaml', 'project.yaml.bak', 'project.yaml~', 'Project copy.yml', 'old/project_2.yaml'])
    box.write(`bees/${name}`, yaml);
  box.write('bees/projection.yaml', 'shown: yes\n');
  const out = join(box.dir, 'out');
  await box.croft('build', '--out', out, '--public');
  expect(filesWith(out, /hush/)).toEqual([]);
  expect(filesWith(out, /shown: yes/)).not.toEqual([]);
});

it('shows only the name of a new .env among the changes', async () => {
  const box = await sandbox();
  const repo = await box.repo('hive');
  box.write('bees/project.yaml', `path: ${repo}\n`);
  for (const name of ['.env', 'api/.env.local', 'id_rsa', 'plain.txt']) box.write(join(repo, name), 'A=hush\n');
  const { files } = (await readChanges(box.open(), 'bees')).find(({ scope }) => scope === 'checkout')!;
  expect(files.map(({ path, diff }) => [path, diff !== undefined])).toEqual([
    ['.env', false],
    ['api/.env.local', false],
    ['id_rsa', false],
    ['plain.txt', true],
  ]);
  await expect(readChange(box.open(), 'bees', 'checkout', '.env')).rejects.toThrow('are not shown');
});

it("gives setup, the hooks and the check the model's variables only where env names them", async () => {
  const note = 'echo "$ANTHROPIC_API_KEY,$CLAUDE_CODE_OAUTH_TOKEN" >> ~/seen';
  const box = await fakeTaskBox({
    env: { ANTHROPIC_API_KEY: 'named', CLAUDE_CODE_OAUTH_TOKEN: 'unnamed' },
    yaml: `env: { ANTHROPIC_API_KEY: $ANTHROPIC_API_KEY }\nworktree: { setup: '${note}' }\ntasks: { check: '${note}' }`,
  });
  box.script('.git/hooks/pre-commit', note);
  await box.inReview({ a: '@@run touch a' });
  expect(box.read(join(box.home, 'seen'))).toBe('named,\n'.repeat(4));
});

it('lets no .env land that the pre-commit hook refuses', async () => {
  const box = await fakeTaskBox();
  box.script('.git/hooks/pre-commit', '! git diff --cached --name-only | grep -x .env');
  await box.inReview({ a: '@@run touch a .env\n@@mend rm .env' });
  await box.land('a');
  expect(await box.inRepo('log', '--format=', '--name-only')).toBe('a\nREADME.md');
});
