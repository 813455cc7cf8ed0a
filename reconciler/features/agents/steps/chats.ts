import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import type { Project } from '../../../../schema/project.ts';
import { repoint, transcriptFolder } from '../../../adapters/claude/index.ts';
import { chatsDir } from '../../../adapters/tree/layout.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { chatFile, updateChatIndex } from '../../chats/index.ts';
import { collectChat, copyOut } from '../../runs/index.ts';
import type { ObservedAgent, RunningAgent } from '../fleet.ts';
import { homeOf, transcriptOf } from '../process.ts';
import { updateRecord } from '../records.ts';
import { stepOf } from './step.ts';

/** Makes `chat` the agent's current one. It gets an entry only with a transcript, so an entry without one is a loss. */
export async function recordChat(croft: Croft, agent: ObservedAgent, chat: string | undefined): Promise<void> {
  const { pane, name } = agent;
  // Read again, because writing the index would bring back a folder that has just been moved.
  const project = agent.project && croft.tree.read(agent.key);
  if (!project || chat === undefined) return;
  const copy = chatFile(project, chat);
  const transcript = pane && transcriptOf(croft, project, pane.label, chat);
  await (transcript ? copyOut(croft, project, chat, transcript) : collectChat(croft, project, chat));
  const exists = existsSync(copy);
  await updateChatIndex(project.dir, (index) => {
    index.current[name] = chat;
    if (exists)
      index.chats[chat] = { agent: name, origin: agent.record.depth ? 'agent' : 'human', ...index.chats[chat] };
  });
  if (exists || agent.record.startedIn !== undefined)
    await updateRecord(croft.stateDir, agent.id, { startedIn: undefined, ...(exists ? { chat } : {}) });
}

export function fileChat(agent: RunningAgent): Step {
  return stepOf(agent, 'file-chat', `File ${agent.id}'s chat in .chats/`, (croft) =>
    recordChat(croft, agent, agent.chat),
  );
}

/** Behind a link that leads nowhere, Claude Code loses the rest of the chat. */
export function relink(agent: RunningAgent, project: Project): Step {
  const { label } = agent.pane;
  return stepOf(agent, 'relink', `Link ${agent.id}'s chat to ${chatsDir(project)} again`, async (croft) => {
    // The project may just have been moved, and must not be made anew under its old name.
    if (!croft.tree.read(project.key)) return;
    await mkdir(chatsDir(project), { recursive: true });
    await repoint(transcriptFolder(homeOf(croft, label), label.cwd), chatsDir(project));
  });
}
