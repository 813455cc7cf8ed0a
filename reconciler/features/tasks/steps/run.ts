/** Each action as a step. A step looks afresh before it acts, since its plan may be a moment old. */
import { isDeepStrictEqual } from 'node:util';
import { slugOf } from '../../../../schema/names.ts';
import { repoHold } from '../../../adapters/git/hold.ts';
import type { Step } from '../../../loop/controller.ts';
import type { Engine } from '../../engines/index.ts';
import { followPull } from '../github/follow.ts';
import { publish } from '../github/publish.ts';
import { retract } from '../github/retract.ts';
import { noteLanded } from '../merge-queue/outcome.ts';
import { noteRehearsal } from '../merge-queue/rehearse.ts';
import { askRevert, followRevertPull, noteUndoing } from '../merge-queue/revert.ts';
import { arrive } from '../moving.ts';
import { type ActionKind, nextFor } from '../next.ts';
import { observeTask } from '../observe.ts';
import type { RecordedTask } from '../observed.ts';
import { endPlan } from '../plans/children.ts';
import { writePlan } from '../plans/write.ts';
import { recordFile } from '../record.ts';
import { restack } from '../stacks/restack.ts';
import type { TaskState } from '../state.ts';
import { updateTask, updateRecordOnly, writeFileOf } from '../write.ts';
import { approve, withdraw } from './approve.ts';
import { checkWork } from './check.ts';
import { claimTask, letGo, releaseClaim } from './claim.ts';
import { clearAway, closeSource, pushWork, stopTask } from './end.ts';
import { changeEngine } from './engine.ts';
import { halt, meter } from './limits.ts';
import { prepare } from './prepare.ts';
import { dismissReviewer, noteReviewerReply, openReviewer, startReviewer } from './reviewer.ts';
import { noteCheckedTree } from './save.ts';
import { runSlow } from './slow.ts';
import { adoptTask, renameTask, startTask } from './start.ts';
import type { StepContext } from './step.ts';
import { askToGoOn, closeRuns, endTurn, failTask, openWorker, resumeTask } from './turn.ts';

type Act = (context: StepContext, task: RecordedTask) => Promise<unknown> | void;

interface Action {
  says: string;
  act: Act;
  /** Runs in a side queue. A person's edit cancels it, and an error is recorded as the task's reason to wait. */
  cancellable?: true;
  /** Runs in a side queue. An edit does not cancel it, and the loop handles its errors. */
  aside?: true;
  quiet?: true;
}

/** A landing is for a whole batch. */
type OwnAction = Exclude<ActionKind, 'land'>;

const ACTIONS: Record<OwnAction, Action> = {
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
  restore: { says: 'Put back what the file of % has lost', act: ({ croft }, task) => updateTask(croft, task, {}) },
  'note-removal': {
    says: 'Note that the file of % has gone',
    act: ({ croft }, task) => updateRecordOnly(croft, task, () => ({ removed: 'finished' })),
    quiet: true,
  },
  approve: { says: 'Note that % is approved', act: approve },
  withdraw: {
    says: 'Take % back to review',
    act: ({ croft }, task) => withdraw(croft, task, { say: ['Its approval was taken back.'] }),
  },
  stop: { says: 'Stop %, as its file asks', act: stopTask },
  prepare: { says: 'Ready the directory of %, and tell its agent what to do', act: prepare, cancellable: true },
  open: { says: 'Give % its agent', act: openWorker, quiet: true },
  vacate: { says: 'End the agent of %, for another engine', act: ({ engine }, { id }) => engine.vacate(id) },
  'change-engine': { says: 'Hand % to another engine', act: changeEngine },
  park: { says: 'Let the agent of % give up its place', act: ({ engine }, { id }) => engine.park(id), quiet: true },
  meter: { says: 'Count the time and the cost of %', act: meter, quiet: true },
  halt: { says: 'Stop %: it has reached a limit', act: halt, cancellable: true },
  'end-turn': { says: 'Note that the agent of % has ended its turn', act: endTurn, quiet: true },
  'go-on': { says: 'Ask the agent of % to go on: its turn was cut short', act: askToGoOn },
  'give-up': {
    says: 'Fail %: its message did not go in',
    act: ({ croft }, task) =>
      failTask(croft, task, 'its message did not reach its agent', task.workerState?.promptFailure),
  },
  resume: { says: 'Take % back to running, on a message', act: resumeTask },
  recheck: {
    says: 'Check % again: its branch has moved',
    act: ({ croft }, task) =>
      updateTask(croft, task, { event: { type: 'edited' }, say: ['Its branch has moved, so it is checked again.'] }),
  },
  check: { says: 'Commit and check the work of %', act: checkWork, cancellable: true },
  'start-reviewer': { says: 'Have a reviewer read the work of %', act: startReviewer, cancellable: true },
  'reopen-reviewer': { says: 'Give the reviewer of % another model', act: openReviewer },
  'end-review': { says: 'Note what the reviewer of % has said', act: noteReviewerReply, cancellable: true },
  'dismiss-reviewer': { says: 'Let the reviewer of % go', act: dismissReviewer, cancellable: true, quiet: true },
  'write-plan': { says: 'Write down the tasks that % proposes', act: writePlan },
  'end-plan': { says: 'Note that the tasks of % have ended', act: endPlan },
  restack: { says: 'Move % onto the latest of what it is after', act: restack, cancellable: true },
  'note-rehearsal': { says: 'Note what a rehearsal has found of %', act: noteRehearsal },
  revert: { says: 'Note that % is to be reverted', act: askRevert },
  'follow-revert': { says: 'Ask about the pull request that reverts %', act: followRevertPull, cancellable: true },
  'note-undoing': { says: 'Note a "git revert" that concerns %', act: noteUndoing },
  publish: { says: 'Bring the pull request of % up to date', act: publish, cancellable: true },
  'follow-pull': { says: 'Read what is new on the pull request of %', act: followPull, cancellable: true },
  retract: { says: 'Withdraw the pull request of %', act: retract, cancellable: true },
  'close-issue': { says: 'Close the issue of %', act: closeSource, cancellable: true },
  'note-merge': {
    says: 'Note that % was merged by hand',
    act: ({ croft }, task) =>
      noteLanded(croft, task, 'It was merged by hand.', { base: task.branchState?.mergedInto ?? '' }),
  },
  close: { says: 'End the agent of %', act: closeRuns },
  clear: { says: 'Remove the worktree of %, and its branch if the base holds that', act: clearAway, cancellable: true },
  push: { says: 'Push what % has landed', act: pushWork, cancellable: true },
};

/** The queue may put one action in the place of another, or of none. */
const IN_PLACE_OF: Partial<Record<ActionKind, (ActionKind | undefined)[]>> = {
  claim: ['start'],
  restack: ['land'],
  publish: ['restack', undefined],
};

export function stepFor(engine: Engine, { task, debouncesFile }: TaskState, kind: OwnAction): Step {
  const {
    project: { key },
    name,
  } = task;
  const { says, act, cancellable, aside, quiet } = ACTIONS[kind];
  return {
    kind,
    subject: name,
    description: says.replace('%', `the task ${slugOf(key)}/${name}`),
    lane: (cancellable ?? aside) && 'tasks',
    quiet: quiet ?? (task.record?.wait ?? task.startWait) !== undefined,
    debounceFrom: debouncesFile ? task.savedAt : undefined,
    debounceProject: kind === 'start' || kind === 'claim' ? key : undefined,
    async run(croft) {
      const project = croft.tree.read(key);
      // The task may have no record yet. The cast is safe, because the actions chosen for such a task do not need one.
      const fresh = project && ((await observeTask(croft, engine, project, name)) as RecordedTask);
      if (!fresh || (debouncesFile && fresh.savedAt !== task.savedAt)) return;
      const { action } = nextFor(fresh, await repoHold(croft.root, croft.env), croft.now());
      if (action !== kind && !IN_PLACE_OF[kind]?.includes(action)) return;
      if (kind === 'publish' && !isDeepStrictEqual(fresh.record, task.record)) return;
      if (kind === 'start' && fresh.claimState !== task.claimState) return;
      const work = (signal: AbortSignal): unknown => act({ croft, engine, signal }, fresh);
      await (cancellable ? runSlow(croft, [fresh], work) : work(croft.stopping));
    },
  };
}
