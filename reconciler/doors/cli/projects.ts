import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { dayOf } from '../../../schema/dates.ts';
import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { fileIn } from '../../adapters/tree/layout.ts';
import { expandHome, withHome } from '../../adapters/tree/root.ts';
import type { Croft } from '../../croft.ts';
import { addReport, impliedKey, keyOfCwd, openToRead, openToWrite, type ReportOptions, splitSlug } from './command.ts';
import { plainLine, print, printJson, printProblems, withProgress } from './output.ts';

const feature = () => import('../../features/projects/index.ts');

interface NewOptions extends ReportOptions {
  slug?: string;
  summary?: string;
  repo?: string;
  path?: string;
}

/** A local repository may be given as a relative path. */
function absoluteRepo(repo: string): string {
  return repo !== '' && existsSync(repo) ? resolve(repo) : repo;
}

/** What a task in the project's repository will run. */
function describeCommands({ key, workingDir, dir, worktree, tasks }: Project): string {
  const commands = Object.entries({ 'worktree.setup': worktree.setup, 'tasks.check': tasks.check });
  const set = commands.flatMap(([name, command]) => (command === undefined ? [] : `${name} is "${command}"`));
  return workingDir === dir || set.length === 0 ? '' : ` In ${fileIn(key)}, ${set.join(' and ')}.`;
}

function portablePath(path: string, home: string): string {
  return withHome(resolve(expandHome(path, home)), home);
}

function showingClone<Result>(croft: Croft, work: () => Promise<Result>): Promise<Result> {
  return withProgress((show) => {
    croft.events.on('cloneProgress', (_key, text) => show(text));
    return work();
  });
}

/** A change is never applied to the active project by default: it must be named, or be the one around here. */
async function openProject(command: Command, slug: string | undefined): Promise<[Croft, string]> {
  const croft = await openToWrite(command.opts());
  if (slug === undefined && keyOfCwd(croft) === undefined)
    command.error("error: name a project, or run this in a project's directory");
  return [croft, await impliedKey(croft, slug)];
}

function report(options: ReportOptions, project: Project, sentence: string): void {
  if (options.json) return printJson({ project });
  print(plainLine(sentence));
  printProblems(project.problems.filter(({ code }) => code === 'credentials_not_saved'));
}

async function showTrash(options: ReportOptions): Promise<void> {
  const { listTrash } = await import('../../features/trash/index.ts');
  const trash = listTrash(await openToRead(options));
  if (options.json) return printJson({ trash });
  if (trash.length === 0) print('The trash is empty.');
  for (const { slug, id, deleted, expires } of trash)
    print(`${slug}: deleted ${dayOf(Date.parse(deleted))}, kept until ${dayOf(Date.parse(expires))} (--id ${id})`);
}

export function addProjectCommands(program: Command): void {
  addReport(program, 'new <name>', 'make a project', [
    'new "Bee Keeping"',
    'new api --repo git@github.com:me/api.git',
    'new blog --path ~/code/blog',
  ])
    .option('--repo <url>', 'clone this repository for its agents to work in')
    .option('--path <dir>', 'have its agents work in this existing directory')
    .option('--slug <slug>', 'the folder name; made from the name by default')
    .option('--summary <text>', 'one line about it')
    .action(async (name: string, options: NewOptions) => {
      const croft = await openToWrite(options);
      const { createProject } = await feature();
      const { slug, summary, repo, path } = options;
      const request = {
        name,
        slug,
        summary,
        repo: repo && absoluteRepo(repo),
        path: path && portablePath(path, croft.home),
      };
      const project = await showingClone(croft, () => createProject(croft, request));
      report(options, project, `Made ${project.key} in ${project.dir}.${describeCommands(project)}`);
      if (!options.json)
        print(
          `Next: "croft trust ${project.key}" lets agents work there, and "croft attach ${project.key}" opens one.`,
        );
    });

  addReport(program, 'switch [slug]', 'make a project the default; it starts and stops nothing', [
    'switch bees',
    'switch default',
  ]).action(async (slug: string | undefined, options: ReportOptions, command: Command) => {
    const { switchProject } = await feature();
    const project = await switchProject(...(await openProject(command, slug)));
    report(options, project, `The active project is ${slugOf(project.key)}.`);
  });

  addReport(program, 'rename <slug> [name]', "change a project's name; its folder stays", ['rename bees "The Apiary"'])
    .usage('[options] [slug] <name>')
    .action(async (first: string, second: string | undefined, options: ReportOptions, command: Command) => {
      const { updateProject } = await feature();
      const [slug, name] = splitSlug(first, second);
      const project = await updateProject(...(await openProject(command, slug)), { name });
      report(options, project, `${slugOf(project.key)} is now called "${project.name}".`);
    });

  addReport(program, 'archive [slug]', "end a project's agents and keep its files and chats", ['archive bees']).action(
    async (slug: string | undefined, options: ReportOptions, command: Command) => {
      const { archiveProject } = await feature();
      const project = await archiveProject(...(await openProject(command, slug)));
      report(options, project, `Archived ${slugOf(project.key)}.`);
    },
  );

  addReport(program, 'unarchive [slug]', 'give an archived project the status that it had', ['unarchive bees']).action(
    async (slug: string | undefined, options: ReportOptions, command: Command) => {
      const { unarchiveProject } = await feature();
      const project = await unarchiveProject(...(await openProject(command, slug)));
      report(options, project, `${slugOf(project.key)} is ${project.status}.`);
    },
  );

  addReport(program, 'promote <slug> [url]', 'give a notebook a repository; its notes and chats stay', [
    'promote bees git@github.com:me/hive.git',
  ])
    .usage('[options] [slug] <url>')
    .action(async (first: string, second: string | undefined, options: ReportOptions, command: Command) => {
      const { promoteProject } = await feature();
      const [slug, url] = splitSlug(first, second);
      const [croft, key] = await openProject(command, slug);
      const project = await showingClone(croft, () => promoteProject(croft, key, { repo: absoluteRepo(url) }));
      report(
        options,
        project,
        `Promoted ${key}. Its agents now work in ${project.workingDir}.${describeCommands(project)}`,
      );
    });

  addReport(program, 'delete <slug>', "move a project's folder, chats and checkout to the trash, but never its path", [
    'delete bees --yes',
  ])
    .option('--yes', 'confirm')
    .option('--force', 'even where a repository in it holds uncommitted, unpushed or stashed work')
    .action(async (slug: string, options: ReportOptions & { yes?: boolean; force?: boolean }, command: Command) => {
      const { KEPT_DAYS } = await import('../../features/trash/index.ts');
      if (!options.yes) {
        const effect = `moves its folder, chats and checkout to the trash, which erases them after ${KEPT_DAYS} days`;
        command.error(`error: this ends the project's agents and ${effect}. Add --yes to go on.`);
      }
      const { deleteProject } = await feature();
      const [croft, key] = await openProject(command, slug);
      const trashed = await deleteProject(croft, (await import('../keepers.ts')).KEEPERS, key, options);
      if (options.json) printJson({ deleted: true, trashed });
      else print(`Deleted ${key}. For ${KEPT_DAYS} days, "croft undelete ${key}" on this machine brings it back.`);
    });

  addReport(program, 'undelete [deleted]', 'bring a deleted project back by its slug, or list the trash', [
    'undelete bees',
    'undelete',
  ])
    .usage('[options] [slug]')
    .option('--id <deletion>', 'which one, if the name was deleted more than once; the latest by default')
    .action(async (slug: string | undefined, options: ReportOptions & { id?: string }, command: Command) => {
      if (slug === undefined && options.id !== undefined) command.error('error: name the project too');
      if (slug === undefined) return showTrash(options);
      const { undeleteProject } = await feature();
      const key = slug.replace(/\/$/, '').toLowerCase();
      const project = await undeleteProject(await openToWrite(options), key, options.id);
      report(options, project, `Brought ${key} back to ${project.dir}.`);
    });
}
