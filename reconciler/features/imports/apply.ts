/** Applies an import's plan. It only reads its sources, and a run that was cut short is finished by the next. */
import { constants, existsSync, mkdirSync, renameSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../../schema/project.ts';
import { copyCompanions } from '../../adapters/claude/index.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import { chatsDir } from '../../adapters/tree/layout.ts';
import type { Croft } from '../../croft.ts';
import { catchUp, chatFile, updateChatIndex } from '../chats/index.ts';
import { setAsideChats } from '../notes/index.ts';
import { createProject } from '../projects/index.ts';
import type { Import, SourceChat } from './plan.ts';

function makeProject(croft: Croft, slug: string, create: NonNullable<Import['create']>): Promise<Project> {
  const { name, path, ...keys } = create;
  return createProject(croft, { name, slug, path }, keys);
}

async function copyChat(croft: Croft, project: Project, chat: SourceChat): Promise<void> {
  const copy = chatFile(project, chat.id);
  await copyCompanions(chat, chatsDir(project));
  if (existsSync(copy)) return catchUp(croft.chats, copy, chat.file);
  await withScratch(croft.stateDir, async (scratch) => {
    const staged = join(scratch, chat.id);
    await cp(chat.file, staged, { preserveTimestamps: true, mode: constants.COPYFILE_FICLONE });
    renameSync(staged, copy);
  });
}

/** An agent with no chat yet goes on with the newest that was its own. */
async function indexChats(project: Project, chats: SourceChat[]): Promise<void> {
  await updateChatIndex(project.dir, (index) => {
    for (const { id, agent } of chats) {
      index.chats[id] = { agent, origin: 'import', ...index.chats[id] };
      if (agent !== undefined && Object.hasOwn(project.agents, agent)) index.current[agent] ??= id;
    }
  });
}

export async function applyImport(croft: Croft, { key, create, chats }: Import): Promise<void> {
  const project = create ? await makeProject(croft, key, create) : croft.tree.require(key);
  if (chats.length === 0) return;
  mkdirSync(chatsDir(project), { recursive: true });
  // The index comes first, so that a running Croft never takes an old chat for news to sweep.
  await indexChats(project, chats);
  await setAsideChats(project.dir, chats);
  for (const chat of chats) await copyChat(croft, project, chat);
  croft.nudge(key);
}
