/** Which runs are confined, and by what. */
import { join } from 'node:path';
import type { Hold } from '../../../schema/hold.ts';
import { agentId } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { HOME_VARIABLE } from '../../adapters/claude/index.ts';
import { dockerConfinement } from '../../adapters/docker/container.ts';
import { sandboxConfinement } from '../../adapters/sandbox/confinement.ts';
import type { Confinement } from '../../adapters/shell/confinement.ts';
import type { Croft } from '../../croft.ts';
import { isForTask } from '../worktrees/index.ts';
import { HoldError } from './admit.ts';
import { refusedFile, roleDir, type Runner } from './places.ts';

/** `command`: a `setup`, a check or a hook. */
export type RunKind = 'session' | 'print' | 'command';

/** Whether `sandbox.covers` takes it in. */
export function isCovered(runner: Runner, kind?: RunKind): boolean {
  const { covers } = runner.project.sandbox;
  return covers === 'all' || (covers === 'tasks' && (kind === 'command' || isForTask(runner)));
}

export const isConfined = (runner: Runner, kind?: RunKind): boolean => runner.project.docker || isCovered(runner, kind);

function confinementOf(croft: Croft, runner: Runner, kind: RunKind, dir: string): Confinement | undefined {
  const { project, role } = runner;
  if (!isConfined(runner, kind)) return undefined;
  const { env } = croft.claude(project);
  const place = { dir, refusedFile: refusedFile(croft, runner) };
  if (!project.docker) return sandboxConfinement(env, croft.home, place);
  // A command has a container of its own, since the agent may be running too.
  const id = agentId(project.key, kind === 'command' ? `${role}-command` : role).replace(/[^\w.-]/g, '_');
  const container = {
    name: `${croft.tmux.socket}-${id}`,
    image: project.dockerImage,
    home: join(croft.stateDir, 'containers', id),
    homeVariables: [HOME_VARIABLE],
    hasTerminal: kind === 'session',
  };
  return dockerConfinement(env, container, place, isCovered(runner, kind));
}

/** Why no task of this project can start. */
export async function confinementHold(croft: Croft, project: Project): Promise<Hold | undefined> {
  const runner = { project, role: 'tasks' };
  return confinementOf(croft, runner, 'command', roleDir(croft, runner))?.check();
}

/**
 * The confinement that the project asks for, if any. Where that cannot start this throws, so that no run starts without
 * it. `dir` is for its files.
 */
export async function requireConfinement(
  croft: Croft,
  runner: Runner,
  kind: RunKind,
  dir: string,
): Promise<Confinement | undefined> {
  const confinement = confinementOf(croft, runner, kind, dir);
  const hold = await confinement?.check();
  if (hold) throw new HoldError(hold);
  return confinement;
}
