/** What confinement adds to a command, in a worktree of Croft's own repository. */
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../../reconciler/features/runs/index.ts';
import { isolatedAssignment, makeWorktree } from '../../reconciler/features/worktrees/index.ts';
import { packageDir } from '../../reconciler/package.ts';
import { scratchMachine } from '../support/machine.ts';
import { medians, timed } from './measure.ts';

/** It reads and parses a few hundred files, in one process. */
const CHECK = 'node_modules/.bin/prettier --check --log-level silent reconciler schema test';

/** Each result is confined, then not. */
export async function measureSandbox() {
  const box = await scratchMachine({ claude: true });
  try {
    const repo = join(box.dir, 'clone');
    await box.git('clone', packageDir, repo);
    await box.claude.trust(repo);
    const modules = join(packageDir, 'node_modules');
    box.write('clone/project.yaml', `path: ${repo}\nsandbox: { read: ${JSON.stringify(modules)} }`);
    const croft = box.open();
    const project = croft.tree.require('clone');
    const confined = isolatedAssignment(project, 'check', { name: 'bench' });
    const free = { ...confined, project: { ...project, sandbox: { ...project.sandbox, covers: 'none' as const } } };
    await makeWorktree(croft, confined, 'HEAD');
    symlinkSync(modules, join(confined.dir, 'node_modules'));
    const samplers = (script: string) =>
      [confined, free].map(
        (assignment) => () =>
          timed(async () => {
            const { failure, output } = await runCommand(croft, assignment, script, { signal: croft.stopping });
            if (failure !== undefined) throw new Error(`${script} ${failure}: ${output}`);
          }),
      );
    return { start: await medians(15, ...samplers('true')), check: await medians(3, ...samplers(CHECK)) };
  } finally {
    await box.close();
  }
}
