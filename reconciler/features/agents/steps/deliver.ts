import { existsSync } from 'node:fs';
import {
  clearPrompt,
  hasMod,
  offerPluginMessage,
  type PluginMessage,
  type PluginMessageState,
  readPluginMessage,
  readSignals,
  submit,
  toolsListedFile,
  withdrawPluginMessage,
} from '../../../adapters/claude/index.ts';
import { isAlive, poll } from '../../../adapters/state/process.ts';
import { revive } from '../../../adapters/tmux/keys.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { countRun } from '../../runs/index.ts';
import type { ObservedAgent, RunningAgent } from '../fleet.ts';
import { aimAt, transcriptFor } from '../messages/arrival.ts';
import { closeMessage, MAX_ATTEMPTS, type Message, saveMessage, wordsOf } from '../messages/inbox.ts';
import { runDir, updateRecord } from '../records.ts';
import { terminalOf } from '../terminal.ts';
import { stepOf } from './step.ts';

const SKILL_MS = 1000;
const MOD_MS = 3000;
const TOOLS_MS = 30_000;
const REMEMBERED_LENGTH = 200;

/** Writes down that the message may arrive, before it can. Undefined where it may no longer be sent. */
export async function beginAttempt(croft: Croft, message: Message): Promise<Message | undefined> {
  const isOwed = message.origin === 'agent' && !message.charged;
  if (isOwed && !(await countRun(croft))) return undefined;
  const attempt = { ...message, charged: true, attempts: message.attempts + 1, obstacle: undefined };
  if (!(await saveMessage(croft.stateDir, attempt))) return undefined;
  await updateRecord(croft.stateDir, message.to, ({ depth }) => ({
    answering: { start: wordsOf(message).slice(0, REMEMBERED_LENGTH), hops: message.hops, sender: message.sender },
    depth: message.origin === 'person' ? undefined : depth,
    interruptedAt: undefined,
    failedMessage: undefined,
  }));
  return attempt;
}

async function type(croft: Croft, agent: RunningAgent, attempt: Message): Promise<unknown> {
  const { stateDir } = croft;
  const before = attempt.attempts - 1;
  revive(agent.pane);
  const outcome = await submit(terminalOf(croft, agent), wordsOf(attempt), before > 0);
  const later = (obstacle: string): Message => ({
    ...attempt,
    obstacle,
    notBefore: croft.now() + croft.timings.redeliverMs,
  });
  switch (outcome) {
    case 'accepted':
      return saveMessage(stateDir, { ...attempt, state: 'delivered' });
    case 'busy':
      return saveMessage(stateDir, { ...attempt, attempts: before });
    case 'blocked':
      return saveMessage(stateDir, {
        ...later('a message waits until its input box is in view and empty'),
        attempts: before,
      });
    case 'unconfirmed':
      if (attempt.attempts < MAX_ATTEMPTS)
        return saveMessage(stateDir, later('a message did not go in, and will be tried again'));
      return closeMessage(stateDir, attempt, {
        error: `Claude Code did not take the message. See "croft attach ${agent.id}".`,
      });
  }
}

function pluginMessageOf(message: Message): PluginMessage {
  const [, command = '', args = ''] = /^\/(\S+)\s*(.*)$/s.exec(message.text) ?? [];
  return message.isCommand ? { id: message.id, command, args } : { id: message.id, text: wordsOf(message).trimEnd() };
}

/** Undefined where there is no mod, or it does not answer. */
async function handToMod(dir: string, message: Message): Promise<PluginMessageState | undefined> {
  if (!(await poll(() => hasMod(dir), message.isCommand ? MOD_MS : 0))) return undefined;
  await offerPluginMessage(dir, pluginMessageOf(message));
  await poll(() => readPluginMessage(dir, message.id), MOD_MS);
  withdrawPluginMessage(dir);
  await poll(() => readPluginMessage(dir, message.id)?.state !== 'held', MOD_MS);
  return readPluginMessage(dir, message.id);
}

/**
 * What an earlier attempt typed may still be in the box. And only with a typed prompt does Claude Code tell the model of
 * its skills, MCP tools and directory, so a process's first is typed unless a person is there or it has been blocked.
 */
function isBetterTyped({ signals, pane }: RunningAgent, { isCommand, attempts, obstacle }: Message): boolean {
  if (pane.label.engine !== undefined) return false;
  return !isCommand && (attempts > 0 || (!signals.prompt && !pane.attached && obstacle === undefined));
}

async function sendIn(croft: Croft, agent: RunningAgent, message: Message): Promise<unknown> {
  const { stateDir } = croft;
  const dir = runDir(croft.stateDir, agent.id);
  // Claude Code takes a prompt before its MCP servers are up, and a task's turn must not go without `finish`.
  if (agent.record.post && !agent.signals.prompt)
    await poll(
      () => existsSync(toolsListedFile(dir)) || !isAlive(agent.pane.pid),
      agent.pane.label.startedAt + TOOLS_MS - croft.now(),
    );
  // An offer that a killed Croft left may have been taken since the plan was made.
  withdrawPluginMessage(dir);
  const earlier = readPluginMessage(dir, message.id);
  if (earlier?.state === 'held' || earlier?.state === 'done' || !terminalOf(croft, agent).isIdle()) return;
  clearPrompt(dir);
  const transcript = transcriptFor(croft, agent, { ...message, chat: agent.chat });
  const attempt = await beginAttempt(croft, await aimAt(message, agent.chat, transcript));
  if (!attempt) return;
  const pluginMessage = isBetterTyped(agent, message) ? undefined : await handToMod(dir, attempt);
  if (pluginMessage?.state === 'held') return;
  if (pluginMessage?.state === 'done') {
    // A skill begins a turn a moment after its command has ended, and nothing tells a skill from another command.
    if (message.isCommand && !pluginMessage.printed) await poll(() => readSignals(dir).prompt, SKILL_MS);
    return saveMessage(stateDir, { ...attempt, state: 'delivered', reply: pluginMessage.printed });
  }
  // Another engine's holder takes no typed message, and is offered this one again.
  if (!pluginMessage && agent.pane.label.engine !== undefined)
    return saveMessage(stateDir, { ...attempt, attempts: message.attempts });
  if (!message.isCommand) return type(croft, agent, attempt);
  const error =
    pluginMessage?.state === 'refused'
      ? pluginMessage.error
      : `Claude Code takes no command from a plugin here. Type it in "croft attach ${agent.id}".`;
  return closeMessage(stateDir, attempt, { error });
}

export function deliver(agent: RunningAgent, message: Message): Step {
  return stepOf(agent, 'deliver', `Deliver message ${message.id} to ${agent.id}`, (croft) =>
    sendIn(croft, agent, message),
  );
}

/** For a message that went in while Croft was not looking. */
export function confirm(agent: ObservedAgent, message: Message): Step {
  return stepOf(agent, 'confirm', `Note that ${agent.id} has taken message ${message.id}`, (croft) =>
    saveMessage(croft.stateDir, { ...message, state: 'delivered' }),
  );
}
