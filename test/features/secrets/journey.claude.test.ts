import { join } from 'node:path';
import { expect, it } from 'vitest';
import { filesWith } from '../../support/files.ts';
import { callTool, say } from '../../support/mock-api.ts';
import { until } from '../../support/sandbox.ts';
import { FINISH } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

/** Each has "p1anted" in it. Only the last two have a shape that a detector knows. */
const IN_ENV = 'p1anted-in-the-environment';
const IN_FILE = 'p1anted-in-a-copied-file';
const IN_WORDS = `ghp_p1anted${'W'.repeat(29)}`;
const IN_OUTPUT = `npm_p1anted${'C'.repeat(29)}`;
const ALL = [IN_ENV, IN_FILE, IN_WORDS, IN_OUTPUT].join(' ');
const PLANTED = /p1anted/;

/** It undoes the ignore rule, commits the copied file, and then covers that up. */
const WORK = `: > .gitignore; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm "Use ${IN_WORDS}"; git rm -q --cached config/.env; git checkout -q HEAD^ .gitignore; touch work`;

it('keeps secrets in the chat, through tasks, a sweep, a backup, notifications and exports', async () => {
  const box = await taskBox({
    files: { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' },
    settings: 'sweepMinutes: 0\ndefaults: { backup: { chats: true } }',
    env: { DEPLOY_TOKEN: IN_ENV, CROFT_NOTIFY: 'echo "$CROFT_EVENT $CROFT_TEXT" >> "$HOME/notices"' },
    yaml: 'visibility: public\ntasks: { push: true, maxAttempts: 1 }',
    hasRemote: true,
  });
  box.write(join(box.app, 'config/.env'), `PAYMENT_KEY=${IN_FILE}\n`);
  box.write(join(box.home, 'output'), IN_OUTPUT);
  box.claude.mock.options.structured = () => ({
    overview: `Keys: ${ALL}`,
    changelog: [`Found ${ALL}`],
    claudeNotes: null,
  });
  box.claude.mock.options.respond = ({ body, prompt, toolResult }) => {
    if (body.tools?.some(({ name }) => name === 'StructuredOutput')) return undefined;
    if (toolResult && prompt === '' && JSON.stringify(toolResult).includes('Noted.')) return say(`I used ${ALL}.`);
    if (toolResult && prompt === '' && body.tools?.some(({ name }) => name === FINISH))
      return callTool(FINISH, { outcome: 'done', summary: `I used ${ALL}.`, commit: `Use ${IN_FILE}\n\n${ALL}` });
    if (toolResult && prompt === '') return say(`I used ${ALL}.`);
    if (prompt.includes('Note it')) return callTool('mcp__croft__add_task', { text: `Revoke ${ALL}` });
    return callTool('Bash', { command: prompt.includes('Do lands') ? WORK : 'touch other' });
  };
  box.queue('lands', '');
  box.queue('fails', '', 'check: env | grep -e ^DEPLOY -e ^ANTHROPIC; cat config/.env ~/output; exit 1');
  await box.up();

  const { head } = await box.arrives('lands', 'review');
  expect(await box.inRepo('log', '--patch', head!)).not.toMatch(PLANTED);
  await box.land('lands');
  await box.arrives('fails', 'failed');
  expect(box.source('fails')).toMatch(/DEPLOY_TOKEN=\[masked]\n.*PAYMENT_KEY=\[masked]\n.*\[masked]/);
  expect(box.source('fails')).not.toContain('ANTHROPIC_');
  await box.ask('app/sky', 'Note it');
  await box.croft('sweep', 'app');
  expect(box.read('app/OVERVIEW.md')).toBe('Keys: [masked] [masked] [masked] [masked]\n');
  expect(await box.tasks()).toHaveLength(3);

  // What Croft has copied once stays known to it.
  box.write(join(box.app, 'config/.env'), '');
  const remote = join(box.dir, 'workspace.git');
  await box.git('init', '--bare', remote);
  await box.git('remote', 'add', 'origin', remote);
  await box.croft('backup');
  expect(await box.gitIn(remote, 'log', '--patch', '--exclude=croft-chats/*', '--branches')).not.toMatch(PLANTED);
  expect(await box.gitIn(remote, 'log', '--patch', 'croft-chats/here')).toContain(ALL);
  const landed = await box.gitIn(box.origin, 'log', '--patch', '--all');
  expect([landed.includes('Use [masked]'), PLANTED.test(landed)]).toEqual([true, false]);

  const notices = () => box.read(join(box.home, 'notices'));
  await until(() => notices().includes('finished I used [masked]'));
  expect(notices()).not.toMatch(PLANTED);

  const out = join(box.dir, 'out');
  for (const flags of [[], ['--chats'], ['--public'], ['--public', '--chats']]) {
    await box.croft('build', '--out', out, ...flags);
    expect(filesWith(out, PLANTED), flags.join(' ')).toEqual([]);
    expect(filesWith(out, /I used \[masked]/).some((file) => file.includes('/chats/'))).toBe(flags.includes('--chats'));
  }
});
