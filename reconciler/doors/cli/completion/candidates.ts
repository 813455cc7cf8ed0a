import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { isSlug, keyOf, ROOT_SLUG } from '../../../../schema/names.ts';
import type { Project } from '../../../../schema/project.ts';
import { taskNameOf } from '../../../../schema/task.ts';
import { listTranscripts } from '../../../adapters/claude/index.ts';
import { listNames } from '../../../adapters/state/disk.ts';
import { chatsDir, projectFile, tasksDir } from '../../../adapters/tree/layout.ts';
import type { Trashed } from '../../../features/trash/index.ts';
import { openToRead, rootOf } from '../command.ts';
import { argumentAt, findPosition, type Position } from './position.ts';
import { FILES } from './scripts.ts';

const PATH_NAMES = ['dir', 'dirs', 'path', 'file', 'url'];

/** No project.yaml is parsed, so that Tab stays quick among thousands. */
function slugs(position: Position): string[] {
  const root = rootOf(position);
  const names = listNames(root).filter((name) => name.startsWith(position.word) && isSlug(name));
  return [...names.filter((name) => existsSync(projectFile({ dir: join(root, name) }))), ROOT_SLUG];
}

/** The project in a slug or an agent's address. */
async function projectOf(position: Position, address = ''): Promise<Project | undefined> {
  if (address === '' || !existsSync(rootOf(position))) return undefined;
  return (await openToRead(position)).tree.get(keyOf(address.split('/')[0] ?? ''));
}

/** Projects until only one is left, and then its agents too. */
async function agents(position: Position): Promise<string[]> {
  const { word } = position;
  const found = word.includes('/') ? word.split('/', 1) : slugs(position).filter((slug) => slug.startsWith(word));
  const project = found.length === 1 ? await projectOf(position, found[0]) : undefined;
  const files = listNames((project && tasksDir(project)) ?? '').filter((name) => /\.md$/i.test(name));
  return [
    ...found,
    ...[...Object.keys(project?.agents ?? {}), ...files.map(taskNameOf)].map((name) => `${found[0]}/${name}`),
  ];
}

async function inTrash(position: Position): Promise<Trashed[]> {
  const { listTrash } = await import('../../../features/trash/index.ts');
  return existsSync(rootOf(position)) ? listTrash(await openToRead(position)) : [];
}

/** By the name that the argument has in the command's usage. */
async function valuesNamed(name: string, position: Position): Promise<string[]> {
  if (name === 'slug') return position.option?.long === '--slug' ? [] : slugs(position);
  if (name === 'agent' || name === 'task') return agents(position);
  if (name === 'deleted') return [...new Set((await inTrash(position)).map(({ slug }) => slug))];
  if (name === 'deletion') return (await inTrash(position)).map(({ id }) => id);
  if (name !== 'trigger' && name !== 'id') return [];
  const project = await projectOf(position, position.args[0]);
  if (!project) return [];
  return name === 'trigger' ? Object.keys(project.triggers) : listTranscripts(chatsDir(project)).map(({ id }) => id);
}

async function candidatesAt(position: Position): Promise<string[] | typeof FILES> {
  const { command, option, word } = position;
  const help = command.createHelp();
  if (!option && word.startsWith('-'))
    return help.visibleOptions(command).map(({ long, description }) => `${long}\t${description}`);
  if (!option && command.commands.length > 0)
    return help.visibleCommands(command).map((each) => `${each.name()}\t${each.description()}`);
  const argument = argumentAt(position);
  const name = (option ? /<(\w+)/.exec(option.flags)?.[1] : argument?.name()) ?? '';
  if (PATH_NAMES.includes(name)) return FILES;
  return (option ?? argument)?.argChoices ?? valuesNamed(name, position);
}

/** The lines that a completion script expects. */
export async function complete(program: Command, words: string[]): Promise<string[]> {
  const position = findPosition(program, words);
  const candidates = await candidatesAt(position);
  return candidates === FILES ? [FILES] : candidates.filter((line) => line.startsWith(position.word));
}
