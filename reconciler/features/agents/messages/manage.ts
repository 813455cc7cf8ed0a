/** What a person does about messages that are waiting or have failed. */

import { CroftError } from '../../../../schema/error.ts';
import { parseAgentId, ROOT_KEY } from '../../../../schema/names.ts';
import { carries, readPlainText, readSignals } from '../../../adapters/claude/index.ts';
import type { Croft } from '../../../croft.ts';
import { wake, type WakeOptions } from '../actions.ts';
import { findAgent, type NamedAgent } from '../address.ts';
import { readRecord, runDir, salvageRecord } from '../records.ts';
import { Sessions } from '../sessions.ts';
import { cancelOpen, dismiss, listFailed, listOpen, type Message, readOpen, readReceipt, wordsOf } from './inbox.ts';
import { type MessageReport, readMessage } from './report.ts';
import { putInInbox, requireRoom, sendMessage, type Sent } from './send.ts';

export interface ListedMessage extends Pick<Message, 'id' | 'to' | 'sender' | 'text'> {
  /** `text` without what Croft puts before it. */
  words: string;
  state: 'waiting' | 'failed';
  /** What holds it up, or what went wrong. */
  reason: string | null;
}

/** Those that wait, then those that have failed, each oldest first. */
export async function listMessages(croft: Croft, sessions = new Sessions(croft)): Promise<ListedMessage[]> {
  const reasons = new Map(
    (await sessions.started()).map(({ session_id, status, reason }) => [
      session_id,
      reason ?? (status === 'ready' || status === 'idle' ? 'it is about to go in' : `its agent is ${status}`),
    ]),
  );
  const open = listOpen(croft.stateDir).flatMap((address) => readOpen(croft.stateDir, address) ?? []);
  const list = (
    { id, to, sender, text }: Message,
    state: ListedMessage['state'],
    reason: string | null = null,
  ): ListedMessage => ({
    id,
    to,
    sender,
    text: text.trimEnd(),
    words: (readPlainText(text).words ?? text).trimEnd(),
    state,
    reason,
  });
  const whyWaiting = ({ id, to }: Message): string | undefined => {
    const chat = salvageRecord(croft.stateDir, to)?.sentTo?.[id];
    const where = chat && `it goes into the chat ${chat.slice(0, 8)}, to which it was sent`;
    return [reasons.get(to), where].filter(Boolean).join('; ') || undefined;
  };
  return [
    ...open.filter(({ state }) => state === 'pending').map((each) => list(each, 'waiting', whyWaiting(each))),
    ...listFailed(croft.stateDir).map((each) => list(each, 'failed', each.error)),
  ];
}

/** By agent id. */
export function countFailed({ stateDir }: Croft): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { to } of listFailed(stateDir)) counts[to] = (counts[to] ?? 0) + 1;
  return counts;
}

/** One that waits never goes in, and one that has failed leaves the list. */
export async function cancelMessage(croft: Croft, id: string): Promise<MessageReport> {
  const { to, done, error } = readMessage(croft, id);
  const isCancelled = done
    ? error !== undefined && (await dismiss(croft.stateDir, id))
    : await cancelOpen(croft.stateDir, { id, to });
  if (!isCancelled && error === undefined)
    throw new CroftError('conflict', `Message ${id} has gone in already`, `"croft suspend ${to}" stops its turn.`);
  croft.nudge(parseAgentId(to)?.key ?? ROOT_KEY);
  croft.events.emit('sessions');
  return readMessage(croft, id);
}

/** Sends a failed message again, as a new one that a person has asked for. */
export async function resendMessage(croft: Croft, id: string): Promise<Sent> {
  const { to } = readMessage(croft, id);
  const { text, sender, isCommand, error } = readReceipt(croft.stateDir, id) ?? {};
  if (text === undefined || error === undefined) throw new CroftError('conflict', `Message ${id} has not failed`);
  const agent = findAgent(croft, to);
  requireRoom(croft, agent);
  if (!(await dismiss(croft.stateDir, id)))
    throw new CroftError('conflict', `Message ${id} has been resent or cancelled already`);
  return putInInbox(croft, agent, { text, sender, isCommand, origin: 'person', hops: 0, depth: 0 });
}

/** Wakes an agent. If its last turn ended in an error of its own, that turn is tried again. */
export async function wakeOrRetry(croft: Croft, agent: NamedAgent, options: WakeOptions): Promise<void> {
  const { stateDir } = croft;
  const { failedMessage, failure, running } = readRecord(stateDir, agent.id);
  const { prompt, end } = readSignals(runDir(stateDir, agent.id));
  const hasFailed = agent.project.driveMode === 'batch' ? failure !== undefined : running && end?.failed;
  const isWaiting = listOpen(stateDir).some(({ to }) => to === agent.id);
  await wake(croft, agent, options);
  if (!hasFailed || isWaiting || options.fresh || options.chat !== undefined) return;
  const sent = failedMessage === undefined ? undefined : readReceipt(stateDir, failedMessage);
  const wasTyped = prompt !== undefined && !(sent && carries(prompt.text, wordsOf(sent)));
  if (sent && !sent.isDismissed && !wasTyped) await resendMessage(croft, sent.id);
  else if (wasTyped && end?.failed && !prompt.isOwn) await sendMessage(croft, { to: agent.id, message: prompt.text });
}
