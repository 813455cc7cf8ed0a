import { expect, it } from 'vitest';
import { judgeImport } from '../../scripts/lint-imports.js';

it.each([
  ['reconciler/features/agents/plan.ts', '../runs/index.ts', undefined],
  ['reconciler/features/agents/steps/start.ts', '../records.ts', undefined],
  ['reconciler/features/agents/steps/start.ts', '../../runs/launch.ts', 'through its index'],
  ['reconciler/doors/cli/triggers.ts', '../../features/triggers/fire.ts', 'through its index'],
  ['reconciler/features/agents/plan.ts', '../../adapters/claude/activity.ts', 'through its index'],
  ['reconciler/features/runs/admit.ts', '../agents/index.ts', 'circle'],
  ['reconciler/features/runs/admit.ts', '../../loop/runner.ts', 'contract'],
  ['reconciler/features/runs/admit.ts', '../../doors/services.ts', 'may not import doors'],
  ['reconciler/loop/loop.ts', '../features/agents/index.ts', 'may not import features'],
  ['reconciler/adapters/git/run.ts', '../../croft.ts', 'may not import croft'],
  ['reconciler/doors/daemon.ts', '../features/novel/index.ts', 'its place'],
  ['reconciler/adapters/shell/command.ts', '../claude/home.ts', 'any engine'],
  ['reconciler/adapters/github/pulls.ts', '../claude/index.ts', 'any engine'],
  ['reconciler/features/limits/limit.ts', '../../adapters/claude/index.ts', 'any engine'],
  ['reconciler/features/usage/tally.ts', '../../adapters/claude/transcripts/spending.ts', 'any engine'],
  ['reconciler/features/chats/list.ts', '../../adapters/claude/index.ts', 'any engine'],
  ['reconciler/features/tasks/observe.ts', '../../adapters/claude/index.ts', 'any engine'],
  ['reconciler/features/landing/land.ts', '../../adapters/claude/index.ts', 'any engine'],
  ['reconciler/features/requests/requests.ts', '../../adapters/claude/index.ts', 'any engine'],
  ['reconciler/features/tasks/observe.ts', '../agents/index.ts', 'Engine interface'],
  ['reconciler/features/usage/tally.ts', '../../adapters/engine/chats.ts', undefined],
  ['reconciler/features/runs/launch.ts', '../../adapters/claude/index.ts', undefined],
  ['reconciler/adapters/claude/transcripts/list.ts', '../home.ts', undefined],
  ['schema/parse.ts', 'node:fs', 'pure'],
  ['site/lib/page.ts', '../../reconciler/features/chats/index.ts', 'only types'],
])('judges %s importing %s', (file, specifier, refusal) => {
  expect(judgeImport(file, specifier, false)).toEqual(refusal && expect.stringContaining(refusal));
});

it('keeps even the types of the Claude adapter from what must work with any engine', () => {
  expect(judgeImport('reconciler/adapters/docker/container.ts', '../claude/home.ts', true)).toContain('any engine');
});
