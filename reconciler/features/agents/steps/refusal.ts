/** A turn that the API refused for the account's sake has not failed. It waits, and is the first to go on. */

import { oneLine } from '../../../../schema/words.ts';
import { callOffWait, clearPluginMessage, closeLimitMenu } from '../../../adapters/claude/index.ts';
import type { Refusal } from '../../../adapters/engine/accounts.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { noteLimit } from '../../limits/index.ts';
import { MAX_REFUSALS } from '../../runs/index.ts';
import type { ObservedAgent, RunningAgent } from '../fleet.ts';
import { goOnText } from '../messages/arrival.ts';
import { addRecoveryMessage } from '../messages/destination.ts';
import { saveMessage } from '../messages/inbox.ts';
import { runDir, updateRecord } from '../records.ts';
import { backoffAfter } from '../rules.ts';
import { terminalOf } from '../terminal.ts';
import { closeTurn } from './finish.ts';
import { stepOf } from './step.ts';

export async function requeueRefused(
  croft: Croft,
  agent: ObservedAgent,
  refusal: Refusal,
  cutAt: number,
): Promise<void> {
  const { id, message, record, project = agent.movedTo } = agent;
  const isClaude = record.post?.engine === undefined;
  if (project && isClaude) await noteLimit(croft, project, refusal, agent.config?.model);
  clearPluginMessage(runDir(croft.stateDir, id));
  if (message && (message.state === 'delivered' || agent.pane?.label.batch)) {
    const cuts = (message.cuts ?? 0) + 1;
    // No probe asks another engine, so its message is tried again, each time a little later.
    const wait = isClaude
      ? {}
      : { obstacle: refusal.text, notBefore: croft.now() + backoffAfter(cuts, croft.timings.redeliverMs) };
    if (cuts < MAX_REFUSALS || (!isClaude && refusal.kind === 'login'))
      await saveMessage(croft.stateDir, { ...message, state: 'pending', attempts: 0, cutAt, cuts, ...wait });
    else await closeTurn(croft, { ...message, state: 'delivered' }, { error: refusal.text });
  } else if (message?.cutAt === undefined) {
    // The prompt was typed by a person.
    const chain = { hops: record.answering?.hops ?? 0, depth: record.depth ?? 0 };
    await addRecoveryMessage(croft, agent, { text: goOnText(), notBefore: 0, cutAt, ...chain });
  }
  await updateRecord(croft.stateDir, id, { cutAt });
}

export function noteRefusal(agent: ObservedAgent, refusal: Refusal, at: number): Step {
  return stepOf(agent, 'note-refusal', `Have ${agent.id} wait: ${oneLine(refusal.text, 120)}`, (croft) =>
    requeueRefused(croft, agent, refusal, at),
  );
}

export function closeMenu(agent: RunningAgent): Step {
  return stepOf(agent, 'close-menu', `Close the menu that the usage limit has opened in ${agent.id}`, (croft) =>
    closeLimitMenu(terminalOf(croft, agent)),
  );
}

export function callOff(agent: RunningAgent): Step {
  const { id, record } = agent;
  return stepOf(agent, 'call-off', `End the wait that ${id} keeps by itself for the usage limit`, async (croft) => {
    await updateRecord(croft.stateDir, id, { calledOffAt: record.cutAt });
    await callOffWait(terminalOf(croft, agent));
  });
}
