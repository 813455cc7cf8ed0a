import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  asPlainText,
  type ChatResult,
  explainOldVersion,
  faultFile,
  hasTurnEnded,
  missingClaude,
  parseChatResult,
} from '../../../adapters/claude/index.ts';
import { readText } from '../../../adapters/state/disk.ts';
import { detachClients, lastLines, type Pane } from '../../../adapters/tmux/panes.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { chatFile } from '../../chats/index.ts';
import type { ObservedAgent } from '../fleet.ts';
import { addRecoveryMessage } from '../messages/destination.ts';
import { closeMessage, listOpen, readOpen } from '../messages/inbox.ts';
import { activityOf } from '../process.ts';
import { type AgentRecord, readRecord, runDir, updateRecord } from '../records.ts';
import { INTERRUPTED } from '../status.ts';
import { recordChat } from './chats.ts';
import { closeTurn } from './finish.ts';
import { requeueRefused } from './refusal.ts';
import { requeueIfLost } from './requeue.ts';
import { stepOf } from './step.ts';

const SHOWN_LINES = 12;
const HEALTHY_MS = 60_000;
const COMMAND_NOT_FOUND = 127;
const GO_ON = 'Your process died in the middle of your last turn. Check how far you got, then go on from there.';

type Failure = Omit<NonNullable<AgentRecord['failure']>, 'at'>;

export function batchFiles(croft: Croft, id: string): { stdin: string; stdout: string } {
  const dir = runDir(croft.stateDir, id);
  return { stdin: join(dir, 'batch-input.txt'), stdout: join(dir, 'batch-result.json') };
}

export function failed({ failures = 0 }: AgentRecord, failure: Failure, at: number): AgentRecord {
  return { running: undefined, failure: { ...failure, at }, failures: failures + 1 };
}

async function recordFailure(croft: Croft, id: string, failure: Failure): Promise<void> {
  await updateRecord(croft.stateDir, id, (record) => failed(record, failure, croft.now()));
}

async function screenOf(croft: Croft, pane: Pane): Promise<string> {
  return (await lastLines(croft.tmux, [pane], SHOWN_LINES)).join('');
}

async function describeCrash(croft: Croft, pane: Pane): Promise<Failure> {
  const screen = await screenOf(croft, pane);
  const { id, engine } = pane.label;
  if (engine !== undefined)
    return {
      reason: readText(faultFile(runDir(croft.stateDir, id))) ?? `the holder of ${engine} ended unexpectedly`,
      screen,
    };
  const isMissing = pane.exitCode === COMMAND_NOT_FOUND || /exec: .*not found/.test(screen);
  if (isMissing && !pane.label.container) return { reason: missingClaude(croft.claude().bin), screen };
  const how = pane.exitCode === undefined ? 'ended unexpectedly' : `exited with status ${pane.exitCode}`;
  return { reason: explainOldVersion(screen) ?? `Claude Code ${how}`, screen };
}

async function diedMidTurn(croft: Croft, { project, pane, signals, chat }: ObservedAgent): Promise<boolean> {
  if (!project || !signals.prompt || signals.end || chat === undefined) return false;
  // A killed process may not have written the prompt to its transcript, but it leaves its status file behind.
  if (pane && activityOf(croft, pane, chat)?.phase === 'working') return true;
  // Esc ends a turn with no hook, and only the transcript tells that from a death.
  return !existsSync(chatFile(project, chat)) || !(await hasTurnEnded(chatFile(project, chat)));
}

async function recover(croft: Croft, agent: ObservedAgent): Promise<void> {
  const { id, project, record, message, pane } = agent;
  if (message?.state === 'delivered') await closeMessage(croft.stateDir, message, { error: INTERRUPTED });
  const { surfaceKilledTask, autoReDrive, debounceMs = 0, maxRetries = 0 } = project?.recovery ?? {};
  const redrives = record.redrives ?? 0;
  if (autoReDrive && redrives < maxRetries) {
    await updateRecord(croft.stateDir, id, { redrives: redrives + 1 });
    await addRecoveryMessage(croft, agent, {
      text: asPlainText(GO_ON, 'Croft'),
      hops: record.answering?.hops ?? 0,
      depth: record.depth ?? 0,
      notBefore: croft.now() + debounceMs,
    });
  }
  if (!surfaceKilledTask) return updateRecord(croft.stateDir, id, { running: undefined });
  await updateRecord(croft.stateDir, id, { interruptedAt: croft.now() });
  await recordFailure(croft, id, {
    reason: INTERRUPTED,
    screen: pane && (await screenOf(croft, pane)),
  });
}

async function closeBatchTurn(croft: Croft, agent: ObservedAgent, result: ChatResult): Promise<void> {
  const { id, message } = agent;
  if (result.refusal) {
    await requeueRefused(croft, agent, result.refusal, croft.now());
    return updateRecord(croft.stateDir, id, { running: undefined });
  }
  // In every other mode a person was asked, and their No is no failure.
  const isUnasked = agent.config?.permissionMode === 'dontAsk';
  const refused =
    isUnasked && result.denials.length > 0 ? `Nobody was there to approve: ${result.denials.join(', ')}` : undefined;
  const error = result.error ?? refused;
  const reply = result.error ? undefined : result.text;
  if (message) await closeTurn(croft, { ...message, state: 'delivered' }, { reply, error });
  await updateRecord(croft.stateDir, id, { running: undefined, failures: undefined, redrives: undefined });
  if (error) await recordFailure(croft, id, { reason: error });
}

/** The exit may be noticed late, as when Croft was down: a wake or a message that has come since ends the suspension. */
async function suspendAfterQuit({ stateDir }: Croft, { id, message }: ObservedAgent): Promise<void> {
  const taken = message?.state === 'delivered' ? message.id : undefined;
  await updateRecord(stateDir, id, ({ wake, suspended }) => ({
    running: undefined,
    suspended: suspended || (!wake && !listOpen(stateDir).some((open) => open.to === id && open.id !== taken)),
  }));
}

/** A death is no answer to a wake or a message that the process never saw, and either may come while it is noted. */
async function recordCrash(croft: Croft, { id, signals }: ObservedAgent, pane: Pane): Promise<void> {
  const { stateDir } = croft;
  const { startedAt } = pane.label;
  const failure = await describeCrash(croft, pane);
  await updateRecord(stateDir, id, (record) => {
    const first = listOpen(stateDir).find(({ to }) => to === id);
    const message = first && readOpen(stateDir, first);
    const isWanted = (record.wake?.at ?? 0) > startedAt || (message?.attempts === 0 && message.notBefore > startedAt);
    return signals.chat && isWanted ? { running: undefined } : failed(record, failure, croft.now());
  });
}

async function settleExit(croft: Croft, agent: ObservedAgent): Promise<void> {
  const { id, pane, signals } = agent;
  await recordChat(croft, agent, agent.chat);
  const result = pane?.label.batch ? parseChatResult(readText(batchFiles(croft, id).stdout) ?? '') : undefined;
  if (result) return closeBatchTurn(croft, agent, result);
  // Someone typed /exit, which is their way to suspend it. tmux does not always learn the exit code.
  if (signals.quit || (pane?.exitCode === 0 && signals.chat)) return suspendAfterQuit(croft, agent);
  if (pane && croft.now() - pane.label.startedAt > HEALTHY_MS)
    await updateRecord(croft.stateDir, id, { failures: undefined });
  if (await requeueIfLost(croft, agent)) return updateRecord(croft.stateDir, id, { running: undefined });
  if (await diedMidTurn(croft, agent)) return recover(croft, agent);
  // With no pane the tmux server has gone, as after a reboot, and that is no fault of the agent's.
  return pane ? recordCrash(croft, agent, pane) : updateRecord(croft.stateDir, id, { running: undefined });
}

/** For a process that ended without Croft having stopped it. */
export function noteExit(agent: ObservedAgent): Step {
  return stepOf(agent, 'note-exit', `Note that ${agent.id} has exited`, async (croft) => {
    // A command may have ended it on purpose since the record was read.
    if (!readRecord(croft.stateDir, agent.id).running) return;
    try {
      await settleExit(croft, agent);
    } finally {
      // Last, because "croft attach" reads how it ended as soon as it has the terminal back.
      if (agent.pane) await detachClients(croft.tmux, agent.pane);
    }
  });
}
