/** Gives every agent of a project the same notes and skills, wherever it works. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import { clip } from '../../../schema/words.ts';
import { type Context, lendSkills, wantsNotifications } from '../../adapters/claude/index.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { isInside, readText, writeAtomic } from '../../adapters/state/disk.ts';
import { nudgeFile } from '../../adapters/state/nudge.ts';
import { CLAUDE_FILE, OVERVIEW_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { type Assignment, repoDirOf } from '../worktrees/index.ts';

/** It is sent with every request to the model. */
const MAX_FILE_LENGTH = 18_000;
const REPOSITORY_FILES = [CLAUDE_FILE, `.claude/${CLAUDE_FILE}`, 'CLAUDE.local.md'];

function quote(file: string): string {
  const text = readText(file)?.replaceAll('\0', '').trim();
  return text
    ? `\n\n# The instructions in ${file}\n(Read any file that they name as @path, from their own folder.)\n${clip(text, MAX_FILE_LENGTH)}`
    : '';
}

/** Behind a gate Claude Code loads nothing from where it works, so it is given what the person's own checkout has. */
export function quoteInstructions(croft: Croft, { project, dir }: Assignment, isGated: boolean): string {
  // Otherwise it reads each CLAUDE.md above its directory.
  const folders = [croft.root, project.dir].filter((folder) => isGated || !isInside(folder, dir));
  const checkouts = isGated ? [repoDirOf(project) ?? project.workingDir, project.workingDir] : [];
  const files = [
    ...folders.map((folder) => join(folder, CLAUDE_FILE)),
    ...checkouts.flatMap((folder) => REPOSITORY_FILES.map((name) => join(folder, name))),
  ];
  return [...new Set(files)].map(quote).join('');
}

/** Makes plugins in `scratch` of the skills that Claude Code would not find, which it does up to the top of its repository. */
export function lendAllSkills({ project, dir, worktree }: Assignment, scratch: string, isGated: boolean): string[] {
  const findsOwn = !isGated && isInside(project.dir, dir) && !worktree && (dir === project.dir || !isRepo(dir));
  const sources = {
    project: findsOwn ? undefined : project.dir,
    repository: isGated && project.workingDir !== project.dir ? project.workingDir : undefined,
  };
  return Object.entries(sources).flatMap(([name, folder]) => {
    const plugin = join(scratch, `${name}-skills`);
    return folder !== undefined && lendSkills(folder, plugin, name) ? plugin : [];
  });
}

/** Gives the file. */
export async function saveBrief(dir: string, brief: string): Promise<string> {
  const file = join(dir, 'brief.md');
  // A container can leave a link there, which the write would follow.
  await rm(file, { force: true });
  await writeAtomic(file, brief);
  return file;
}

export function contextOf(croft: Croft, { project }: Assignment): Context {
  return {
    overviewFile: join(project.contentDir, OVERVIEW_FILE),
    nudgeFile: nudgeFile(croft.stateDir, ROOT_KEY),
    ringsBell: wantsNotifications(croft.claude(project)),
  };
}
