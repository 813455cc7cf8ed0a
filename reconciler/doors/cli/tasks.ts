import type { Command } from 'commander';
import { addCommand, addReport, DEFAULT_TIMEOUT_SECONDS, parseSeconds } from './command.ts';

export function addTaskCommands(program: Command): void {
  const [write, review] = [() => import('./tasks/write.ts'), () => import('./tasks/review.ts')];
  addReport(program, 'task <slug> [text...]', 'write a task, and queue it; "-" reads its text from stdin', [
    'task api "Fix the login loop, and add a test"',
    'task api - --name sessions --after fix-login < sessions.md',
  ])
    .usage('[options] [slug] <text...>')
    .option('--name <name>', 'its file name; made from its first line by default')
    .option('--after <task>', 'start it only when that has landed; may be repeated', (names, all?: string[]) => [
      ...(all ?? []),
      ...names.split(','),
    ])
    .option('--host <machine>', 'run it only on that machine')
    .option('--todo', 'only list it')
    .action(async (slug, words, options) => (await write()).taskCommand(slug, words, options));

  addReport(program, 'tasks [slug]', 'list tasks, with what each is waiting for', ['tasks', 'tasks api']).action(
    async (slug, options) => (await write()).tasksCommand(slug, options),
  );

  addCommand(program, 'diff <agent>', "show a task's or an isolated agent's work against the base", [
    'diff api/fix-login',
    'diff api/alloy --stat',
  ])
    .option('--stat', 'only the files, and how much each has changed')
    .action(async (agent, options) => (await review()).diffCommand(agent, options));

  addReport(program, 'land <agent>', "approve a task, or an isolated agent's work, and wait until it has landed", [
    'land api/fix-login',
    'land api/fix-login --head 3f2a1c9 -m "Fix the login loop"',
  ])
    .option('--head <commit>', "land only if that is still the task's work")
    .option('-m, --message <text>', 'the commit message, in place of the proposed one')
    .option('--timeout <seconds>', 'how long to wait for a task; 0 is for ever', parseSeconds, DEFAULT_TIMEOUT_SECONDS)
    .action(async (agent, options) => (await review()).landCommand(agent, options));

  addReport(
    program,
    'drop <agent>',
    'stop a task or an isolated agent, and remove its worktree; its work stays on its branch',
    ['drop api/fix-login'],
  ).action(async (agent, options) => (await review()).dropCommand(agent, options));
}
