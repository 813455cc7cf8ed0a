import { clearPluginMessage, clearPrompt, hasPrompt, readLastTurn } from '../../../adapters/claude/index.ts';
import type { Croft } from '../../../croft.ts';
import { sizeOf } from '../../chats/index.ts';
import type { ObservedAgent } from '../fleet.ts';
import { transcriptFor } from '../messages/arrival.ts';
import { closeMessage, MAX_ATTEMPTS, type Message, saveMessage, wordsOf } from '../messages/inbox.ts';
import { runDir } from '../records.ts';

async function leftNoTrace(croft: Croft, agent: ObservedAgent, message: Message): Promise<boolean> {
  const { chat, offset = 0 } = message;
  if (message.isCommand || agent.signals.end || chat === undefined || !(agent.project ?? agent.movedTo)) return false;
  const transcript = transcriptFor(croft, agent, message);
  // A transcript that has been removed or cut short proves nothing, and the turn may have done its work.
  if (transcript === undefined) return offset === 0;
  if (sizeOf(transcript) < offset) return false;
  return !(await hasPrompt(transcript, wordsOf(message), offset)) && !(await readLastTurn(transcript, offset));
}

/**
 * Claude Code accepts a prompt before it writes it down, so a process that has ended may have taken a message with it.
 * Puts such a message back at the head of the inbox, and says whether it did.
 */
export async function requeueIfLost(croft: Croft, agent: ObservedAgent): Promise<boolean> {
  const { id, message } = agent;
  if (message?.state !== 'delivered' || !(await leftNoTrace(croft, agent, message))) return false;
  // First, or the hook's report would have the message count as delivered again.
  clearPrompt(runDir(croft.stateDir, id));
  clearPluginMessage(runDir(croft.stateDir, id));
  const waiting: Message = { ...message, state: 'pending' };
  if (message.attempts < MAX_ATTEMPTS) await saveMessage(croft.stateDir, waiting);
  else await closeMessage(croft.stateDir, waiting, { error: 'Claude Code ended each time that it took the message' });
  croft.log(`${id} ended before it had written down message ${message.id}`);
  return true;
}
