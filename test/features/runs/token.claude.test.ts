import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { locateClaude } from '../../../reconciler/adapters/claude/home.ts';
import { CLAUDE_BIN } from '../../support/claude.ts';
import { filesWith } from '../../support/files.ts';
import { fleetBox } from '../../support/fleet.ts';
import { until } from '../../support/sandbox.ts';

it("keeps the server's token and webhook secrets from agents, triggers, sweeps, git hooks and tmux", async () => {
  const trigger =
    'triggers: { count: { enabled: true, trigger: { type: webhook, path: /count }, run: { prompt: Count } } }';
  const box = await fleetBox({
    projects: { bees: trigger },
    env: { CROFT_TOKEN: 'made-up-s3cret', CROFT_SECRET_HOOK: 'other-s3cret' },
  });
  const seen = join(box.dir, 'seen');
  const claude = join(box.dir, 'claude');
  const hook = join(box.dir, 'hooks/post-checkout');
  const record = `#!/bin/sh\n{ echo "$0 $*"; env; } > ${seen}/$$\n`;
  box.write(join(seen, 'tmux'), '');
  box.write(claude, `${record}exec ${CLAUDE_BIN} "$@"\n`);
  box.write(hook, record);
  for (const script of [claude, hook]) chmodSync(script, 0o755);
  box.env.CROFT_CLAUDE = claude;
  await box.git('config', '--global', 'core.hooksPath', join(box.dir, 'hooks'));
  await box.croft('new', 'hive', '--repo', await box.repo('hive'));

  await box.up();
  await box.ask('bees', 'Hello');
  await box.croft('run', 'bees', 'count');
  for (const sign of [/--json-schema/, /post-checkout/]) await until(() => filesWith(seen, sign).length > 0);
  box.write(join(seen, 'tmux'), await box.tmux('show-environment', '-g'));
  expect(box.prompts()).toContain('Count');
  expect(filesWith(seen, /^CROFT_MACHINE=here$/m)).toEqual(expect.arrayContaining(['tmux']));
  expect(readdirSync(seen).length).toBeGreaterThan(4);
  expect(filesWith(seen, /s3cret/)).toEqual([]);
});

it('does not let an agent start an open Croft in place of one that had a token', async () => {
  const box = await fleetBox({ projects: { bees: '' } });
  const { env } = locateClaude({ ...box.env, CROFT_TOKEN: 'made-up-s3cret' });
  const sent = await box.run(['send', 'bees', 'Hello'], { env });
  expect(sent).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('needs CROFT_TOKEN') });
});
