import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { answerOf, judgeCall, type ToolCall } from '../../../reconciler/adapters/claude/guard.ts';
import { sandbox } from '../../support/sandbox.ts';

const call = (tool_name: string, tool_input: ToolCall['tool_input'], cwd = '/', mode = 'acceptEdits'): ToolCall => ({
  hook_event_name: 'PreToolUse',
  permission_mode: mode,
  cwd,
  tool_name,
  tool_input,
});

it('judges each of its tools by the policy, wherever a path leads', async () => {
  const box = await sandbox({ init: false });
  for (const file of ['work/a', 'work/.git', 'notes/a', 'private/deep/a']) box.write(file, '');
  symlinkSync('../private/new', box.path('work/dangling'));
  symlinkSync('../private/deep', box.path('work/deep'));
  const policy = {
    write: [box.path('work')],
    read: [box.path('notes')],
    hide: [box.root],
    protect: [box.path('work/.git')],
    unlinked: [],
    network: { hosts: ['docs.example'], ports: [] },
    variables: [],
    env: {},
  };
  const cases: [string, ToolCall['tool_input'], string][] = [
    ['Write', { file_path: 'new/b' }, 'allow'],
    ['Write', { file_path: '.git' }, 'deny'],
    ['Write', { file_path: 'dangling' }, 'deny'],
    ['Edit', { file_path: '../notes/a' }, 'deny'],
    ['NotebookEdit', { notebook_path: '/etc/a.ipynb' }, 'deny'],
    ['Read', { file_path: '../notes/a' }, 'allow'],
    ['Read', { file_path: 'deep/../a' }, 'deny'],
    ['Read', { file_path: '/proc/self/environ' }, 'deny'],
    ['Grep', { pattern: 'a' }, 'allow'],
    ['Grep', { pattern: 'a', path: box.dir }, 'deny'],
    ['Glob', { pattern: '../private/**' }, 'deny'],
    ['WebFetch', { url: 'https://docs.example/a' }, 'allow'],
    ['WebFetch', { url: 'https://docs.example@other.example/' }, 'deny'],
    ['Monitor', { ws: { url: 'ws://other.example' } }, 'deny'],
    ['Agent', { prompt: 'Look' }, 'pass'],
    ['Agent', { prompt: 'Look', isolation: 'worktree' }, 'deny'],
    ['CronCreate', { prompt: 'Look' }, 'deny'],
    ['AskUserQuestion', {}, 'pass'],
  ];
  const judged = cases.map(([tool, input]) => [
    tool,
    input,
    judgeCall(policy, call(tool, input, box.path('work'))).kind,
  ]);
  expect(judged).toEqual(cases);
});

it('approves only in acceptEdits, and only an agent with no list of tools', () => {
  const approves = (mode: string, mayApprove: boolean) =>
    answerOf(call('Bash', {}, '/', mode), { kind: 'allow' }, mayApprove) !== undefined;
  expect([
    approves('acceptEdits', true),
    approves('default', true),
    approves('plan', true),
    approves('acceptEdits', false),
  ]).toEqual([true, false, false, false]);
});
