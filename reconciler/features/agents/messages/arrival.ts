/** Finds out what became of a message after its keys were sent. */
import { existsSync } from 'node:fs';
import { asPlainText, carries, hasPrompt, readLastTurn } from '../../../adapters/claude/index.ts';
import type { Croft } from '../../../croft.ts';
import { chatFile, sizeOf } from '../../chats/index.ts';
import type { ObservedAgent } from '../fleet.ts';
import { transcriptOf } from '../process.ts';
import { type Message, wordsOf } from './inbox.ts';

/** The transcript of the chat that the message was typed into, if that has begun. */
export function transcriptFor(croft: Croft, agent: ObservedAgent, { chat }: Message): string | undefined {
  const { project = agent.movedTo, pane } = agent;
  if (!project || chat === undefined) return undefined;
  if (pane) return transcriptOf(croft, project, pane.label, chat);
  return existsSync(chatFile(project, chat)) ? chatFile(project, chat) : undefined;
}

/** Whether a message went in although its delivery was cut short, or its turn was taken up again by somebody else. */
export async function hasArrived(croft: Croft, agent: ObservedAgent, message: Message): Promise<boolean> {
  if (message.state !== 'pending') return false;
  const { prompt } = agent.signals;
  // After a usage limit Claude Code may go on by itself, and so may a person.
  if (message.attempts === 0) return prompt !== undefined && prompt.at > (message.cutAt ?? Infinity);
  if (agent.pluginMessage?.state === 'done' || (prompt && carries(prompt.text, wordsOf(message)))) return true;
  // The hook keeps only the latest prompt, and a person's settings can switch it off.
  const transcript = transcriptFor(croft, agent, message);
  return transcript !== undefined && hasPrompt(transcript, wordsOf(message), message.offset);
}

const GO_ON =
  'Your last turn was cut short because the API refused requests. It takes them again: go on from where you were.';

export const goOnText = (): string => asPlainText(GO_ON, 'Croft');

/** The message as it is about to go into a chat. A turn that was cut short halfway is not begun again. */
export async function aimAt(
  message: Message,
  chat: string | undefined,
  transcript: string | undefined,
): Promise<Message> {
  const isSameTurn = message.cutAt !== undefined && message.chat === chat && transcript !== undefined;
  const hasBegun = isSameTurn && (message.nudge !== undefined || (await readLastTurn(transcript, message.offset)));
  return { ...message, chat, offset: transcript ? sizeOf(transcript) : 0, nudge: hasBegun ? goOnText() : undefined };
}
