/** Each action as a step. A step looks afresh before it acts, since its plan may be a moment old. */
import { existsSync } from 'node:fs';
import { explainError, hintOf } from '../../../../schema/error.ts';
import { slugOf } from '../../../../schema/names.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import type { Croft } from '../../../croft.ts';
import type { Step } from '../../../loop/controller.ts';
import type { Engine } from '../../engines/index.ts';
import { arrive } from '../moving.ts';
import { type ActionKind, nextFor } from '../next.ts';
import { glanceAt, type ObservedTask, observeTask, type RecordedTask } from '../observe.ts';
import type { TaskStanding } from '../queue.ts';
import { recordFile, statusOf } from '../record.ts';
import { advance, amend, tell, waitAndRetry, writeFileOf } from '../write.ts';
import { approve, withdraw } from './approve.ts';
import { checkWork } from './check.ts';
import { claimTask, letGo, releaseClaim } from './claim.ts';
import { clearAway, pushWork, stopTask } from './end.ts';
import { followPull, landWork, noteLanded } from './land.ts';
import { halt, meter } from './limits.ts';
import { prepare } from './prepare.ts';
import { dismissReviewer, endReview, startReviewer } from './reviewer.ts';
import { noteCheckedTree } from './save.ts';
import { adoptTask, renameTask, startTask } from './start.ts';
import type { StepContext } from './step.ts';
import { askToGoOn, closeRuns, endTurn, failTask, openWorker, resumeTask } from './turn.ts';

type Act = (context: StepContext, task: RecordedTask) => Promise<unknown> | void;

interface Action {
  says: string;
  act: Act;
  /** It runs beside the pass. A person can call it off, and its failure is the task's reason to wait. */
  slow?: true;
  /** It runs beside the pass, and no more. */
  aside?: true;
  quiet?: true;
}

const ACTIONS: Record<ActionKind, Action> = {
  claim: { says: 'Claim %: it is queued, and there is room', act: claimTask, aside: true },
  release: { says: 'Give back the claim on %, which is not to start here', act: releaseClaim, aside: true },
  'let-go': { says: 'Let go of %, which another machine has now', act: letGo, aside: true },
  arrive: { says: 'Take up %, which has been moved here', act: arrive },
  upgrade: { says: 'Note what a check has left in the worktree of %', act: noteCheckedTree, quiet: true },
  start: { says: 'Start %: it is queued, and there is room', act: startTask },
  adopt: { says: 'Take % up again from its file', act: adoptTask },
  replace: {
    says: 'Take % for a new one',
    act: ({ croft }, { project, name }) => recordFile(croft, project.key, name).remove(),
  },
  rename: { says: 'Carry % on under its new name', act: renameTask },
  write: {
    says: 'Write in the file of % how it stands',
    act: ({ croft }, task) => writeFileOf(croft, task),
    quiet: true,
  },
  restore: { says: 'Put back what the file of % has lost', act: ({ croft }, task) => advance(croft, task, {}) },
  'note-removal': {
    says: 'Note that the file of % has gone',
    act: ({ croft }, task) => amend(croft, task, () => ({ removed: 'finished' })),
    quiet: true,
  },
  approve: { says: 'Note that % is approved', act: approve },
  withdraw: {
    says: 'Take % back to review',
    act: ({ croft }, task) => withdraw(croft, task, { say: ['Its approval was taken back.'] }),
  },
  stop: { says: 'Stop %, as its file asks', act: stopTask },
  prepare: { says: 'Ready the directory of %, and tell its agent what to do', act: prepare, slow: true },
  open: { says: 'Give % its agent', act: openWorker, quiet: true },
  park: { says: 'Let the agent of % give up its place', act: ({ engine }, { id }) => engine.park(id), quiet: true },
  meter: { says: 'Count the time and the cost of %', act: meter, quiet: true },
  halt: { says: 'Stop %: it has reached a limit', act: halt, slow: true },
  'end-turn': { says: 'Note that the agent of % has ended its turn', act: endTurn, quiet: true },
  'go-on': { says: 'Ask the agent of % to go on: its turn was cut short', act: askToGoOn },
  'give-up': {
    says: 'Fail %: its message did not go in',
    act: ({ croft }, task) => failTask(croft, task, 'its message did not reach its agent', task.run?.promptFailure),
  },
  resume: { says: 'Take % back to running, on a message', act: resumeTask },
  recheck: {
    says: 'Check % again: its branch has moved',
    act: ({ croft }, task) =>
      advance(croft, task, { event: { type: 'edited' }, say: ['Its branch has moved, so it is checked again.'] }),
  },
  check: { says: 'Commit and check the work of %', act: checkWork, slow: true },
  'start-reviewer': { says: 'Have a reviewer read the work of %', act: startReviewer, slow: true },
  'end-review': { says: 'Note what the reviewer of % has said', act: endReview, slow: true },
  'dismiss-reviewer': { says: 'Let the reviewer of % go', act: dismissReviewer, slow: true, quiet: true },
  land: { says: 'Land %', act: landWork, slow: true },
  'follow-pull': { says: 'Ask about the pull request of %', act: followPull, slow: true },
  'note-merge': {
    says: 'Note that % was merged by hand',
    act: ({ croft }, task) =>
      noteLanded(croft, task, 'It was merged by hand.', { base: task.branch?.mergedInto ?? '' }),
  },
  close: { says: 'End the agent of %', act: closeRuns },
  clear: { says: 'Remove the worktree of %, and its branch if the base holds that', act: clearAway, slow: true },
  push: { says: 'Push what % has landed', act: pushWork, slow: true },
};

/** A wish must have settled before it ends a set-up or a check. */
function isCalledOff(croft: Croft, { project: { key }, name }: ObservedTask): boolean {
  const project = croft.tree.get(key);
  if (!project || !existsSync(project.dir)) return true;
  const { wish, savedAt, record } = glanceAt(croft, project, name);
  if (record?.moving !== undefined) return true;
  return wish !== undefined && wish !== 'approved' && Math.abs(Date.now() - savedAt) > croft.timings.settleMs;
}

async function waitAfter(croft: Croft, task: RecordedTask, error: unknown): Promise<void> {
  const reason = explainError(error);
  // A hint says what a person can do about it.
  const needsPerson = statusOf(task.record) === 'approved' && hintOf(error) !== undefined;
  await waitAndRetry(croft, task, reason, needsPerson);
  if (needsPerson && !task.record.wait?.needsPerson) tell(croft, task, 'waiting', reason);
}

async function runSlow({ croft, engine }: StepContext, task: RecordedTask, act: Act): Promise<void> {
  const calledOff = new AbortController();
  const watch = setInterval(() => {
    void repoHold(croft.root, croft.env)
      .then((held) => held === undefined && isCalledOff(croft, task) && calledOff.abort())
      .catch(() => {});
  }, croft.timings.gatherMs);
  const signal = AbortSignal.any([croft.stopping, calledOff.signal]);
  try {
    await act({ croft, engine, signal }, task);
  } catch (error) {
    if (!signal.aborted) await waitAfter(croft, task, error);
  } finally {
    clearInterval(watch);
  }
}

export function stepFor(engine: Engine, { task, settles }: TaskStanding, kind: ActionKind): Step {
  const {
    project: { key },
    name,
  } = task;
  const { says, act, slow, aside, quiet } = ACTIONS[kind];
  return {
    kind,
    subject: name,
    description: says.replace('%', `the task ${slugOf(key)}/${name}`),
    lane: (slow ?? aside) && 'tasks',
    quiet: quiet ?? (task.record?.wait ?? task.unclaimed) !== undefined,
    savedAt: settles ? task.savedAt : undefined,
    settle: kind === 'start' || kind === 'claim' ? key : undefined,
    async run(croft) {
      const project = croft.tree.read(key);
      // The actions that come without a record ask for none.
      const fresh = project && ((await observeTask(croft, engine, project, name)) as RecordedTask);
      if (!fresh || (settles && fresh.savedAt !== task.savedAt)) return;
      const { action } = nextFor(fresh, await repoHold(croft.root, croft.env), croft.now());
      if (action !== (kind === 'claim' ? 'start' : kind)) return;
      if (kind === 'start' && fresh.claimState !== task.claimState) return;
      const context = { croft, engine, signal: croft.stopping };
      await (slow ? runSlow(context, fresh, act) : act(context, fresh));
    },
  };
}
