/** Writes a new task's file, as a person would. */
import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import { engineName } from '../../../schema/engines.ts';
import { CroftError } from '../../../schema/error.ts';
import { fault, flag, listOf, numeric, oneOf, section, text } from '../../../schema/fields.ts';
import { parseInput } from '../../../schema/issues.ts';
import { isSlug, MAX_SLUG_LENGTH, slugify, slugOf } from '../../../schema/names.ts';
import { makeSlug } from '../../../schema/project-input.ts';
import { didYouMean } from '../../../schema/spelling.ts';
import { MAX_TASK_TEXT_BYTES, parseTask, type TaskFile, taskNameOf } from '../../../schema/task.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { changeFile } from '../../adapters/tree/change-file.ts';
import { tasksDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { wantSync } from '../backup/index.ts';
import { commitWritten, noteWrite } from '../commits/index.ts';
import type { Engine, Profile } from '../engines/index.ts';
import { anchorFolder } from '../moves/index.ts';
import { projectHold, refuseIf } from '../runs/index.ts';
import { requireTask } from './detail.ts';
import { findTaskFile, MAX_TASKS, requireTaskFolder, resolveAfter } from './files.ts';
import { requestOfIssue } from './github/issues.ts';
import { describeTask, type Task } from './list.ts';
import { askedFile, listRecorded } from './record.ts';

const NAME_WORDS = 6;

const taskRequest = section({
  text: text.min(1).optional(),
  issue: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.replace(/^#/, '') : value),
      numeric(
        z
          .int()
          .positive()
          .max(2 ** 31 - 1),
      ),
    )
    .optional(),
  name: text
    .max(MAX_SLUG_LENGTH)
    .refine(isSlug, fault('is not a slug', 'Use lower-case letters and digits, joined by single hyphens.'))
    .optional(),
  after: listOf(text, { commas: true }).default([]),
  host: text.min(1).optional(),
  engine: engineName.optional(),
  split: flag.optional(),
  status: oneOf(['queued', 'todo']).default('queued'),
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
  const { status, host, split, issue, ...given } = parseInput(taskRequest, request);
  const project = croft.tree.require(key);
  const fromIssue = issue === undefined ? undefined : await requestOfIssue(croft, project, issue);
  const prompt = [fromIssue?.text, given.text].filter(Boolean).join('\n\n');
  if (prompt === '') throw new CroftError('invalid', 'The task has no text');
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
      issue === undefined ? prompt : `issue ${issue}`,
    );
    const file = join(dir, `${chosen}.md`);
    const source = `---\n${stringify({ status, source: fromIssue?.source, split: split || undefined, after: after.length > 0 ? after : undefined, host, engine: given.engine, ...rights })}---\n${prompt}\n`;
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

export async function markAsked(croft: Croft, key: string, name: string, { text }: TaskFile): Promise<void> {
  anchorFolder(croft.tree.require(key));
  await askedFile(croft, key, name).write({ text: fingerprint(text) });
}
