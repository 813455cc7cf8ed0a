/** An agent's edits to its project's triggers. A trigger runs unwatched, so it may have no right that the agent lacks. */
import { CroftError } from '../../../schema/error.ts';
import type { PermissionMode } from '../../../schema/inheritable.ts';
import { parseInput } from '../../../schema/issues.ts';
import { slugOf } from '../../../schema/names.ts';
import { AUTOMATION_KEYS } from '../../../schema/project-file.ts';
import type { Project } from '../../../schema/project.ts';
import { triggerName, type TriggerRun, triggerSchema } from '../../../schema/trigger.ts';
import { isWithinMode, ruleWithinMode, unaskedTools } from '../../adapters/claude/index.ts';
import type { Croft } from '../../croft.ts';
import { editProject } from '../commits/index.ts';
import { mask } from '../secrets/index.ts';
import { effectiveMode } from '../runs/index.ts';
import { requireStartable, requireTrigger } from './fire.ts';

export interface Editor {
  key: string;
  agent: string;
}

type GivenRun = Partial<Omit<TriggerRun, 'promptFile' | 'deniedTools'>>;

export interface GivenTrigger {
  enabled: boolean;
  trigger: object;
  run: GivenRun;
}

function refuse(message: string): never {
  throw new CroftError('forbidden', message, 'Only a person can grant that, in project.yaml.');
}

/** The project, and the mode in which the agent really runs. */
function requireEditor(croft: Croft, { key, agent }: Editor): { project: Project; mode: PermissionMode } {
  const project = requireStartable(croft, key);
  if (!project.hooksMcpEnabled) refuse('Agents may not edit triggers in this project (hooksMcpEnabled)');
  const mode = project.agents[agent]?.permissionMode ?? refuse(`${agent} is no longer an agent of this project`);
  return { project, mode: effectiveMode(croft, mode) };
}

function limitRun(project: Project, mode: PermissionMode, run: GivenRun): GivenRun {
  const { model, permissionMode } = run;
  if (permissionMode && !isWithinMode(permissionMode, mode)) refuse(`${permissionMode} allows more than your ${mode}`);
  if (model && project.models.length > 0 && !project.models.includes(model)) {
    refuse(`The model must be one of ${project.models.join(', ')}`);
  }
  for (const limit of ['maxTurns', 'maxSpawnDepth'] as const) {
    if ((run[limit] ?? 0) > project[limit]) refuse(`${limit} may be at most the project's ${project[limit]}`);
  }
  const tools = run.tools?.map(
    (tool) =>
      ruleWithinMode(tool, mode) ?? refuse(`${tool} needs approval. You may list ${unaskedTools(mode)?.join(', ')}`),
  );
  return {
    ...run,
    tools,
    permissionMode: permissionMode ?? (isWithinMode(project.permissionMode, mode) ? undefined : mode),
  };
}

/** Removes a name from those of the blocks that have it. */
function removals({ tree }: Croft, key: string, name: string, blocks: readonly (typeof AUTOMATION_KEYS)[number][]) {
  return blocks
    .filter((block) => tree.declared(key)[block]?.[name])
    .map((block) => ({ path: [block, name], value: undefined }));
}

export async function setTrigger(croft: Croft, editor: Editor, name: string, given: GivenTrigger): Promise<object> {
  const { project, mode } = requireEditor(croft, editor);
  parseInput(triggerName, name);
  const run = Object.entries(limitRun(project, mode, given.run)).filter(([, value]) => value !== undefined);
  const value = {
    enabled: given.enabled,
    trigger: given.trigger,
    run: await mask(croft, project, Object.fromEntries(run)),
  };
  parseInput(triggerSchema, value);
  const edits = [...removals(croft, project.key, name, ['schedules', 'hooks']), { path: ['triggers', name], value }];
  await editProject(croft, project.key, edits, `Set trigger ${name} of ${slugOf(project.key)}, for ${editor.agent}`);
  return { name, ...value };
}

export async function removeTrigger(croft: Croft, editor: Editor, name: string): Promise<object> {
  const { project } = requireEditor(croft, editor);
  requireTrigger(project, name);
  const message = `Remove trigger ${name} of ${slugOf(project.key)}, for ${editor.agent}`;
  await editProject(croft, project.key, removals(croft, project.key, name, AUTOMATION_KEYS), message);
  return { removed: name };
}
