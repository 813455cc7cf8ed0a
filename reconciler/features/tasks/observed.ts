/** What one look at a project's tasks shows. Plans and reasons are pure functions of this. */
import type { Finding } from '../../../schema/evidence.ts';
import type { Problem } from '../../../schema/problem.ts';
import type { Project } from '../../../schema/project.ts';
import type { TaskClaim } from '../claims/index.ts';
import type { RunState } from '../engines/index.ts';
import type { Hold } from '../runs/index.ts';
import type { Dependency } from './after.ts';
import type { FoundFile } from './files.ts';
import type { Intent } from './intent.ts';
import type { PullWatch, Rehearsal, TaskRecord, TaskWait } from './record.ts';

export interface ObservedBranch {
  tip?: string;
  baseTip: string;
  /** The base's name, if that holds its work. */
  mergedInto?: string;
}

export type ClaimState =
  /** It is queued, and this machine may claim it. */
  | 'free'
  /** It is queued, and this machine has claimed it. */
  | 'won'
  /** This machine has claimed it, and is no longer to start it. */
  | 'unused'
  /** Another machine has it. */
  | 'taken'
  /** Another machine has it, and this one has yet to let go. */
  | 'lost';

export interface ObservedTask {
  project: Project;
  name: string;
  /** The id of its worker's run. */
  id: string;
  file?: FoundFile;
  record?: TaskRecord;
  /** Its file's, and what else keeps it from being acted on. */
  problems: Problem[];
  intent?: Intent;
  /** Empty for a task that is over. */
  after: Dependency[];
  /** When its file was saved, or removed. */
  savedAt: number;
  /** Its file names this machine, which has no record of it. */
  isStray?: boolean;
  /** The task whose chat its file names: it is a copy of that, or that under a new name. */
  origin?: { name: string; hasFile: boolean; isCleared: boolean };
  /** A command or a trigger queued it, so its start does not count against `maxUnattendedRuns`. */
  isQueuedByCommand?: boolean;
  /** Both are absent where the workspace has no remote. */
  claim?: TaskClaim;
  claimState?: ClaimState;
  /**
   * Why its last try to start failed, and when to try again. Either the claim failed, or its parents' work could not
   * be joined.
   */
  startWait?: TaskWait;
  /** Its worker. */
  workerState?: RunState;
  /** Set while a reviewer has a run or a checkout. */
  reviewer?: { run?: RunState };
  /** While its worker is at work: when its time and cost are next to be counted. */
  meterAt?: number;
  /** Where its branch and base stand. Read only while its `head` waits for a person. */
  branchState?: ObservedBranch;
  /** What the last rehearsal has found of its `head`, where its findings say something else. */
  rehearsed?: Finding[];
  /** The commit of a `git revert` that has undone its landing or its revert, and is not noted yet. */
  revertedBy?: string;
  /** How its pull request stood when GitHub was last asked, and why it could not be asked since. */
  pullStamp?: string;
  pullFailure?: string;
}

export type RecordedTask = ObservedTask & { record: TaskRecord };

export interface Backlog {
  project: Project;
  machine: string;
  /** The names of the other machines in croft.yaml. */
  listed?: string[];
  tasks: ObservedTask[];
  problems: Problem[];
  /** Why no task's file is acted on or written just now, such as a rebase of the workspace. */
  workspaceHold?: string;
  /**
   * By engine, why a queued task may not start. `uncountedHold` is for a task that is exempt from
   * `maxUnattendedRuns`.
   */
  holds?: Map<string, { hold?: Hold; uncountedHold?: Hold }>;
  /** Tasks would share one folder. */
  hasNoRepo?: boolean;
  rehearsal?: Rehearsal;
  watch?: PullWatch;
  /** Pause holds a rehearsal too. */
  isPaused?: boolean;
}
