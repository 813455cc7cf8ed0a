/** What is wrong with a task that its file alone does not show. Pure. */
import { CLAUDE, engineNames } from '../../../schema/engines.ts';
import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { Settings } from '../../../schema/settings.ts';
import { didYouMean } from '../../../schema/spelling.ts';
import { hasEnded } from '../../../schema/task-status.ts';
import type { FoundFile } from './files.ts';

type Warn = (key: string, message: string, hint: string) => unknown;

function checkEngine(project: Project, { engines }: Settings, file: FoundFile, warn: Warn): void {
  const { engine = project.engine, model, tools, status } = file;
  const { models, tasks } = project;
  const known = engineNames(engines);
  if (!known.includes(engine))
    warn('engine', `there is no engine "${engine}"`, didYouMean(engine, known) ?? `Use one of ${known.join(', ')}.`);
  const other = [engine, typeof tasks.review === 'object' ? tasks.review.engine : undefined].find(
    (name) => (name ?? CLAUDE) !== CLAUDE,
  );
  if (tools && other !== undefined)
    warn('tools', `${other} cannot be held to a list of tools`, 'Remove "tools", or use the engine claude.');
  if (engine === CLAUDE && status === 'queued' && model !== undefined && models.length > 0 && !models.includes(model))
    warn('model', `model "${model}" is not in models`, `Use one of ${models.join(', ')}.`);
}

/** `twin` is another file that gives the same name. */
export function problemsOf(
  project: Project,
  settings: Settings,
  name: string,
  file: FoundFile,
  twin?: string,
): Problem[] {
  const found = [...file.problems];
  const warn: Warn = (key, message, hint) =>
    found.push({ code: 'invalid_task', severity: 'warning', ...file.locate(key), message, hint });
  if (file.status === 'todo') return found;
  if (name === '') warn('', 'its file name has no letter from a to z, or digit', 'Rename the file.');
  if (twin !== undefined) warn('', `${twin} has the same name, ${name}`, 'Rename one of the two.');
  if (!hasEnded(file.status)) checkEngine(project, settings, file, warn);
  return found;
}
