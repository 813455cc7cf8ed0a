/** The one statement of what a run may touch. */
import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { modelVariables } from '../../adapters/claude/index.ts';
import { isInReach, type Policy, type Protected } from '../../adapters/shell/policy.ts';
import { secretsDir } from '../../adapters/state/secrets.ts';
import { agentDir, PROJECT_FILE, SETTINGS_FILE, TASKS_DIR, tasksDir } from '../../adapters/tree/layout.ts';
import { gitDirOf } from '../../adapters/tree/root.ts';
import type { Croft } from '../../croft.ts';
import { type Assignment, readWorktree } from '../worktrees/index.ts';

const TASK_FILES = '*.[mM][dD]';

/** What a run or a command is told about its worktree. */
export function worktreeEnv(croft: Croft, { project, worktree }: Assignment): Record<string, string> {
  const port = worktree && readWorktree(croft, project.key, worktree.name)?.port;
  return port === undefined ? {} : { CROFT_WORK_PORT: String(port) };
}

/** `setup`, the check and the hooks run code that an agent wrote. They get the model's variables only where `env` names them. */
export function withheldFromCommands(croft: Croft, project: Project): string[] {
  return modelVariables(croft.claude(project).env).filter((name) => !Object.hasOwn(project.env, name));
}

/** These say what an agent may do, and what runs. */
function settingsFiles({ root, stateDir }: Croft): Protected[] {
  const patterns = [SETTINGS_FILE, PROJECT_FILE, `*/${PROJECT_FILE}`];
  return [
    ...patterns.map((pattern): Protected => ({ kind: 'settings', dir: root, pattern })),
    { kind: 'settings', dir: stateDir, pattern: '**' },
  ];
}

function taskFiles({ root, tree }: Croft, project: Project): Protected[] {
  const files: Protected[] = [];
  if (tasksDir(tree.get(ROOT_KEY) ?? project) !== undefined)
    files.push({ kind: 'tasks', dir: join(root, TASKS_DIR), pattern: TASK_FILES });
  // A pattern over all projects would take in a checkout that is called "tasks".
  if (project.key === ROOT_KEY || tasksDir(project) !== undefined)
    files.push({ kind: 'tasks', dir: root, pattern: `*/${TASKS_DIR}/${TASK_FILES}` });
  return files;
}

/** `signalsDir` is where the hooks of an agent leave word for Croft. */
export function policyOf(croft: Croft, assignment: Assignment, signalsDir?: string): Policy {
  const { project, dir } = assignment;
  const isShared = dir === project.workingDir;
  // Only the root's own runs work in the workspace's repository.
  const gitDirs = project.key === ROOT_KEY ? [gitDirOf(croft.root)] : [];
  return {
    write: isShared ? [...new Set([project.dir, dir])] : [dir],
    read: isShared ? [] : [...new Set([project.dir, project.contentDir])],
    // Git keeps the records of a worktree in the shared checkout.
    internal: [...(isShared ? [] : [project.workingDir]), ...gitDirs, ...(signalsDir ? [signalsDir] : [])],
    protect: [
      ...settingsFiles(croft),
      ...taskFiles(croft, project),
      ...gitDirs.map((gitDir): Protected => ({ kind: 'git', dir: gitDir, pattern: '**' })),
    ],
    hide: [secretsDir(croft.stateDir)],
    variables: [
      ...Object.keys({ ...project.env, ...worktreeEnv(croft, assignment) }),
      ...modelVariables(croft.claude(project).env),
    ],
  };
}

/**
 * The terms under which `setup` and the check run, as a JSON value: a result holds only while they stay the same. They
 * are equal for all of a project's worktrees, and in every process, so `env` counts as it is written.
 */
export function commandTerms(croft: Croft, project: Project): unknown {
  const anyWorktree = { project, role: 'check', dir: agentDir(project, '*') };
  const { variables: _, ...policy } = policyOf(croft, anyWorktree);
  // What is protected elsewhere depends on the other projects, and makes no difference here.
  const protect = policy.protect.filter(({ dir }) => isInReach(policy, dir));
  return {
    policy: { ...policy, protect },
    docker: project.docker && { image: project.dockerImage ?? null },
    env: Object.entries(project.env).sort(([a], [b]) => (a < b ? -1 : 1)),
  };
}
