import { slugOf } from '../../../schema/names.ts';
import { mayStart, type Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import type { Step } from '../../loop/controller.ts';
import { admitAndCount, collectChat, isRefusal } from '../runs/index.ts';
import { findDue } from './due.ts';
import { endRun } from './keeper.ts';
import { BY_ITSELF, observeTriggers } from './observe.ts';
import { closeInterrupted, runTrigger } from './run.ts';
import { type Firing, type TriggerState, updateTrigger } from './state.ts';

const called = (key: string, name: string): string => `trigger ${name} of ${slugOf(key)}`;

export function armStep(key: string, name: string, source: string | undefined, since: number): Step {
  return {
    kind: 'arm',
    subject: name,
    description: source === undefined ? `Disarm ${called(key, name)}` : `Arm ${called(key, name)} (${source})`,
    // The project may have been moved or deleted since the plan, and its state with it.
    run: ({ stateDir, tree }) =>
      tree.read(key) &&
      updateTrigger(stateDir, key, name, (state) => {
        state.armed = source === undefined ? undefined : { source, since };
      }),
  };
}

export function forgiveStep(key: string, name: string): Step {
  return {
    kind: 'forgive',
    subject: name,
    description: `Give ${called(key, name)} a fresh start, as it has been edited`,
    run: ({ stateDir }) => updateTrigger(stateDir, key, name, (state) => void (state.failures = undefined)),
  };
}

/** The run of a Croft that was killed may go on until its time is up, and is then ended here. */
export function closeStep(project: Project, state: TriggerState): Step {
  const { name } = state;
  const chat = state.runs[0]?.chat;
  return {
    kind: 'close-run',
    subject: name,
    description: `Record that the run of ${called(project.key, name)} was cut short`,
    async run(croft) {
      await endRun(croft, state);
      if (chat) await collectChat(croft, project, chat);
      await updateTrigger(croft.stateDir, project.key, name, closeInterrupted);
    },
  };
}

/** The step may have waited long for a slot, so it decides afresh. */
async function runIfDue(croft: Croft, key: string, name: string): Promise<void> {
  const project = croft.tree.read(key);
  if (!project || !mayStart(project)) return;
  const observed = await observeTriggers(croft, project);
  const one = observed?.triggers.find((each) => each.name === name);
  if (!observed || !one?.trigger || one.running) return;
  const { firing, since } = findDue(one, observed.firesHere, croft.now());
  if (!firing) return;
  if (isRefusal(observed.hold)) return;
  if (firing.cause !== 'manual' && !(await admitAndCount(croft, project, BY_ITSELF))) return;
  await runTrigger(croft, project, { name, trigger: one.trigger, firing, since, canWait: true });
}

export function runStep(key: string, name: string, { cause }: Firing): Step {
  return {
    kind: 'run',
    subject: name,
    description: `Run ${called(key, name)} (${cause})`,
    lane: 'model',
    debounceProject: key,
    run: (croft) => runIfDue(croft, key, name),
  };
}
