/**
 * A project's key is the path of its folder from the root, and its slug is what people and programs call it. They
 * differ only for the root itself, whose key is empty: never test a key for truth.
 */
export const ROOT_KEY = '';

export const ROOT_SLUG = 'default';

export const MAX_SLUG_LENGTH = 64;
export const AGENT_NAME = /^[a-z][a-z0-9]*$/;
export const TRIGGER_NAME = /^[A-Za-z0-9_-][A-Za-z0-9._-]{0,63}$/;
/** By their names such variables are kept from agents, and a pulled file cannot choose one that others can guess. */
export const SECRET_VARIABLE = /^CROFT_SECRET_\w+$/;
export const DEFAULT_ROSTER = ['sky', 'alloy', 'sarah', 'adam', 'echo', 'onyx', 'fable'];

export function isSlug(text: string): boolean {
  return /^[a-z0-9]+(-[a-z0-9]+)*$/.test(text);
}

/** Empty where the text has no ASCII letter or digit: transliterate first. */
export function slugify(text: string): string {
  const words =
    text
      .toLowerCase()
      .replaceAll("'", '')
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, MAX_SLUG_LENGTH).replace(/-$/, '');
}

export function slugOf(key: string): string {
  return key === ROOT_KEY ? ROOT_SLUG : key;
}

export function keyOf(slug: string): string {
  return slug === ROOT_SLUG ? ROOT_KEY : slug;
}

/** Its name on the wire is `session_id`. */
export function agentId(key: string, agent: string): string {
  return `${slugOf(key)}-${agent}`;
}

/** Agent names have no hyphen, so the last one divides the id. */
export function parseAgentId(id: string): { key: string; agent: string } | undefined {
  const cut = id.lastIndexOf('-');
  return cut < 1 ? undefined : { key: keyOf(id.slice(0, cut)), agent: id.slice(cut + 1) };
}

/** What a run does for its task. The worker of a task with `split` plans. */
export const RUN_ROLES = ['worker', 'reviewer'] as const;
export type RunRole = (typeof RUN_ROLES)[number];

/** The name of a task's agent. Like a roster agent's it has no hyphen, and no roster agent's has an underscore. */
export function agentOfTask(task: string, role: RunRole = 'worker'): string {
  return `${role === 'worker' ? 'task' : role}_${task.replaceAll('-', '_')}`;
}

export function taskOfAgent(agent: string): string | undefined {
  return /^(?:task|reviewer)_(\w+)$/.exec(agent)?.[1]?.replaceAll('_', '-');
}

export const isReviewer = (agent: string): boolean => agent.startsWith('reviewer_');

/** What people call an agent within its project. A task's worker goes by the task's name. */
export function nameOfAgent(agent: string): string {
  return isReviewer(agent) ? agent : (taskOfAgent(agent) ?? agent);
}

/** The same in a form that no agent of the roster can have, whatever its name. */
export function roleOf(agent: string): string {
  return nameOfAgent(agent) === agent ? agent : `tasks/${nameOfAgent(agent)}`;
}

/** What commands and pages call an agent or a task: `api/login`, or `api/tasks/login` where the roster has a `login` too. */
export function addressOf({ key, agents }: { key: string; agents?: object }, agent: string): string {
  return `${slugOf(key)}/${Object.hasOwn(agents ?? {}, nameOfAgent(agent)) ? roleOf(agent) : nameOfAgent(agent)}`;
}

/** An agent id in a sentence. That of a task's agent is no name that a person would know, so it gives way to the task's. */
export function spokenId(id: string, project?: { agents: object }): string {
  const { key = ROOT_KEY, agent = '' } = parseAgentId(id) ?? {};
  return taskOfAgent(agent) === undefined ? id : addressOf({ key, agents: project?.agents }, agent);
}

export const withoutAccents = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '');

export const TASK_BRANCHES = 'croft/task/';

/** A slash gives way to a hyphen where the repository has a branch named `croft` or `croft/task`. */
export const isTaskBranch = (branch: string): boolean => /^croft[/-]task[/-]/.test(branch);

/** A task's folder in `.work/`, and the other way round. */
export const worktreeOfTask = (task: string): string => `task-${task}`;
export const taskOfWorktree = (folder: string): string | undefined => /^task-(.+)/.exec(folder)?.[1];
