import { join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { withLock } from '../../adapters/state/lock.ts';
import { poll } from '../../adapters/state/process.ts';
import type { Croft } from '../../croft.ts';
import { suspend } from './actions.ts';
import type { NamedAgent } from './address.ts';
import { hasProcess, type RunningAgent } from './fleet.ts';
import { listOpen } from './messages/inbox.ts';
import { observeFleet } from './observe.ts';
import { updateRecord } from './records.ts';
import { phaseOf } from './rules.ts';
import { terminalOf } from './terminal.ts';

const PATIENCE_MS = 10_000;
const SUSPEND = 'Suspending the agent ends its subagents and commands too.';

async function letOtherMessagesIn(croft: Croft, { id, key, message }: RunningAgent): Promise<void> {
  if (!listOpen(croft.stateDir).some((open) => open.to === id && open.id !== message?.id)) return;
  await updateRecord(croft.stateDir, id, { suspended: undefined });
  croft.nudge(key);
}

/** Ends an agent's turn, as Esc does in its terminal. A batch turn has no terminal, and ends with its process. */
export async function interrupt(croft: Croft, named: NamedAgent): Promise<void> {
  const atWork = async (): Promise<RunningAgent | undefined> =>
    (await observeFleet(croft, named.id)).agents
      .filter(hasProcess)
      .find((agent) => agent.id === named.id && ['working', 'asking'].includes(phaseOf(agent, croft.now())));

  // A second Esc would open Claude Code's rewind menu.
  await withLock(join(croft.stateDir, 'locks', `interrupt-${named.id}`), async () => {
    const agent = await atWork();
    if (!agent) throw new CroftError('conflict', `${named.id} is in no turn`);
    const open = agent.asking?.open ?? [];
    if (agent.signals.end && open.length > 0 && open.every(({ subagent }) => subagent !== undefined))
      throw new CroftError('conflict', `Only a subagent of ${named.id} is at work`, `Deny its request. ${SUSPEND}`);
    await updateRecord(croft.stateDir, named.id, { stoppedMessage: agent.message?.id });
    const promptAt = agent.signals.prompt?.at;
    await (agent.pane.label.batch ? suspend(croft, named) : terminalOf(croft, agent).press('Escape'));
    const hasEnded = async (): Promise<boolean> => {
      const now = await atWork();
      return now === undefined || now.signals.prompt?.at !== promptAt;
    };
    if (!(await poll(hasEnded, PATIENCE_MS)))
      throw new CroftError('unavailable', `${named.id} is still at work`, SUSPEND);
    if (agent.pane.label.batch) await letOtherMessagesIn(croft, agent);
  });
}
