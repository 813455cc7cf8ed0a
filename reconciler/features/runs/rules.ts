/** The paths in an agent's permission rules. They are all that holds an agent that is not confined. */
import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { literalPattern, type PathRules } from '../../adapters/claude/index.ts';
import { secretsDir } from '../../adapters/state/secrets.ts';
import { PROJECT_FILE, SETTINGS_FILE, TASKS_DIR, tasksDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Assignment } from '../worktrees/index.ts';

const TASK_FILES = `${TASKS_DIR}/*.[mM][dD]`;

function taskPatterns({ tree }: Croft, project: Project): string[] {
  const inRoot = tasksDir(tree.get(ROOT_KEY) ?? project) === undefined ? [] : [TASK_FILES];
  // A pattern over all projects would take in a checkout that is called "tasks".
  return project.key === ROOT_KEY || tasksDir(project) !== undefined ? [...inRoot, `*/${TASK_FILES}`] : inRoot;
}

/** A confined agent has its own folders in Croft's state, and its policy protects the rest. */
export function pathRulesOf(croft: Croft, { project, dir }: Assignment, isConfined: boolean): PathRules {
  const below = (folder: string, pattern: string): string => join(literalPattern(folder), pattern);
  const isShared = dir === project.workingDir;
  const settings = [SETTINGS_FILE, PROJECT_FILE, `*/${PROJECT_FILE}`, ...taskPatterns(croft, project)];
  return {
    protectedPaths: [
      ...settings.map((pattern) => below(croft.root, pattern)),
      ...(isConfined ? [] : [below(croft.stateDir, '**')]),
    ],
    secretPaths: [below(secretsDir(croft.stateDir), '**')],
    writableDirs: isShared && dir !== project.dir ? [project.dir] : [],
    readableDirs: isShared ? [] : [...new Set([project.dir, project.contentDir])],
  };
}
