/** What a task needs of its agent: to appoint it, tell it things, see how far it is, and let it go. */
import { parseAgentId, ROOT_KEY, taskOfAgent } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import { asPlainText } from '../../adapters/claude/index.ts';
import type { Croft } from '../../croft.ts';
import { updateChatIndex } from '../chats/index.ts';
import { type Fleet, hasProcess, type ObservedAgent } from './fleet.ts';
import { addMessage, closeMessage, findTagged, listOpen, readOpen, readReceipt } from './messages/inbox.ts';
import { type AgentRecord, isVacant, type Post, readRecord, updateRecord } from './records.ts';
import { phaseOf } from './rules.ts';
import { statusOfAgent } from './status.ts';

export interface Progress {
  /** `parked`: its task needs nothing of it. `closed`: it has no post any more. `vacant`: only its messages are left. */
  state: 'open' | 'parked' | 'closed' | 'vacant';
  model?: string;
  /** `working`: it has a turn or a message. `changing`: its process is starting or ending, or cannot be read. */
  phase: 'working' | 'changing' | 'idle';
  isSuspended: boolean;
  isAsking: boolean;
  /** Set while its model is at work. */
  activeSince?: number;
  /** Since when a process of its has been idle. */
  idleSince?: number;
  chat?: string;
  /** The last turn's final words, where a hook has told them. The transcript can be a moment behind. */
  lastWords?: string;
  /** What holds it up. */
  reason?: string;
}

export function stateOfPost(record: AgentRecord = {}): Pick<Progress, 'state' | 'model'> {
  const { post } = record;
  if (!post) return { state: isVacant(record) ? 'vacant' : 'closed' };
  return { state: post.restsSince === undefined ? 'open' : 'parked', model: post.model };
}

function phaseOfRun(agent: ObservedAgent, fleet: Fleet, now: number): Progress['phase'] {
  const phase = hasProcess(agent) ? phaseOf(agent, now) : undefined;
  const isCut = agent.signals.end?.refusal !== undefined && agent.signals.end.at !== agent.record.cutAt;
  if (agent.openMessages > 0 || isCut || ['working', 'asking', 'background'].includes(phase ?? '')) return 'working';
  const hasMoved =
    agent.awaitsMove || fleet.agents.some(({ record, name }) => record.movedTo === agent.key && name === agent.name);
  const isSettled = phase === undefined ? !agent.record.running : phase === 'idle';
  return isSettled && !hasMoved && !agent.fault ? 'idle' : 'changing';
}

/** By agent id, for the agents of tasks. */
export function progressOf(fleet: Fleet, now: number): Map<string, Progress> {
  const describe = (agent: ObservedAgent): Progress => {
    const { status, reason } = statusOfAgent(agent, fleet, now);
    const phase = hasProcess(agent) ? phaseOf(agent, now) : undefined;
    return {
      ...stateOfPost(agent.record),
      phase: phaseOfRun(agent, fleet, now),
      isSuspended: agent.record.suspended === true,
      isAsking: status === 'waiting' && phase === 'asking',
      activeSince:
        status === 'active' && phase === 'working' ? (agent.signals.prompt?.at ?? agent.activity?.since) : undefined,
      idleSince: agent.activity?.phase === 'idle' ? agent.activity.since : undefined,
      chat: agent.chat ?? agent.record.chat,
      lastWords: agent.signals.end?.text,
      reason: status === 'waiting' ? `its agent is waiting for you: ${reason}` : (reason ?? undefined),
    };
  };
  return new Map(
    fleet.agents.filter(({ name }) => taskOfAgent(name) !== undefined).map((agent) => [agent.id, describe(agent)]),
  );
}

/** Gives an agent its post, or changes that. The first time, `chat` becomes its current one. */
export async function appoint(croft: Croft, project: Project, id: string, post: Post, chat: string): Promise<void> {
  const name = parseAgentId(id)?.agent ?? id;
  if (!readRecord(croft.stateDir, id).post)
    await updateChatIndex(project.dir, ({ current }) => void (current[name] = chat));
  // What failed with one model may work with another.
  await updateRecord(croft.stateDir, id, (record) => ({
    post,
    keepsMessages: undefined,
    ...(record.post?.model !== post.model && { failure: undefined, failures: undefined }),
  }));
  croft.nudge(project.key);
}

export async function parkAgent(croft: Croft, id: string): Promise<void> {
  await updateRecord(croft.stateDir, id, ({ post }) => ({ post: post && { ...post, restsSince: croft.now() } }));
  croft.nudge(parseAgentId(id)?.key ?? ROOT_KEY);
}

/** Sends a message from Croft, once for each tag. Pause holds it, and it is not counted: its task was. */
export async function instruct(croft: Croft, to: string, tag: string, text: string): Promise<void> {
  if (findTagged(croft.stateDir, tag) !== undefined) return;
  const draft = { to, text: asPlainText(text, 'Croft'), hops: 0, depth: 0, charged: true, notBefore: croft.now() };
  await addMessage(croft.stateDir, { ...draft, origin: 'agent' }, tag);
  await updateRecord(croft.stateDir, to, { suspended: undefined, failure: undefined });
  croft.nudge(parseAgentId(to)?.key ?? ROOT_KEY);
}

/** Why the message with this tag never reached its agent, if it has been given up. */
export function undelivered({ stateDir }: Croft, tag: string): string | undefined {
  const receipt = readReceipt(stateDir, findTagged(stateDir, tag) ?? '');
  return receipt?.state === 'failed' ? receipt.error : undefined;
}

/** Ends its turn and takes its post away. The reconciler then removes all that it has left but its chats. */
export async function dismissAgent(
  croft: Croft,
  id: string,
  { keepsMessages }: { keepsMessages?: true } = {},
): Promise<void> {
  const { stateDir } = croft;
  await updateRecord(stateDir, id, { post: undefined, suspended: true, wake: undefined, keepsMessages });
  for (const address of listOpen(stateDir).filter(({ to }) => to === id)) {
    const message = readOpen(stateDir, address);
    // Those of a person are kept, or fail where they can see it.
    if (message && message.origin !== 'person')
      await closeMessage(stateDir, { ...message, isDismissed: true }, { error: 'Its task is over' });
  }
  croft.nudge(parseAgentId(id)?.key ?? ROOT_KEY);
}
