/** Gives every agent of a project the same notes and skills, wherever it works. */
import { join } from 'node:path';
import { ROOT_KEY } from '../../../schema/names.ts';
import { clip } from '../../../schema/words.ts';
import { type Context, lendSkills, wantsNotifications } from '../../adapters/claude/index.ts';
import { isRepo } from '../../adapters/git/repos.ts';
import { isInside, readText, writeAtomic } from '../../adapters/state/disk.ts';
import { nudgeFile } from '../../adapters/state/nudge.ts';
import { CLAUDE_FILE, OVERVIEW_FILE } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import type { Assignment } from '../worktrees/index.ts';

/** It is sent with every request to the model. */
const MAX_FILE_LENGTH = 18_000;

function quote(file: string): string {
  const text = readText(file)?.replaceAll('\0', '').trim();
  return text
    ? `\n\n# The instructions in ${file}\n(Read any file that they name as @path, from their own folder.)\n${clip(text, MAX_FILE_LENGTH)}`
    : '';
}

export async function prepareContext(
  croft: Croft,
  { project, dir, worktree }: Assignment,
  brief: string,
  scratch: string,
): Promise<Context> {
  // Claude Code reads each CLAUDE.md above its directory, and the skills up to the top of its repository.
  const unseen = [...new Set([croft.root, project.dir])].filter((folder) => !isInside(folder, dir));
  const findsSkills = isInside(project.dir, dir) && !worktree && (dir === project.dir || !isRepo(dir));
  const plugin = join(scratch, 'skills');
  const briefFile = join(scratch, 'brief.md');
  await writeAtomic(briefFile, brief + unseen.map((folder) => quote(join(folder, CLAUDE_FILE))).join(''));
  return {
    briefFile,
    overviewFile: join(project.contentDir, OVERVIEW_FILE),
    nudgeFile: nudgeFile(croft.stateDir, ROOT_KEY),
    ringsBell: wantsNotifications(croft.claude(project)),
    plugins: !findsSkills && lendSkills(project.dir, plugin) ? [plugin] : [],
  };
}
