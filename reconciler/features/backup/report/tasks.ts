/**
 * The work of open tasks. It is in the projects' own repositories, to which a backup pushes nothing, so each task whose
 * work exists only here is named.
 */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { splitTask } from '../../../../schema/front-matter.ts';
import { isSameMachine } from '../../../../schema/machine-status.ts';
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { isAtRest } from '../../../../schema/task-status.ts';
import { parseTask, type TaskFile, taskNameOf } from '../../../../schema/task.ts';
import { plural } from '../../../../schema/words.ts';
import { readConfig } from '../../../adapters/git/config.ts';
import { enclosingRepos } from '../../../adapters/git/ignored.ts';
import { pushRemote } from '../../../adapters/git/remote.ts';
import type { Repo } from '../../../adapters/git/run.ts';
import { countLocalCommits } from '../../../adapters/git/unpushed.ts';
import { unsavedWork } from '../../../adapters/git/unsaved.ts';
import { listCheckouts } from '../../../adapters/git/worktrees.ts';
import { listNames, readText } from '../../../adapters/state/disk.ts';
import { tasksDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Gap } from './gap.ts';

export interface OpenTask extends Pick<TaskFile, 'branch' | 'head' | 'machine' | 'pr' | 'status'> {
  project: Project;
  name: string;
  /** The repository that has its branch, and the worktree in which that is checked out. */
  repo?: Repo;
  worktree?: string;
}

function readBegunTasks(project: Project): OpenTask[] {
  const dir = tasksDir(project);
  if (dir === undefined) return [];
  return listNames(dir).flatMap((file): OpenTask[] => {
    const path = join(dir, file);
    if (!/^[^.].*\.md$/i.test(file) || !lstatSync(path, { throwIfNoEntry: false })?.isFile()) return [];
    const source = readText(path) ?? '';
    // Most files of a long backlog have not begun or are done, and parsing them all would slow every status.
    const { yaml } = splitTask(source);
    if (!/branch|machine/i.test(yaml) || /^status: done\r?$/m.test(yaml)) return [];
    const { status, branch, head, machine, pr } = parseTask(file, source);
    return isAtRest(status) ? [] : [{ project, name: taskNameOf(file), status, branch, head, machine, pr }];
  });
}

/** A notebook's tasks work in its folder, which a backup commits, so they are left out. */
export async function listOpenTasks({ env }: Croft, project: Project): Promise<OpenTask[]> {
  const tasks = project.workingDir === project.dir || !existsSync(project.workingDir) ? [] : readBegunTasks(project);
  const [root] = tasks.some(({ branch }) => branch !== undefined) ? enclosingRepos(project.workingDir) : [];
  if (root === undefined) return tasks;
  const repo = { root, env };
  const worktrees = (await listCheckouts(repo)).slice(1).filter(({ dir }) => existsSync(dir));
  return tasks.map((task) =>
    task.branch === undefined
      ? task
      : { ...task, repo, worktree: worktrees.find(({ branch }) => branch === task.branch)?.dir },
  );
}

function gapOf({ project, name }: OpenTask, what: string, hint: string): Gap {
  const slug = slugOf(project.key);
  return { kind: 'task', projects: [slug], message: `the task ${slug}/${name}: ${what}`, hint };
}

async function branchGaps(task: OpenTask, repo: Repo, branch: string): Promise<Gap[]> {
  // A task's file is a person's text too, so only a commit's id is passed on to git.
  const tips = [`refs/heads/${branch}`, ...(task.head?.match(/^[\da-f]+$/) ?? [])];
  const [commits, uncommitted] = await Promise.all([
    countLocalCommits(repo, [...tips, '--not', '--remotes']),
    task.worktree === undefined ? [] : unsavedWork(task.worktree, repo.env, { workingDir: repo.root, mayAsk: false }),
  ]);
  // A pull request has the work in commits of its own, and takes no push of the branch.
  const isPublished = task.pr !== undefined && task.status === 'approved';
  const work = [
    ...(commits > 0 && !isPublished ? [`${plural(commits, 'unpushed commit')} on ${branch}`] : []),
    ...uncommitted,
  ];
  if (work.length === 0) return [];
  const remote = pushRemote(await readConfig(repo));
  const saving =
    task.pr !== undefined
      ? 'Its pull request gets the latest of it when you approve.'
      : remote === undefined
        ? `Give ${repo.root} a remote, and push ${branch} to it.`
        : `Run "git push ${remote} ${branch}" in ${repo.root}.`;
  const first = uncommitted.length > 0 ? `Let its turn end, or commit in ${task.worktree}. ` : '';
  return [gapOf(task, work.join(', '), first + saving)];
}

export async function taskGaps(croft: Croft, task: OpenTask): Promise<Gap[]> {
  const { project, repo, branch, machine } = task;
  if (branch !== undefined) return repo ? branchGaps(task, repo, branch) : [];
  if (!isSameMachine(machine, croft.machine)) return [];
  return [gapOf(task, `its work is in ${project.workingDir}, on no branch of its own`, 'Back that folder up too.')];
}
