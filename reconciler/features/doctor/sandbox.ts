import { join } from 'node:path';
import { oneLine } from '../../../schema/words.ts';
import { sandboxConfinement } from '../../adapters/sandbox/confinement.ts';
import { runGuarded } from '../../adapters/shell/command.ts';
import { withTempDir } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { error, type Finding, ok } from './finding.ts';

const START_MS = 30_000;
const NOTHING = { write: [], read: [], hide: [], protect: [], unlinked: [], variables: [], env: {} };

/** Starts a real one, in which a file that is there outside must be out of reach. */
export async function checkSandbox(croft: Croft): Promise<Finding> {
  const projects = croft.tree.all();
  if (projects.length > 0 && projects.every(({ sandbox }) => sandbox.covers === 'none'))
    return ok('no project uses it');
  const { env } = croft.claude();
  return withTempDir(async (dir) => {
    const sandbox = sandboxConfinement(env, croft.home, { dir, refusedFile: join(dir, 'refused') });
    const hold = await sandbox.check();
    if (hold) return error(hold.reason, hold.hint ?? '');
    const probe = { file: '/bin/sh', args: ['-c', '! cat "$0" 2>/dev/null', join(dir, 'plan.json')], cwd: '/', env };
    const { command } = await sandbox.wrap(probe, { ...NOTHING, hide: [dir], network: { hosts: [], ports: [] } });
    const { failure, output } = await runGuarded(command, START_MS, croft.stopping);
    if (failure === undefined) return ok('starts, and hides what it should');
    return error(`a command in it ${failure}: ${oneLine(output, 300)}`, 'Mend that, and run "croft doctor" again.');
  });
}
