/** Each engine other than Claude Code that a project or an open task names. */
import { CLAUDE } from '../../../schema/engines.ts';
import type { Project } from '../../../schema/project.ts';
import { hasEnded } from '../../../schema/task-status.ts';
import type { Croft } from '../../croft.ts';
import { tryEngine } from '../runs/index.ts';
import { engineOf, readTaskFromDisk, readTaskFolder } from '../tasks/index.ts';
import { error, type Finding, ok } from './finding.ts';

function enginesOf(croft: Croft, project: Project): (string | undefined)[] {
  const folder = readTaskFolder(project);
  const tasks = [...folder.paths.keys()].map((name) => readTaskFromDisk(croft, project, name, folder));
  const { review } = project.tasks;
  return [
    project.engine,
    typeof review === 'object' ? review.engine : undefined,
    ...tasks.filter(({ file }) => !hasEnded(file?.status)).map(engineOf),
  ];
}

/** By name, a project that uses it. */
export function listEngines(croft: Croft): Map<string, Project> {
  const used = new Map<string, Project>();
  for (const project of croft.tree.all().filter(({ status }) => status !== 'archived'))
    for (const name of enginesOf(croft, project)) if (name !== undefined && name !== CLAUDE) used.set(name, project);
  return used;
}

export async function checkEngine(croft: Croft, project: Project, name: string): Promise<Finding> {
  const tried = await tryEngine(croft, project, name);
  if ('fault' in tried) return error(tried.fault, tried.hint ?? 'Mend that, and run "croft doctor" again.');
  return ok(
    `${tried.program ?? 'it'} opens a session${tried.model === undefined ? '' : `, with the model ${tried.model}`}`,
  );
}
