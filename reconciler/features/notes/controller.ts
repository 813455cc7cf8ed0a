import { slugOf } from '../../../schema/names.ts';
import type { Project } from '../../../schema/project.ts';
import type { Croft } from '../../croft.ts';
import { type Controllers, projectController, type Step } from '../../loop/controller.ts';
import { admit, admitAndCount, type Cause, isLive, isRefusalError, uncountRun } from '../runs/index.ts';
import { isMet, newProjectsController } from './new-projects.ts';
import { decideSweep, type ObservedSweep, type Reason, sweepsByItself } from './plan.ts';
import { sweep } from './run.ts';
import { readSweepState, updateSweepState } from './state.ts';
import { findUnswept } from './unswept.ts';

const REASONS: Record<Reason, string> = {
  asked: 'a person asked for it',
  due: 'its chats have new turns',
  finish: 'the last sweep was cut short',
};

const BY_ITSELF: Cause = { work: 'sweep', unattended: true, counts: true };

async function observe(croft: Croft, project: Project): Promise<ObservedSweep | undefined> {
  const eligible = sweepsByItself(project) && (await isMet(croft, project));
  const unswept = eligible ? await findUnswept(croft, project) : [];

  const state = readSweepState(croft.stateDir, project.key);
  if (unswept.length === 0 && !(state.requested || state.pending || state.failure)) return undefined;
  const intervalMs = croft.tree.settings.sweepMinutes * 60_000;
  return { state, running: isLive(state.claim), unswept, intervalMs, hold: await admit(croft, project, BY_ITSELF) };
}

/** The step may have waited long for a slot, so it decides afresh. */
async function sweepIfDue(croft: Croft, key: string): Promise<void> {
  const project = croft.tree.read(key);
  const observed = project && (await observe(croft, project));
  const reason = observed && decideSweep(project, observed, croft.now(), croft.timings).start;
  if (!reason || (reason === 'due' && !(await admitAndCount(croft, project, BY_ITSELF)))) return;
  const before = observed.state.failure?.count;
  await sweep(croft, project, { byHand: reason === 'asked' }).catch(async (error: unknown) => {
    // A failure on record is retried and shown by the plan. Any other is the loop's to report.
    const recorded = readSweepState(croft.stateDir, key).failure?.count !== before;
    if (recorded || croft.stopping.aborted) return;
    if (!isRefusalError(error)) throw error;
    if (reason === 'due') await uncountRun(croft);
    if (reason === 'asked') await updateSweepState(croft.stateDir, key, (state) => void (state.requested = true));
  });
}

function sweepStep(key: string, reason: Reason): Step {
  return {
    kind: 'sweep',
    description: `Sweep ${slugOf(key)}: ${REASONS[reason]}`,
    lane: 'model',
    run: (croft) => sweepIfDue(croft, key),
  };
}

const sweepController = projectController({
  name: 'sweep',
  observe,
  plan(project, observed, now, timings) {
    if (!observed) return { steps: [] };
    const { start, ...rest } = decideSweep(project, observed, now, timings);
    return { ...rest, steps: start ? [sweepStep(project.key, start)] : [] };
  },
});

export const notesControllers: Controllers = { project: [sweepController], root: [newProjectsController] };
