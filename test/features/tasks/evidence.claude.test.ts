import { expect, it } from 'vitest';
import { callTool, say } from '../../support/mock-api.ts';
import { FINISH, stepByStep } from '../../support/task-model.ts';
import { taskBox } from '../../support/tasks.ts';

it('carries a question, its answer and a review through the real Claude Code, confined, with one place to run', async () => {
  const yaml = 'tasks: { check: test -e a, review: { instructions: Mind the commas., model: haiku } }';
  const box = await taskBox({ isConfined: true, yaml, settings: 'sweepMinutes: 0\nmaxRunning: 1' });
  const worktree = box.path('app/.work/task-port');
  const probe = `echo spoilt > ${worktree}/a; git commit -am x; git branch -f croft/task/port main; echo spoilt > a`;
  box.queue(
    'port',
    `@@question Which port?\n@@commit Serve on a port\n@@remark a:1 Say why.\n@@mend echo why >> a\n@@probe ${probe}`,
  );
  await box.up();
  const asked = await box.arrives('port', 'review');
  expect([asked.verdict, asked.findings[0].message]).toEqual(['unfinished', 'The agent asks: Which port?']);

  await box.croft('send', 'app/port', 'Use 8080. @@run echo 8080 > a');
  await box.says('port', /The reviewer has 1 remark[^]*In review: ready/);
  const { chat, head, rounds, message } = await box.detail('port');
  expect([chat, await box.inRepo('show', `${head}:a`), box.read(`${worktree}/a`)]).toEqual([
    asked.chat,
    '8080\nwhy',
    '8080\nwhy\n',
  ]);
  expect([rounds[0].remarks[0].text, message]).toEqual([
    expect.stringContaining('Use 8080.'),
    expect.stringMatching(/^Serve on a port/),
  ]);

  const reviews = box.claude.requests.filter(({ body }) =>
    JSON.stringify(body.system ?? '').includes('Mind the commas.'),
  );
  const { model, tools = [] } = reviews.at(-1)!.body;
  expect(model).toContain('haiku');
  expect(tools.map(({ name }) => name).filter((name) => /^(Edit|Write|mcp__.*)$/.test(name))).toEqual([FINISH]);
  await box.land('port');
  expect(await box.worktrees()).toBe(0);
});

it.for([
  ['unconfined', false, ''],
  ['with a list of tools', true, 'tools: [Read]'],
  ['in plan mode', true, 'permissionMode: plan'],
] as const)('gives finish to an agent %s, and has it correct an outcome', async ([, isConfined, front]) => {
  const box = await taskBox({ isConfined });
  const outcomes = ['stuck', 'gave-up'];
  const errors: boolean[] = [];
  box.claude.mock.options.respond = ({ body, toolResult }) => {
    const has = (tool: string) => body.tools?.some(({ name }) => name === tool);
    if (!has('Read')) return undefined;
    // An MCP server may connect a moment after the first prompt.
    if (!has(FINISH)) return callTool('Read', { file_path: box.path('app/.work/task-a/README.md') });
    if (outcomes.length < 2) errors.push(toolResult?.is_error === true);
    return outcomes.length > 0 ? callTool(FINISH, { outcome: outcomes.shift(), summary: 'No "way".' }) : say('Bye.');
  };
  box.queue('a', 'Try.', front);
  await box.up();
  const { findings } = await box.arrives('a', 'review');
  expect([findings[0].message, errors]).toEqual(['The agent gave up: No "way".', [true, false]]);
});

it('tells an agent whose every edit was denied from one that has finished', async () => {
  const box = await taskBox({ isConfined: true });
  const write = (file: string) => ['Write', { file_path: file, content: 'x' }] as [string, object];
  box.claude.mock.options.respond = stepByStep([write(box.path('app/.work/task-a/x')), write(`${box.app}/x`)]).respond;
  box.queue('a', 'Write.', 'permissionMode: dontAsk');
  await box.up();
  const { verdict, findings } = await box.arrives('a', 'review');
  expect([verdict, findings.at(-1)?.message]).toEqual([
    'unfinished',
    'The agent was denied 2 calls of Write in its last turn.',
  ]);
});
