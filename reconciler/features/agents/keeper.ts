/** What becomes of agents' records, messages and processes when their project moves or ends. */

import { agentId, parseAgentId } from '../../../schema/names.ts';
import { listPanes, removeSession } from '../../adapters/tmux/panes.ts';
import type { Croft } from '../../croft.ts';
import type { Keeper } from '../moves/index.ts';
import { withChats } from './messages/destination.ts';
import { eraseMessages, failMessagesTo, listOpen, readdress, readdressFailed } from './messages/inbox.ts';
import { observeFleet } from './observe.ts';
import {
  type AgentRecord,
  listRecordIds,
  removeRecord,
  replaceRecord,
  salvageRecord,
  updateRecord,
} from './records.ts';
import { eraseTraces } from './steps/erase.ts';
import { endProcess } from './steps/stop.ts';

function listIds({ stateDir }: Croft): string[] {
  return [...new Set([...listRecordIds(stateDir), ...listOpen(stateDir).map(({ to }) => to)])];
}

const idsOf = (croft: Croft, key: string): string[] => listIds(croft).filter((id) => parseAgentId(id)?.key === key);

/** A process keeps the name that it was started under. What is about that process stays there until it has ended. */
function split({ running, movedTo, answering, notified, ...wishes }: AgentRecord): {
  process: AgentRecord;
  wishes: AgentRecord;
} {
  return { process: { running, movedTo, answering, notified }, wishes };
}

async function moveAgent({ stateDir }: Croft, id: string, to: string): Promise<void> {
  const newId = agentId(to, parseAgentId(id)?.agent ?? '');
  const { process, wishes } = split(salvageRecord(stateDir, id) ?? {});
  await updateRecord(stateDir, newId, (own) => ({ ...wishes, ...own }));
  await readdress(stateDir, id, newId, ({ attempts }) => attempts === 0 || !process.running);
  if (process.running) await replaceRecord(stateDir, id, { ...process, movedTo: process.movedTo ?? to });
  else await removeRecord(stateDir, id);
}

async function move(croft: Croft, from: string, to: string): Promise<void> {
  for (const id of idsOf(croft, from)) await moveAgent(croft, id, to);
  await readdressFailed(croft.stateDir, (id) => {
    const parsed = parseAgentId(id);
    return parsed?.key === from ? agentId(to, parsed.agent) : id;
  });
  for (const id of listIds(croft).filter((each) => salvageRecord(croft.stateDir, each)?.movedTo === from)) {
    await updateRecord(croft.stateDir, id, { movedTo: parseAgentId(id)?.key === to ? undefined : to });
  }
}

/** The project whose process runs under this id. */
const ownerOf = ({ stateDir }: Croft, id: string): string | undefined =>
  salvageRecord(stateDir, id)?.movedTo ?? parseAgentId(id)?.key;

async function halt(croft: Croft, key: string): Promise<void> {
  for (const id of idsOf(croft, key)) await failMessagesTo(croft.stateDir, id, 'The project was deleted');
  // Suspended, so that a running Croft does not start an `always` agent again.
  for (const id of idsOf(croft, key).filter(
    (each) => ownerOf(croft, each) === key && salvageRecord(croft.stateDir, each),
  )) {
    await updateRecord(croft.stateDir, id, { suspended: true, running: undefined, wake: undefined });
  }
  for (const pane of (await listPanes(croft.tmux)).filter(({ label }) => ownerOf(croft, label.id) === key)) {
    if (!pane.dead) await endProcess(croft, pane);
    await removeSession(croft.tmux, pane);
  }
}

async function forget(croft: Croft, key: string): Promise<void> {
  for (const id of idsOf(croft, key)) {
    const { process } = split(salvageRecord(croft.stateDir, id) ?? {});
    if (process.movedTo === undefined) await removeRecord(croft.stateDir, id);
    else await replaceRecord(croft.stateDir, id, process);
  }
}

async function erase(croft: Croft, isGone: (chat: string) => boolean): Promise<void> {
  for (const { id, record, chat = record.chat } of (await observeFleet(croft)).agents) {
    if (Object.values(record.sentTo ?? {}).some(isGone))
      await updateRecord(croft.stateDir, id, (latest) => ({
        sentTo: withChats(latest, (each) => (isGone(each) ? undefined : each)),
      }));
    if (chat === undefined || !isGone(chat)) continue;
    // From here a running Croft takes its end for no crash, and does nothing else to it.
    await updateRecord(croft.stateDir, id, { erasing: chat, running: undefined });
    await eraseTraces(croft, id);
  }
  await eraseMessages(croft.stateDir, isGone);
}

export const agentsKeeper: Keeper = {
  keys: (croft) =>
    listIds(croft).flatMap((id) =>
      salvageRecord(croft.stateDir, id)?.movedTo === undefined ? (parseAgentId(id)?.key ?? []) : [],
    ),
  move,
  halt,
  forget,
  erase,
};
