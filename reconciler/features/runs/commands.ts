/** `setup` and `check`: the person's own commands, run where and as an agent would be. */
import { mkdir } from 'node:fs/promises';
import { CroftError } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import { type Ran, runGuarded } from '../../adapters/shell/command.ts';
import { RUN_MARKER } from '../../adapters/shell/environment.ts';
import type { Croft } from '../../croft.ts';
import { mask, rememberSecretsIn } from '../secrets/index.ts';
import { type Assignment, type Furnishing, isIsolated, prepareWorktree } from '../worktrees/index.ts';
import { HoldError, trustHold } from './admit.ts';
import { requireConfinement } from './confinement.ts';
import { policyOf, withheldFromCommands, worktreeEnv } from './policy.ts';

const SHOWN_CHARACTERS = 8000;

export class SetupError extends CroftError {
  readonly command: string;
  readonly failure: string;
  readonly output: string;

  constructor(command: string, failure: string, output: string) {
    super(
      'invalid',
      `The set-up "${oneLine(command, 80)}" ${failure}`,
      output === '' ? undefined : `It ended: ${output.split('\n').slice(-5).join('\n').slice(-500)}`,
    );
    this.command = command;
    this.failure = failure;
    this.output = output;
  }
}

/** What it printed comes back masked. */
export async function runCommand(
  croft: Croft,
  assignment: Assignment,
  script: string,
  signal: AbortSignal,
): Promise<Ran> {
  const { project, role, dir: cwd } = assignment;
  const hold = trustHold(croft, project, project.workingDir);
  if (hold) throw new HoldError(hold);
  // Under a role of its own, since the agent may be running too.
  const confinement = await requireConfinement(croft, { project, role: `${role}-command` });
  const withheld = withheldFromCommands(croft, project);
  const given = Object.entries(croft.claude(project).env).filter(([name]) => !withheld.includes(name));
  const env = { ...Object.fromEntries(given), ...worktreeEnv(croft, assignment), [RUN_MARKER]: 'command' };
  const command = { file: '/bin/sh', args: ['-c', script], cwd, env };
  const confined = await confinement.wrap(command, policyOf(croft, assignment));
  try {
    const { failure, output } = await runGuarded(confined.command, project.worktree.timeoutMinutes * 60_000, signal);
    return { failure, output: (await mask(croft, project, output)).slice(-SHOWN_CHARACTERS) };
  } finally {
    await confined.end();
  }
}

/** What a worktree of this assignment is given. Its `setup` throws a SetupError if it fails. */
export function furnishingOf(croft: Croft, assignment: Assignment, signal: AbortSignal): Furnishing {
  const { setup: command } = assignment.project.worktree;
  const onCopy = (files: string[]): Promise<void> => rememberSecretsIn(croft, files);
  if (command === undefined) return { onCopy };
  const run = async (): Promise<void> => {
    const { failure, output } = await runCommand(croft, assignment, command, signal);
    if (failure !== undefined) throw new SetupError(command, failure, output);
  };
  return { onCopy, setup: { command, run } };
}

/** Makes an assignment's directory and sets it up, unless that is done. A new worktree starts from `at`, if that is given. */
export async function prepareAssignment(
  croft: Croft,
  assignment: Assignment,
  signal = croft.stopping,
  at?: string,
): Promise<void> {
  const { project, dir } = assignment;
  if (isIsolated(assignment)) await prepareWorktree(croft, assignment, furnishingOf(croft, assignment, signal), at);
  else if (dir !== project.workingDir) await mkdir(dir, { recursive: true });
}
