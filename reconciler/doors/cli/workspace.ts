/** The commands about the root as a whole. */

import type { Command } from 'commander';
import { slugOf } from '../../../schema/names.ts';
import { isError } from '../../../schema/problem.ts';
import { startsByItself } from '../../../schema/project.ts';
import { plural } from '../../../schema/words.ts';
import type { Croft } from '../../croft.ts';
import { addCommand, addReport, openToRead, type ReportOptions, rootOf, type RootOptions } from './command.ts';
import { plainLine, print, printJson, printProblems } from './output.ts';

function selfStarters(croft: Croft): string[] {
  const projects = croft.tree.all().filter((project) => startsByItself(project, croft.machine));
  return projects.flatMap(({ key, agents, triggers }) => [
    ...Object.keys(agents)
      .filter((name) => agents[name]?.run === 'always')
      .map((name) => `agent ${slugOf(key)}/${name}`),
    ...Object.keys(triggers)
      .filter((name) => triggers[name]?.enabled)
      .map((name) => `trigger ${slugOf(key)}/${name}`),
  ]);
}

export async function init(root: string): Promise<void> {
  const { initWorkspace } = await import('../../features/projects/index.ts');
  const { croft, isNew, written } = await initWorkspace(root, process.env);
  if (isNew) print(`Made a workspace at ${croft.root}.`);
  else if (written.length > 0) print(`Adopted ${croft.root}, adding ${written.join(', ')}.`);
  else print(`${croft.root} is already a workspace.`);

  if (written.includes('croft.yaml')) {
    print(
      `\nIn croft.yaml:\n  host: ${plainLine(croft.machine)}\n    Agents and triggers start by themselves on this machine only.`,
    );
    print(`  backup.chats: ${isNew}`);
    print(
      `    ${isNew ? '"git push" also backs up your chats.' : 'Chats are not backed up until you set it to true.'}`,
    );
    print('    They go only to a private remote, since they can hold secrets.');
  }
  const starters = selfStarters(croft);
  if (starters.length > 0)
    print(`\nWhile Croft is up, these start by themselves:\n${starters.map((line) => `  ${line}`).join('\n')}`);
}

async function check(options: ReportOptions): Promise<void> {
  const croft = await openToRead(options);
  const { checkFiles } = await import('../../features/projects/index.ts');
  const problems = checkFiles(croft);
  const errors = problems.filter(isError).length;
  if (errors > 0) process.exitCode = 1;
  if (options.json) return printJson({ problems });
  printProblems(problems);
  const found =
    problems.length === 0
      ? 'no problems'
      : `${plural(errors, 'error')}, ${plural(problems.length - errors, 'warning')}`;
  print(`${plural(croft.tree.all().length - 1, 'project')}: ${found}.`);
}

export function addWorkspaceCommands(program: Command): void {
  addCommand(program, 'init [dir]', 'make a workspace, or adopt a folder by adding only what is missing', [
    'init',
    'init ~/notes',
  ]).action(async (dir: string | undefined, options: RootOptions) => {
    await init(rootOf({ root: dir ?? options.root }));
    print('\nNext: "croft up" serves it, and "croft new <name>" makes a project.');
  });
  addReport(program, 'check', 'list the problems in project.yaml, croft.yaml and task files; exit 1 on an error', [
    'check',
    'check --json',
  ]).action(check);
}
