/** What commands, routes and tools do to tasks. Each writes a file, as a person would. */
import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import { CroftError } from '../../../schema/error.ts';
import { fault, listOf, oneOf, section, text } from '../../../schema/fields.ts';
import { parseInput } from '../../../schema/issues.ts';
import { isSlug, MAX_SLUG_LENGTH, slugify, slugOf } from '../../../schema/names.ts';
import { formatPlace } from '../../../schema/problem.ts';
import { makeSlug } from '../../../schema/project-input.ts';
import { didYouMean } from '../../../schema/spelling.ts';
import type { TaskStatus } from '../../../schema/task-status.ts';
import { MAX_TASK_TEXT_BYTES, parseTask, type TaskFile, taskNameOf } from '../../../schema/task.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { changeFile } from '../../adapters/tree/change-file.ts';
import { tasksDir } from '../../adapters/tree/layout.ts';
import { withKeys } from '../../adapters/tree/markdown/task-file.ts';
import type { Croft } from '../../croft.ts';
import { wantSync } from '../backup/index.ts';
import { commitWritten, noteWrite } from '../commits/index.ts';
import type { Engine, Profile } from '../engines/index.ts';
import { anchorFolder } from '../moves/index.ts';
import { projectHold, refuseIf } from '../runs/index.ts';
import { requireTask } from './detail.ts';
import { findTaskFile, MAX_TASKS, requireTaskFolder, resolveAfter } from './files.ts';
import { describeTask, type Task } from './list.ts';
import { submissionOf } from './phase.ts';
import type { TaskStanding } from './queue.ts';
import { askedFile, listRecorded, messageFile } from './record.ts';
import { changeTaskFile, renderFile } from './write.ts';

const NAME_WORDS = 6;
const MAX_MESSAGE = 20_000;

const taskRequest = section({
  text: text.min(1),
  name: text
    .max(MAX_SLUG_LENGTH)
    .refine(isSlug, fault('is not a slug', 'Use lower-case letters and digits, joined by single hyphens.'))
    .optional(),
  after: listOf(text, { commas: true }).default([]),
  host: text.min(1).optional(),
  status: oneOf(['queued', 'todo']).default('queued'),
});

const statusRequest = z.strictObject({
  status: oneOf(['todo', 'queued', 'approved', 'dropped']),
  head: z.string().min(4).nullish(),
  message: z.string().trim().min(1).max(MAX_MESSAGE).optional(),
});

/** What a trigger passes on to its task. */
type Rights = Pick<Profile, 'model' | 'permissionMode' | 'tools'>;

async function chooseName(taken: Set<string>, given: string | undefined, prompt: string): Promise<string> {
  if (given !== undefined && taken.has(given))
    throw new CroftError('exists', `There is a task "${given}" already`, 'Choose another name.');
  const words = (await makeSlug(prompt.split('\n', 1)[0] ?? '')).split('-').slice(0, NAME_WORDS);
  const stem = given ?? (slugify(words.join('-').slice(0, 48)) || 'task');
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return name;
}

export async function addTask(
  croft: Croft,
  engine: Engine,
  key: string,
  request: unknown,
  rights: Rights = {},
): Promise<Task> {
  const { text: prompt, status, host, ...given } = parseInput(taskRequest, request);
  const project = croft.tree.require(key);
  const dir = tasksDir(project);
  if (dir === undefined)
    throw new CroftError('conflict', `${slugOf(key)} can have no tasks: its folder "tasks" is a project or a checkout`);
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new CroftError('conflict', `${dir} is a file, where the folder of tasks belongs`, 'Rename it.');
  if (project.status === 'archived') refuseIf(projectHold(project), project);
  if (Buffer.byteLength(prompt) > MAX_TASK_TEXT_BYTES)
    throw new CroftError(
      'too_large',
      `The text is over ${MAX_TASK_TEXT_BYTES / 1000} KB`,
      'Put the rest in a file, and name that.',
    );
  const name = await withLock(join(croft.stateDir, 'locks', 'tasks'), async () => {
    const folder = requireTaskFolder(project);
    const { paths } = folder;
    if (paths.size >= MAX_TASKS)
      throw new CroftError(
        'too_large',
        `${slugOf(key)} has ${MAX_TASKS} tasks`,
        'Move finished ones to a folder within tasks/.',
      );
    const recorded = listRecorded(croft, key);
    const after = given.after.map((other) => resolveAfter(folder, taskNameOf(other)));
    const unknown = after.find(
      (other) => !paths.has(other) && !recorded.includes(other) && !findTaskFile(croft, project, other),
    );
    if (unknown !== undefined)
      throw new CroftError(
        'not_found',
        `${slugOf(key)} has no task "${unknown}"`,
        didYouMean(unknown, [...paths.keys()]),
      );
    const chosen = await chooseName(
      new Set([...paths.keys(), ...(given.name === undefined ? recorded : [])]),
      given.name,
      prompt,
    );
    const file = join(dir, `${chosen}.md`);
    const source = `---\n${stringify({ status, after: after.length > 0 ? after : undefined, host, ...rights })}---\n${prompt}\n`;
    if (status === 'queued') await markAsked(croft, key, chosen, parseTask(file, source));
    await mkdir(dir, { recursive: true });
    const change = await changeFile(croft.stateDir, file, (before) => before ?? source);
    await noteWrite(croft, { ...change, message: `Add the task ${slugOf(key)}/${chosen}` });
    return chosen;
  });
  await commitWritten(croft);
  await wantSync(croft);
  croft.nudge(key);
  return describeTask(await requireTask(croft, engine, key, name));
}

async function markAsked(croft: Croft, key: string, name: string, { text }: TaskFile): Promise<void> {
  anchorFolder(croft.tree.require(key));
  await askedFile(croft, key, name).write({ text: fingerprint(text) });
}

function refuseChange(now: Task, wanted: TaskStatus, head: string | null | undefined): void {
  const refuse = (message: string, hint?: string): never => {
    throw new CroftError('conflict', `${now.address} ${message}`, hint);
  };
  if ((wanted === 'dropped' || wanted === 'approved') && now.status === 'done') refuse('is done already');
  if (wanted !== 'approved') return;
  if (!['review', 'failed', 'approved'].includes(now.status)) refuse(`is ${now.status}, and not in review`);
  if (now.machine === null || (now.branch !== null && now.head === null))
    refuse('has nothing to land', 'Queue it again.');
  if (head && !now.head?.startsWith(head)) refuse(`has changed since ${head.slice(0, 7)}`, 'Read its diff again.');
}

async function noteMessage(croft: Croft, { task }: TaskStanding, status: TaskStatus, message?: string): Promise<void> {
  const noted = messageFile(croft, task.project.key, task.name);
  if (message === undefined) return noted.remove();
  const head = task.record && submissionOf(task.record.phase).head;
  if (status !== 'approved' || head === undefined)
    throw new CroftError(
      'invalid',
      'A commit message goes only with the approval of a commit, on the machine that has it',
    );
  await noted.write({ head, message });
}

/** With `head`, a task is approved only if that is still its work. `message` replaces that of the commit that lands. */
export async function setTaskStatus(
  croft: Croft,
  engine: Engine,
  key: string,
  name: string,
  request: unknown,
): Promise<Task> {
  const { status, head, message } = parseInput(statusRequest, request);
  const read = (): Promise<TaskStanding> => requireTask(croft, engine, key, name);
  const standing = await read();
  const { file, record, problems } = standing.task;
  refuseChange(describeTask(standing), status, head);
  if (!file?.readable)
    throw new CroftError(
      'conflict',
      problems[0] ? `${formatPlace(problems[0])}: ${problems[0].message}` : `${name} has no file that can be read`,
      problems[0]?.hint,
    );
  if (status === 'queued') await markAsked(croft, key, standing.task.name, file);
  await noteMessage(croft, standing, status, message);
  await changeTaskFile(croft, file.path, `Mark ${slugOf(key)}/${standing.task.name} as ${status}`, (source) =>
    // In an older copy the same status could pass for one that was heard before.
    withKeys(file.path, record ? renderFile(file.path, source, record) : source, { status }),
  );
  croft.nudge(key);
  return describeTask(await read());
}
