import { CroftError } from '../../../../schema/error.ts';
import { keyOf } from '../../../../schema/names.ts';
import { asPlainText, showControls } from '../../../adapters/claude/index.ts';
import type { Croft } from '../../../croft.ts';
import { anchorFolder } from '../../moves/index.ts';
import { requireReachable } from '../actions.ts';
import { findAgent, type NamedAgent } from '../address.ts';
import { updateRecord } from '../records.ts';
import { attachFiles } from './attachments.ts';
import { type Chain, extendChain } from './chain.ts';
import { addMessage, type Draft, listOpen, type Message } from './inbox.ts';

export const MAX_MESSAGE_BYTES = 200_000;
const MAX_WAITING = 100;
const SENDER = /^[\p{L}\p{N}][\p{L}\p{N} _.:/@-]{0,159}$/u;

export interface Outgoing {
  /** Any form that `findAgent` takes. */
  to: string;
  message: string;
  /** Shown to the agent before the text. */
  sender?: string;
  /** It is a slash command or a skill, and is run. For a person only. */
  isCommand?: boolean;
  /** Paths of files to attach. */
  files?: string[];
  /**
   * `sender` is an agent id or `<slug>/trigger:<name>`, and no person is behind the message: the hop limit,
   * `maxSpawnDepth` and the daily ceiling apply.
   */
  byAgent?: boolean;
  /** In place of the sender's project's. */
  maxSpawnDepth?: number;
}

function checkText({ message, sender, isCommand, files = [] }: Outgoing): void {
  if (message.trim() === '' && files.length === 0) throw new CroftError('invalid', 'The message is empty');
  if (Buffer.byteLength(message) > MAX_MESSAGE_BYTES) {
    throw new CroftError(
      'too_large',
      `The message is over ${MAX_MESSAGE_BYTES / 1000} KB`,
      'Send it as an attached file.',
    );
  }
  if (isCommand && (!/^\/\S/.test(message.trim()) || files.length > 0))
    throw new CroftError('invalid', 'A command starts with "/", and takes no files', 'For example: /compact');
  if (sender !== undefined && !SENDER.test(sender)) {
    throw new CroftError('invalid', 'The sender is not a name', 'Use up to 160 letters, digits, spaces and _.:/@-');
  }
}

function chainFor(croft: Croft, { sender = '', maxSpawnDepth }: Outgoing, to: string): Chain {
  const triggerOf = /^(.+)\/trigger:/.exec(sender)?.[1];
  const from = triggerOf === undefined ? findAgent(croft, sender) : undefined;
  if (from?.id === to) throw new CroftError('invalid', 'An agent cannot message itself');
  const project = from?.project ?? croft.tree.require(keyOf(triggerOf ?? ''));
  return extendChain(croft.stateDir, from?.id, to, maxSpawnDepth ?? project.maxSpawnDepth);
}

export function requireRoom(croft: Croft, agent: NamedAgent): void {
  requireReachable(croft, agent);
  if (listOpen(croft.stateDir).filter(({ to }) => to === agent.id).length < MAX_WAITING) return;
  throw new CroftError(
    'too_large',
    `${agent.id} has ${MAX_WAITING} messages waiting`,
    '"croft inbox" shows what holds them up.',
  );
}

export type Sent = Pick<Message, 'id' | 'state' | 'to'>;

/** Puts a message in an agent's inbox. The reconciler starts the agent if need be, and gives it the message when it is idle. */
export async function sendMessage(croft: Croft, outgoing: Outgoing): Promise<Sent> {
  checkText(outgoing);
  const agent = findAgent(croft, outgoing.to);
  requireRoom(croft, agent);
  const chain = outgoing.byAgent ? chainFor(croft, outgoing, agent.id) : { hops: 0, depth: 0 };
  const body = [outgoing.message, ...(await attachFiles(agent.project, outgoing.files ?? []))].join('\n').trim();
  return putInInbox(croft, agent, {
    text: outgoing.isCommand ? showControls(body) : asPlainText(body, outgoing.sender),
    isCommand: outgoing.isCommand,
    sender: outgoing.sender,
    origin: outgoing.byAgent ? 'agent' : 'person',
    ...chain,
  });
}

export async function putInInbox(
  croft: Croft,
  agent: NamedAgent,
  draft: Omit<Draft, 'to' | 'notBefore'>,
): Promise<Sent> {
  anchorFolder(agent.project);
  const { id, state, to } = await addMessage(croft.stateDir, { ...draft, to: agent.id, notBefore: croft.now() });
  // A person who writes has perhaps mended what failed, so the backoff ends.
  await updateRecord(
    croft.stateDir,
    to,
    draft.origin === 'person' ? { suspended: undefined, failure: undefined } : { suspended: undefined },
  );
  croft.nudge(agent.project.key);
  return { id, state, to };
}
