import { join } from 'node:path';
import { withLock } from '../../../adapters/state/lock.ts';
import { discard } from '../../../adapters/state/scratch.ts';
import { removeSession } from '../../../adapters/tmux/panes.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import { engineHome } from '../../runs/index.ts';
import { hasProcess, type ObservedAgent } from '../fleet.ts';
import { observeFleet } from '../observe.ts';
import { assignmentOf } from '../process.ts';
import { keepRequestsOnly, updateRecord } from '../records.ts';
import { stepOf } from './step.ts';
import { endProcess } from './stop.ts';

/** Ends the process of a forgotten chat. The command and the reconciler both come here, so it looks afresh under a lock. */
export function eraseTraces(croft: Croft, id: string): Promise<void> {
  return withLock(join(croft.stateDir, 'locks', `erase-${id}`), async () => {
    const agent = (await observeFleet(croft, id)).agents.find((each) => each.id === id);
    if (agent?.record.erasing === undefined) return;
    if (hasProcess(agent)) {
      const hasMovedOn = agent.chat !== agent.record.erasing;
      if (hasMovedOn) return updateRecord(croft.stateDir, id, { erasing: undefined });
      await endProcess(croft, agent.pane);
    }
    // Its screen holds the words too.
    if (agent.pane) await removeSession(croft.tmux, agent.pane);
    if (agent.project) await discard(engineHome(croft, assignmentOf(agent.project, agent.name, agent.record)));
    await keepRequestsOnly(croft.stateDir, id);
  });
}

export function eraseStep(agent: ObservedAgent): Step {
  return stepOf(agent, 'erase', `End ${agent.id}: its chat has been forgotten`, (croft) =>
    eraseTraces(croft, agent.id),
  );
}
