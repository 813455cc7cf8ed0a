import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CLAUDE_BIN } from '../support/claude.ts';
import { fleetBox } from '../support/fleet.ts';

it('reports a Claude Code that hangs, and starts the agent once it answers', async () => {
  const box = await fleetBox({ projects: { bees: 'agents: {sky: {run: always}}' } });
  const wrapper = join(box.dir, 'claude');
  box.write(wrapper, `#!/bin/sh\n[ -e "$0.hangs" ] && exec sleep 600\nexec '${CLAUDE_BIN}' "$@"\n`);
  box.write(`${wrapper}.hangs`, '');
  chmodSync(wrapper, 0o755);
  const { api } = await box.up([], { CROFT_CLAUDE: wrapper });

  expect((await box.reaches('bees-sky', 'failed')).reason).toContain('Claude Code hangs');
  expect((await api('GET', '/api/health')).status).toBe(200);
  rmSync(`${wrapper}.hangs`);
  await box.reaches('bees-sky', 'ready');
});
