/** `croft try`: a throw-away checkout of a task's head. What runs there is the agent's code, so it is confined like the check. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CroftError } from '../../../schema/error.ts';
import type { Command } from '../../adapters/shell/environment.ts';
import { isAlive } from '../../adapters/state/process.ts';
import type { Croft } from '../../croft.ts';
import { withCommand, worktreeSetupOf } from '../runs/index.ts';
import {
  forceRemoveWorktree,
  isIsolated,
  type Isolated,
  isolatedAssignment,
  listWorktrees,
  portsOf,
  prepareWorktree,
  worktreeRepoOf,
} from '../worktrees/index.ts';
import { describeTask } from './list.ts';
import { isRecorded } from './observe.ts';
import { taskRange } from './range.ts';
import type { TaskState } from './state.ts';
import { assignmentOf } from './terms.ts';

export interface Try {
  /** A shell command, which gets this terminal. */
  script: string;
  onReady: (place: { dir: string; head: string; ports: number[] }) => void;
}

async function runHere({ file, args, cwd, env }: Command, signal: AbortSignal): Promise<number> {
  const child = spawn(file, args, { cwd, env, stdio: 'inherit' });
  const end = (): boolean => child.kill();
  signal.addEventListener('abort', end);
  const [status] = (await once(child, 'exit')) as [number | null];
  signal.removeEventListener('abort', end);
  return status ?? 1;
}

/** Gives the exit status. */
export async function tryTask(croft: Croft, taskState: TaskState, { script, onReady }: Try): Promise<number> {
  const { task } = taskState;
  const { project } = task;
  const { address, head, status } = describeTask(taskState);
  if (head === null || !(await taskRange(croft, taskState, { isLive: true })))
    throw new CroftError('conflict', `${address} is ${status}, and has no commit to try on this machine`);
  const checkoutOf = (name: string): Isolated => isolatedAssignment(project, 'try', { name });
  for (const { key, name } of listWorktrees(croft)) {
    const owner = key === project.key ? /^\.try-(\d+)$/.exec(name)?.[1] : undefined;
    if (owner !== undefined && !isAlive(Number(owner))) await forceRemoveWorktree(croft, checkoutOf(name));
  }

  const checkout = checkoutOf(`.try-${process.pid}`);
  const source = isRecorded(task) ? assignmentOf(task) : undefined;
  const lender = source && isIsolated(source) ? worktreeRepoOf(croft, source) : undefined;
  try {
    const worktreeSetup = { ...worktreeSetupOf(croft, checkout, croft.stopping), lender };
    const ports = portsOf(await prepareWorktree(croft, checkout, worktreeSetup, head));
    onReady({ dir: checkout.dir, head, ports });
    return await withCommand(croft, checkout, script, { serves: ports }, (command) => runHere(command, croft.stopping));
  } finally {
    await forceRemoveWorktree(croft, checkout);
  }
}
