import { rm } from 'node:fs/promises';
import { hasCode, messageOf } from '../../../../schema/error.ts';
import { agentId } from '../../../../schema/names.ts';
import { readSignals } from '../../../adapters/claude/index.ts';
import { removeContainer } from '../../../adapters/docker/container.ts';
import { isAlive, poll } from '../../../adapters/state/process.ts';
import { detachClients, listPanes, type Pane, removeSession } from '../../../adapters/tmux/panes.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { releaseRosterWorktree } from '../../worktrees/index.ts';
import type { ObservedAgent, RunningAgent } from '../fleet.ts';
import { failMessagesTo, readdress } from '../messages/inbox.ts';
import { activityOf } from '../process.ts';
import { type AgentRecord, readRecord, removeRecord, replaceRecord, runDir, updateRecord } from '../records.ts';
import { recordChat } from './chats.ts';
import { stepOf } from './step.ts';

const GRACE_MS = 5000;

/** SIGTERM, because `/exit` opens a dialog when background work runs. The pane's process leads its own group. */
export async function endProcess(croft: Croft, { id, pid, label }: Pane): Promise<void> {
  if (label.container) await removeContainer(croft.claude().env, label.container);
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    try {
      process.kill(-pid, signal);
    } catch (error) {
      // macOS answers EPERM for a group whose members have all exited.
      if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
    }
    await poll(() => !isAlive(pid), GRACE_MS / 10);
    const isDead = async (): Promise<boolean> =>
      !(await listPanes(croft.tmux)).some((pane) => pane.id === id && !pane.dead);
    if (await poll(isDead, GRACE_MS)) return;
  }
}

async function stop(croft: Croft, agent: RunningAgent, change: (record: AgentRecord) => AgentRecord): Promise<void> {
  // The plan was made a moment ago. If that rested on the agent being idle, a turn may have begun since.
  const wasIdle = agent.activity?.phase === 'idle';
  if (wasIdle && !agent.record.suspended && activityOf(croft, agent.pane, agent.chat)?.phase !== 'idle') return;
  await updateRecord(croft.stateDir, agent.id, (record) => ({
    ...change(record),
    running: undefined,
    failures: undefined,
  }));
  await endProcess(croft, agent.pane);
  await recordChat(croft, agent, readSignals(runDir(croft.stateDir, agent.id)).chat ?? agent.chat);
}

export function suspendStep(agent: RunningAgent, because: string): Step {
  return stepOf(agent, 'suspend', `Suspend ${agent.id}: ${because}`, async (croft) => {
    await stop(croft, agent, () => ({}));
    if (agent.pane.attached && agent.record.suspended) await detachClients(croft.tmux, agent.pane);
  });
}

/** A stop that leaves a wake behind, so that a crash in between still ends with the agent running. */
export function restart(agent: RunningAgent, because: string): Step {
  return stepOf(agent, 'restart', `Restart ${agent.id} in the same chat: ${because}`, (croft) =>
    stop(croft, agent, ({ wake }) => ({ wake: wake ?? { at: 0, force: agent.pane.attached } })),
  );
}

/** A process from before a move has ended. What it was in the middle of goes to the agent under its new name. */
async function passToRenamed(
  { stateDir, tree }: Croft,
  { id, key, name }: ObservedAgent,
  movedTo: string,
): Promise<void> {
  const isNameReused = tree.read(key)?.orphaned === false;
  await readdress(stateDir, id, agentId(movedTo, name), ({ attempts }) => attempts > 0 || !isNameReused);
  await (isNameReused
    ? updateRecord(stateDir, id, { movedTo: undefined, failure: undefined, chat: undefined })
    : removeRecord(stateDir, id));
}

/** Removes what a stopped agent has left on this machine. Its chats stay. */
export function retire(agent: ObservedAgent, because: string): Step {
  const { id, pane, project, config, record } = agent;
  return stepOf(agent, 'retire', `Remove the session ${id}: ${because}`, async (croft) => {
    // A look reads the records before the inbox, so it can see a task's first prompt and miss the post that came with it.
    if (!record.post && readRecord(croft.stateDir, id).post) return;
    if (pane) await removeSession(croft.tmux, pane);
    if (record.movedTo !== undefined) return passToRenamed(croft, agent, record.movedTo);
    if (project && record.keepsMessages && agent.message) {
      await rm(runDir(croft.stateDir, id), { recursive: true, force: true });
      return replaceRecord(croft.stateDir, id, { keepsMessages: true });
    }
    await failMessagesTo(croft.stateDir, id, `${id} cannot take messages: ${because}`);
    if (project && !config) {
      await releaseRosterWorktree(croft, project, agent.name).catch((error) =>
        croft.log(`The worktree of ${id} stays: ${messageOf(error)}`),
      );
      await removeRecord(croft.stateDir, id);
    } else if (record.wake || record.failure)
      await updateRecord(croft.stateDir, id, { wake: undefined, failure: undefined });
  });
}
