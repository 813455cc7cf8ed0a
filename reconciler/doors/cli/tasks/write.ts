import { text as readAll } from 'node:stream/consumers';
import { CroftError } from '../../../../schema/error.ts';
import { isSlug, keyOf } from '../../../../schema/names.ts';
import { isReady, isRecent } from '../../../../schema/task-status.ts';
import { plural } from '../../../../schema/words.ts';
import { findOwner } from '../../../adapters/state/owner.ts';
import { fileIn } from '../../../adapters/tree/layout.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { listAllTasks, refreshLooks } from '../../../features/peers/index.ts';
import { addTask } from '../../../features/tasks/index.ts';
import { ensureUp } from '../background.ts';
import { impliedKey, openToWrite, openWithState, type ReportOptions, requirePerson, splitSlug } from '../command.ts';
import { plainLine, print, printJson, remark } from '../output.ts';
import { printTasks } from './table.ts';

interface TaskOptions extends ReportOptions {
  name?: string;
  after?: string[];
  host?: string;
  engine?: string;
  issue?: string;
  split?: boolean;
  todo?: boolean;
}

export async function taskCommand(
  first: string,
  rest: string[],
  { name, after, host, engine, issue, split, todo, ...options }: TaskOptions,
): Promise<void> {
  const croft = await openToWrite(options);
  requirePerson(croft, 'queue a task');
  const words = rest.length === 0 ? undefined : rest.join(' ');
  const [slug, given] = issue === undefined ? splitSlug(first, words) : [first, words];
  if (slug === undefined && given !== undefined && isSlug(given) && croft.tree.read(keyOf(given)))
    throw new CroftError('invalid', 'The task has no text', `Use: croft task ${given} "<text>"`);
  const key = await impliedKey(croft, slug);
  const text = given === '-' ? await readAll(process.stdin) : given;
  const task = await addTask(croft, tmuxEngine(croft), key, {
    text,
    name,
    after,
    host,
    engine,
    issue,
    split,
    status: todo ? 'todo' : 'queued',
  });
  if (!todo) await ensureUp(croft);
  if (options.json) return printJson({ task });
  print(`Wrote ${fileIn(key, task.file ?? '')}, as ${todo ? 'todo' : 'queued'}.`);
  if (task.status === 'queued' && task.reason !== null) remark(plainLine(`It waits: ${task.reason}`));
}

export async function tasksCommand(
  slug: string | undefined,
  options: ReportOptions & { all?: boolean },
): Promise<void> {
  const croft = await openWithState(options);
  await refreshLooks(croft);
  const tasks = await listAllTasks(
    croft,
    tmuxEngine(croft),
    slug === undefined ? undefined : await impliedKey(croft, slug),
  );
  if (options.json) return printJson({ tasks });
  if (tasks.length === 0) return print('There are no tasks. "croft task <slug> <text>" writes one.');
  const shown = options.all ? tasks : tasks.filter((task) => isRecent(task, croft.now()));
  if (shown.length > 0) printTasks(shown, croft.machine);
  if (shown.length < tasks.length)
    remark(`${plural(tasks.length - shown.length, 'task')} ended earlier: --all lists them too.`);
  const ready = tasks.filter(isReady).length;
  if (ready > 0) remark(`"croft land --ready${slug === undefined ? '' : ` ${slug}`}" lands ${plural(ready, 'task')}.`);
  if (
    tasks.some(({ status }) => ['queued', 'running', 'approved'].includes(status)) &&
    !findOwner(croft.stateDir, croft.root)
  )
    remark('Croft is down, so no task moves on. "croft up" starts it.');
}
