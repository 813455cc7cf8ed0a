import { join } from 'node:path';
import { agentId } from '../../../schema/names.ts';
import { HOME_VARIABLE } from '../../adapters/claude/index.ts';
import { dockerConfinement } from '../../adapters/docker/container.ts';
import { type Confinement, unconfined } from '../../adapters/shell/confinement.ts';
import type { Croft } from '../../croft.ts';
import type { Assignment } from '../worktrees/index.ts';
import { HoldError } from './admit.ts';

type Runner = Pick<Assignment, 'project' | 'role'>;

function confinementOf(croft: Croft, { project, role }: Runner, hasTerminal: boolean): Confinement {
  if (!project.docker) return unconfined;
  const id = agentId(project.key, role).replace(/[^\w.-]/g, '_');
  return dockerConfinement(croft.claude(project).env, {
    name: `${croft.tmux.socket}-${id}`,
    image: project.dockerImage,
    home: join(croft.stateDir, 'containers', id),
    homeVariables: [HOME_VARIABLE],
    hasTerminal,
  });
}

/** The confinement that the project asks for. Where that cannot start this throws, so that no run starts without it. */
export async function requireConfinement(
  croft: Croft,
  runner: Runner,
  { hasTerminal = false } = {},
): Promise<Confinement> {
  const confinement = confinementOf(croft, runner, hasTerminal);
  const hold = await confinement.check();
  if (hold) throw new HoldError(hold);
  return confinement;
}
