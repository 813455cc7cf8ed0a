import type { Command } from 'commander';
import { addCommand, addReport, DEFAULT_TIMEOUT_SECONDS, parseSeconds } from './command.ts';

export function addTaskCommands(program: Command): void {
  addReport(program, 'task <slug> [text...]', 'write a task, and queue it; "-" reads its text from stdin', [
    'task api "Fix the login loop, and add a test"',
    'task api - --name sessions --after fix-login < sessions.md',
    'task api --split "Move from cookies to tokens"',
  ])
    .usage('[options] [slug] <text...>')
    .option('--name <name>', 'its file name; made from its first line by default')
    .option(
      '--after <task>',
      'build on the work of that task, and land after it; may be repeated',
      (names, all?: string[]) => [...(all ?? []), ...names.split(',')],
    )
    .option('--host <machine>', 'run it only on that machine')
    .option('--engine <name>', 'have that engine do it')
    .option('--issue <number>', 'write it from that issue on GitHub; any text is added below')
    .option('--split', 'ask for a plan of smaller tasks, and no code')
    .option('--todo', 'only list it')
    .action(async (slug, words, options) => (await import('./tasks/write.ts')).taskCommand(slug, words, options));

  addReport(program, 'tasks [slug]', 'list the open tasks, and those that ended in the last day', [
    'tasks',
    'tasks api --all',
  ])
    .option('--all', 'also those that ended earlier')
    .action(async (slug, options) => (await import('./tasks/write.ts')).tasksCommand(slug, options));

  addReport(program, 'show <task>', "show a task's text, verdict, findings, check, commit message and files", [
    'show api/fix-login',
    'show api/fix-login --log',
  ])
    .option('--log', 'only the whole output of its check')
    .action(async (task, options) => (await import('./tasks/show.ts')).showCommand(task, options));

  addCommand(program, 'review [slug]', 'go through the tasks that wait for you, one by one', [
    'review',
    'review api',
  ]).action(async (slug, options) => (await import('./tasks/review.ts')).reviewCommand(slug, options));

  addCommand(program, 'diff <agent>', "show a task's or an isolated agent's work against the base", [
    'diff api/fix-login',
    'diff api/fix-login --since',
    'diff api/alloy --stat',
  ])
    .option('--stat', 'only the files, and how much each has changed')
    .option('--since', 'only what has changed since you last asked for changes or approved')
    .action(async (agent, options) => (await import('./tasks/diff.ts')).diffCommand(agent, options));

  addCommand(
    program,
    'try <task> [command...]',
    "open a shell, or run a command, in a throw-away checkout of a task's work",
    ['try api/fix-login', 'try api/fix-login -- npm start'],
  ).action(async (task, words, options) => (await import('./tasks/try.ts')).tryCommand(task, words, options));

  addReport(program, 'land [agent...]', "approve tasks, or an isolated agent's work, and wait until they have landed", [
    'land api/fix-login api/sessions',
    'land --ready',
    'land api/fix-login --head 3f2a1c9 -m "Fix the login loop"',
  ])
    .option('--ready', 'every task whose verdict is ready, of one project or of all')
    .option('--anyway', 'even a task that is unfinished')
    .option('--head <commit>', "land only if that is still the task's work")
    .option('-m, --message <text>', 'the commit message, in place of the proposed one')
    .option('--timeout <seconds>', 'how long to wait for a task; 0 is for ever', parseSeconds, DEFAULT_TIMEOUT_SECONDS)
    .action(async (agents, options) => (await import('./tasks/land.ts')).landCommand(agents, options));

  addReport(
    program,
    'drop <agent>',
    'stop a task or an isolated agent, and remove its worktree; its work stays on its branch',
    ['drop api/fix-login'],
  ).action(async (agent, options) => (await import('./tasks/land.ts')).dropCommand(agent, options));

  addReport(program, 'revert <task>', 'undo a task that has landed, with a new commit that is checked like any other', [
    'revert api/fix-login',
  ])
    .option('--timeout <seconds>', 'how long to wait; 0 is for ever', parseSeconds, DEFAULT_TIMEOUT_SECONDS)
    .action(async (task, options) => (await import('./tasks/land.ts')).revertCommand(task, options));
}
