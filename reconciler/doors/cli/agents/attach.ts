import { join } from 'node:path';
import { CroftError } from '../../../../schema/error.ts';
import { describeMachine } from '../../../../schema/machine-status.ts';
import { spokenId } from '../../../../schema/names.ts';
import { isRunning } from '../../../../schema/session.ts';
import { needsYou } from '../../../../schema/task-status.ts';
import { namesOf } from '../../../../schema/words.ts';
import { poll } from '../../../adapters/state/process.ts';
import { attachPane, prepareForPerson } from '../../../adapters/tmux/attach.ts';
import { listPanes, type Pane } from '../../../adapters/tmux/panes.ts';
import type { Croft } from '../../../croft.ts';
import {
  findAgent,
  markSeen,
  type NamedAgent,
  readSession,
  Sessions,
  wake,
  whoNeedsYou,
} from '../../../features/agents/index.ts';
import { tmuxEngine } from '../../../features/engines/index.ts';
import { configDirOf, findPeer } from '../../../features/machines/index.ts';
import { listAllTasks, listMachines, refreshLooks, withOtherSessions } from '../../../features/peers/index.ts';
import { ensureUp } from '../background.ts';
import { openToWrite, type RootOptions } from '../command.ts';
import { forwardTo } from '../machines/forward.ts';
import { plain, plainLine, print, remark } from '../output.ts';
import { describeSession, namedAgent, sessionError } from './follow.ts';

const PATIENCE_MS = 60_000;

async function livePane(croft: Croft, id: string): Promise<Pane | undefined> {
  return (await listPanes(croft.tmux)).find(({ label, dead }) => label.id === id && !dead);
}

async function awaitPane(croft: Croft, id: string): Promise<Pane> {
  const pane = await poll(async () => {
    const session = await readSession(croft, id);
    if (session?.pid === null && ['failed', 'queued'].includes(session.status)) throw sessionError(session);
    return livePane(croft, id);
  }, PATIENCE_MS);
  if (!pane)
    throw new CroftError('unavailable', `${spokenId(id)} has not started within a minute`, 'See "croft status".');
  return pane;
}

async function attach(croft: Croft, agent: NamedAgent): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new CroftError(
      'invalid',
      'Attaching needs a terminal',
      `From a script, use: croft send ${spokenId(agent.id, agent.project)} "..." --wait`,
    );
  }
  let pane = await livePane(croft, agent.id);
  if (pane?.label.batch)
    throw new CroftError(
      'conflict',
      `${spokenId(agent.id, agent.project)} is in the middle of a batch turn`,
      'Attach when that has ended.',
    );
  if (!pane) await wake(croft, agent, { force: true });
  await ensureUp(croft);
  pane ??= await awaitPane(croft, agent.id);
  const complaint = await prepareForPerson(croft.tmux, join(configDirOf(croft), 'tmux.conf'));
  if (complaint !== undefined) remark(plain(complaint));
  await attachPane(croft.tmux, pane, croft.env.TMUX);
  await markSeen(croft, agent);
  const session = await readSession(croft, agent.id);
  if (session?.status === 'failed' && session.pid === null) throw sessionError(session);
}

export async function attachCommand(address: string | undefined, options: RootOptions): Promise<void> {
  const croft = await openToWrite(options);
  await attach(croft, await namedAgent(croft, address));
}

export async function nextCommand(options: RootOptions): Promise<void> {
  const croft = await openToWrite(options);
  await refreshLooks(croft);
  for (const machine of listMachines(croft)) if (machine.state !== 'up') remark(plainLine(describeMachine(machine)));
  const needy = whoNeedsYou(withOtherSessions(croft, await new Sessions(croft).started()));
  // One with no process has no terminal to show, and must not stand in the way of those that have.
  for (const session of needy.filter(({ pid }) => pid === null)) remark(plain(describeSession(session)));
  const first = needy.find(isRunning);
  const tasks = (await listAllTasks(croft, tmuxEngine(croft))).filter(needsYou);
  for (const { address, status, verdict, reason, behind } of tasks)
    print(
      plainLine(
        status === 'review'
          ? `${address} is in review${verdict ? ` (${verdict})` : ''}${behind.length > 0 ? `, behind ${namesOf(behind)}` : ''}: "croft show ${address}" shows it`
          : `${address} ${status === 'failed' ? 'has failed' : 'cannot land'}: ${reason}`,
      ),
    );
  if (!first && tasks.length > 0) return;
  if (!first) return print(needy.length === 0 ? 'Nobody needs you.' : 'No running agent needs you.');
  print(plain(describeSession(first)));
  if (!process.stdin.isTTY) return;
  const peer = findPeer(croft, first.machine);
  if (peer) process.exitCode = await forwardTo(croft, peer, 'attach', [], [first.session_id]);
  else await attach(croft, findAgent(croft, first.session_id));
}
