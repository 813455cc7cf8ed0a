import { hasTurnEnded, readReply, readSignals, type Reply } from '../../../adapters/claude/index.ts';
import { isAlive, poll } from '../../../adapters/state/process.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { hasProcess, type ObservedAgent } from '../fleet.ts';
import { transcriptFor } from '../messages/arrival.ts';
import { closeMessage, type Message } from '../messages/inbox.ts';
import { activityOf } from '../process.ts';
import { readRecord, runDir, updateRecord } from '../records.ts';
import { isListening, whyBarred } from '../rules.ts';
import { requeueIfLost } from './requeue.ts';
import { stepOf } from './step.ts';

const TRANSCRIPT_LAG_MS = 2000;

/** For an agent whose hooks do not run. The transcript is written a moment after the status. */
function readReplyOf(croft: Croft, agent: ObservedAgent, message: Message): Promise<Reply | undefined> {
  return poll(async () => {
    const transcript = transcriptFor(croft, agent, message);
    return transcript !== undefined && (await hasTurnEnded(transcript)) && readReply(transcript, message.offset);
  }, TRANSCRIPT_LAG_MS);
}

/** By Stop, by Esc in its terminal, or by suspending, archiving or dropping it. Whoever did that needs no word of it. */
function wasStoppedOnPurpose({ stateDir }: Croft, agent: ObservedAgent, message: Message): boolean {
  const { stoppedMessage, suspended, movedTo } = readRecord(stateDir, agent.id);
  const isBarred = movedTo === undefined && whyBarred(agent) !== undefined;
  return stoppedMessage === message.id || suspended === true || isBarred || (hasProcess(agent) && agent.pane.attached);
}

export function finish(agent: ObservedAgent, message: Message): Step {
  const { id } = agent;
  return stepOf(agent, 'finish', `Note how ${id} answered message ${message.id}`, async (croft) => {
    // Read again: since the plan's look the turn may have ended, or a background task may have begun another.
    const activity = agent.pane && activityOf(croft, agent.pane, agent.chat);
    const signals = readSignals(runDir(croft.stateDir, id));
    if (!signals.end && hasProcess(agent) && !isListening({ ...agent, activity, signals }, croft.now())) return;
    // The next plan has it wait.
    if (signals.end?.refusal && signals.end.at !== agent.record.cutAt) return;
    if (message.isCommand && !signals.end) return closeTurn(croft, message, { reply: message.reply ?? '' });
    const end = signals.prompt ? signals.end : await readReplyOf(croft, agent, message);
    // It has died since the plan was made, and the note of its exit settles the message.
    if (!end && hasProcess(agent) && !isAlive(agent.pane.pid)) return;
    if (!end && !hasProcess(agent) && (await requeueIfLost(croft, agent))) return;
    if (!end) {
      const isDismissed = wasStoppedOnPurpose(croft, agent, message);
      return closeMessage(croft.stateDir, { ...message, isDismissed }, { error: 'The turn was interrupted' });
    }
    await closeTurn(croft, message, end.failed ? { error: end.text } : { reply: end.text });
  });
}

/** For a message whose turn has ended. */
export async function closeTurn(
  { stateDir }: Croft,
  message: Message,
  outcome: Pick<Message, 'reply' | 'error'>,
): Promise<void> {
  const failedMessage = outcome.error === undefined ? undefined : message.id;
  await updateRecord(stateDir, message.to, { redrives: undefined, failedMessage });
  await closeMessage(stateDir, message, outcome);
}
