/** Issues become tasks, and are closed when those land. */
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { CroftError } from '../../../../schema/error.ts';
import { slugOf } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { findBase } from '../../../adapters/git/branches.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import { fullNameOf, openForge, type Repository } from '../../../adapters/github/forge.ts';
import {
  closeIssue,
  type Issue,
  listLabelled,
  mayPush,
  numberOfIssue,
  readIssue,
  readLabelling,
} from '../../../adapters/github/issues.ts';
import { withLock } from '../../../adapters/state/lock.ts';
import { changeFile } from '../../../adapters/tree/change-file.ts';
import { tasksDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import { projectController } from '../../../loop/controller.ts';
import { wantSync } from '../../backup/index.ts';
import { claimIssues } from '../../claims/index.ts';
import { noteWrite } from '../../commits/index.ts';
import { isPaused } from '../../machines/index.ts';
import { anchorFolder } from '../../moves/index.ts';
import { projectHold } from '../../runs/index.ts';
import { mask } from '../../secrets/index.ts';
import { requireRepo } from '../../worktrees/index.ts';
import { MAX_TASKS, readTaskFile, requireTaskFolder } from '../files.ts';
import type { ObservedTask } from '../observed.ts';
import { intakeFile, listRecorded } from '../record.ts';
import { noteFailure, planPoll } from './poll.ts';
import { textOfIssue } from './text.ts';

export async function openUpstream(croft: Croft, project: Project): Promise<Repository> {
  const repo = requireRepo(croft, project);
  return (await openForge(repo, await findBase(repo, project.worktree.base), croft.stopping)).upstream;
}

/** By the address of its issue, the name of each task that has one. */
function listSources(croft: Croft, project: Project): Map<string | undefined, string> {
  return new Map(
    [...requireTaskFolder(project).paths].map(([name, [path = '']]) => [readTaskFile(croft, path)?.source, name]),
  );
}

/** Why an issue may not start work by itself. `pushers` keeps GitHub's answers. */
async function findDoubt(
  repository: Repository,
  issue: Issue,
  label: string,
  pushers: Map<string | undefined, boolean>,
): Promise<string | undefined> {
  const { by, isEdited } = readLabelling(issue, label);
  for (const [login, role] of [
    [issue.author, 'its author'],
    [by, 'whoever labelled it'],
  ]) {
    if (!pushers.has(login)) pushers.set(login, await mayPush(repository, login));
    if (!pushers.get(login)) return `${role} is not known to be someone who may push`;
  }
  return isEdited ? 'it was edited after it was labelled' : undefined;
}

/** Nothing of the issue's but its address gets into the front matter. */
async function writeTasks(
  croft: Croft,
  project: Project,
  drafts: { issue: Issue; status: string; doubt?: string }[],
): Promise<void> {
  const dir = tasksDir(project);
  const { paths } = requireTaskFolder(project);
  if (dir === undefined || paths.size + drafts.length > MAX_TASKS)
    throw new CroftError(
      'too_large',
      `${slugOf(project.key)} has no room for ${drafts.length} more tasks`,
      'Move finished ones to a folder within tasks/.',
    );
  const taken = new Set([...paths.keys(), ...listRecorded(croft, project.key)]);
  await mkdir(dir, { recursive: true });
  for (const { issue, status, doubt } of drafts) {
    let name = `issue-${issue.number}`;
    for (let count = 2; taken.has(name); count++) name = `issue-${issue.number}-${count}`;
    const source = `---\n${stringify({ status, source: issue.url })}---\n${await mask(croft, project, textOfIssue(issue, doubt))}\n`;
    const change = await changeFile(croft.stateDir, join(dir, `${name}.md`), (before) => before ?? source);
    await noteWrite(croft, {
      ...change,
      message: `Add tasks from the issues of ${slugOf(project.key)}`,
      batched: true,
      isWhole: true,
    });
  }
  await wantSync(croft);
}

async function takeIn(croft: Croft, project: Project, label: string): Promise<void> {
  const file = intakeFile(croft, project.key);
  const last = file.read();
  const made = new Set(last?.made);
  anchorFolder(project);
  try {
    const repository = await openUpstream(croft, project);
    const query = `${fullNameOf(repository)} ${label}`;
    const issues = await listLabelled(repository, label, last?.query === query ? last.since : undefined);
    const written = listSources(croft, project);
    const fresh = [...new Map(issues.map((issue) => [issue.url, issue])).values()].filter(
      ({ url }) => !made.has(url) && !written.has(url),
    );
    const won = await claimIssues(
      croft,
      project.key,
      fresh.map(({ url }) => url),
    );
    const queues = project.tasks.issues?.status === 'queued';
    const pushers = new Map<string | undefined, boolean>();
    const drafts: Parameters<typeof writeTasks>[2] = [];
    for (const issue of fresh.filter(({ url }) => won.includes(url))) {
      const doubt = queues ? await findDoubt(repository, issue, label, pushers) : undefined;
      drafts.push({ issue, doubt, status: queues && doubt === undefined ? 'queued' : 'todo' });
    }
    if (drafts.length > 0)
      await withLock(join(croft.stateDir, 'locks', 'tasks'), () => writeTasks(croft, project, drafts));
    for (const { url } of issues) made.add(url);
    await file.write({
      at: croft.now(),
      query,
      since: issues.at(-1)?.updatedAt ?? (last?.query === query ? last.since : undefined),
      made: [...made],
    });
  } catch (error) {
    await file.write({ ...last, made: [...made], ...noteFailure(croft, project, last, error) });
  }
}

export const issuesController = projectController({
  name: 'issues',
  async observe(croft, project) {
    const { label } = project.tasks.issues ?? {};
    if (!label || projectHold(project) || isPaused(croft) || (await repoHold(croft.root, croft.env)) !== undefined)
      return { isHeld: Boolean(label) };
    return { label, last: intakeFile(croft, project.key).read() };
  },
  plan(project, { label, last, isHeld }, now, { githubMs }) {
    if (label === undefined) return { steps: [], recheckAt: isHeld ? now + githubMs : undefined };
    const plan = planPoll(project.key, 'issues', last, now, githubMs, (croft) => takeIn(croft, project, label));
    return { ...plan, steps: plan.steps.map((step) => ({ ...step, debounceProject: project.key })) };
  },
});

/** For a person who asks for this one, and so vouches for it. */
export async function requestOfIssue(
  croft: Croft,
  project: Project,
  number: number,
): Promise<{ text: string; source: string }> {
  const issue = await readIssue(await openUpstream(croft, project), number);
  const name = listSources(croft, project).get(issue.url);
  if (name !== undefined)
    throw new CroftError('exists', `Issue ${number} is the task ${slugOf(project.key)}/${name} already`);
  if (issue.state !== 'OPEN') throw new CroftError('conflict', `Issue ${number} is closed`, 'Reopen it first.');
  // Offline from the workspace's remote, the task is written all the same.
  await claimIssues(croft, project.key, [issue.url]).catch(() => {});
  await intakeFile(croft, project.key).update((last) => ({ at: 0, ...last, made: [...(last?.made ?? []), issue.url] }));
  return { text: await mask(croft, project, textOfIssue(issue)), source: issue.url };
}

export const hasIssue = ({ file }: ObservedTask): boolean => /\/issues\/\d+\/?$/.test(file?.source ?? '');

/** Gives what is to be said of it. Only an issue of the project's own repository is closed. */
export async function closeIssueOf(croft: Croft, { project, file }: ObservedTask): Promise<string | undefined> {
  const repository = await openUpstream(croft, project).catch(() => undefined);
  const number = repository && numberOfIssue(repository, file?.source ?? '');
  if (!repository || number === undefined) return undefined;
  const issue = await readIssue(repository, number).catch((error: unknown) => {
    if (error instanceof CroftError && error.code === 'not_found') return undefined;
    throw error;
  });
  if (issue?.state !== 'OPEN') return undefined;
  if (!issue.viewerCanClose) return `Issue ${number} stays open, since this login may not close it.`;
  await closeIssue(repository, issue);
  return `Closed issue ${number}.`;
}
