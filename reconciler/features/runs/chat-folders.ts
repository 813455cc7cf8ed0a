/** Which folder of Claude Code holds the chats of a run, and whether two projects would share one. */

import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { encodeCwd, moveLinks, ownTranscript, subagentsDir, unlinkChats } from '../../adapters/claude/index.ts';
import { listNames } from '../../adapters/state/disk.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { catchUp, chatFile } from '../chats/index.ts';
import type { Keeper } from '../moves/index.ts';
import { rosterDir } from '../worktrees/index.ts';

/** In a person's own directory Claude's folder is left alone, and transcripts are copied out of it. */
export function isLinked(project: Project, cwd: string): boolean {
  return project.docker || project.path === undefined || cwd !== project.workingDir;
}

function folderNames(root: string, project: Project): string[] {
  const cwds = new Set([project.workingDir, ...Object.keys(project.agents).map((name) => rosterDir(project, name))]);
  return [...cwds].filter((cwd) => isLinked(project, cwd)).map((cwd) => encodeCwd(relative(root, cwd)));
}

/** Claude Code gives `a/b` and `a-b` one transcript folder. The other project's key can only be a prefix of its name. */
export function findClash(croft: Croft, project: Project): Project | undefined {
  for (const name of folderNames(croft.root, project)) {
    const words = name.split('-');
    const keys = words.map((_, index) => words.slice(0, index + 1).join('-'));
    const others = keys.filter((key) => key !== project.key && existsSync(join(croft.root, key)));
    const clash = others
      .map((key) => croft.tree.get(key))
      .find((other) => other && folderNames(croft.root, other).includes(name));
    if (clash) return clash;
  }
  return undefined;
}

export function describeClash(other: Project): string {
  return `Claude Code would keep this project's chats in the same folder as those of "${other.key}"`;
}

/** Brings the transcript of a run in an outside `path` into `.chats/`. Anywhere else it is there already. */
export async function collectChat(croft: Croft, project: Project, chat: string): Promise<void> {
  if (isLinked(project, project.workingDir)) return;
  await copyOut(croft, project, chat, ownTranscript(croft.claude(project), project.workingDir, chat));
}

/** Brings a transcript that Claude Code keeps in its own folder into `.chats/`, with those of its subagents. */
export async function copyOut(croft: Croft, project: Project, chat: string, transcript: string): Promise<void> {
  const copy = chatFile(project, chat);
  await catchUp(croft.chats, copy, transcript);
  for (const name of transcript === copy ? [] : listNames(subagentsDir(transcript)))
    await catchUp(croft.chats, join(subagentsDir(copy), name), join(subagentsDir(transcript), name));
}

const chatsAt = ({ root }: Croft, key: string): string => chatsDir({ dir: join(root, key) });

/** Claude Code drops what it writes through a link that leads nowhere, so this keeper should come first. */
export const linksKeeper: Keeper = {
  keys: () => [],
  async move(croft, from, to) {
    // After a rename by git, the chats stay where they are until their agents have stopped.
    const isLeftBehind = croft.tree.read(from)?.orphaned === true;
    for (const claude of isLeftBehind ? [] : croft.claudes())
      await moveLinks(claude, chatsAt(croft, from), chatsAt(croft, to));
  },
  async forget(croft, key) {
    for (const claude of croft.claudes()) await unlinkChats(claude, chatsAt(croft, key));
  },
};
