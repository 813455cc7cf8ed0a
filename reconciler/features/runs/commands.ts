/** `setup` and `check`: the person's own commands, run where and as an agent would be. */
import { mkdir } from 'node:fs/promises';
import { CroftError } from '../../../schema/error.ts';
import { oneLine } from '../../../schema/words.ts';
import { cutMiddle, type Ran, runGuarded } from '../../adapters/shell/command.ts';
import { type Command, RUN_MARKER } from '../../adapters/shell/environment.ts';
import { withScratch } from '../../adapters/state/scratch.ts';
import type { Croft } from '../../croft.ts';
import { mask, rememberSecretsIn } from '../secrets/index.ts';
import { type Assignment, isIsolated, prepareWorktree, withGitDir, type WorktreeSetup } from '../worktrees/index.ts';
import { HoldError, trustHold } from './admit.ts';
import { isCovered, requireConfinement } from './confinement.ts';
import { policyOf, type PolicyOptions, withheldFromCommands, worktreeEnv } from './policy.ts';

const SHOWN_OF_START = 2000;
const SHOWN_OF_END = 6000;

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

export interface CommandOptions {
  signal: AbortSignal;
  /** A git folder that it may write, which takes the place of its worktree's while it runs. */
  standIn?: string;
  /** Is given all that it printed, masked. */
  onOutput?: (output: string, failure?: string) => void;
}

/** Gives `use` the script as a command that is confined as the project asks. */
export function withCommand<Result>(
  croft: Croft,
  assignment: Assignment,
  script: string,
  { standIn, serves }: Pick<CommandOptions, 'standIn'> & Pick<PolicyOptions, 'serves'>,
  use: (command: Command) => Promise<Result>,
): Promise<Result> {
  const { project, dir: cwd } = assignment;
  return withScratch(croft.stateDir, async (dir) => {
    const hold = trustHold(croft, project, project.workingDir);
    if (hold) throw new HoldError(hold);
    const confinement = await requireConfinement(croft, assignment, 'command', dir);
    const withheld = withheldFromCommands(croft, project);
    const given = Object.entries(croft.claude(project).env).filter(([name]) => !withheld.includes(name));
    const env = { ...Object.fromEntries(given), ...worktreeEnv(croft, assignment), [RUN_MARKER]: 'command' };
    const command = { file: '/bin/sh', args: ['-c', script], cwd, env };
    const write = standIn === undefined ? [] : [standIn];
    const options = { dir, isCovered: isCovered(assignment, 'command'), write, serves };
    const confined = await confinement?.wrap(command, await policyOf(croft, assignment, options));
    const run = (): Promise<Result> => use(confined?.command ?? command).finally(confined?.end);
    return standIn !== undefined && isIsolated(assignment) ? withGitDir(croft, assignment, standIn, run) : run();
  });
}

/** What it printed comes back masked. Of a long output that is the start and the end, since a failure may be at either. */
export async function runCommand(
  croft: Croft,
  assignment: Assignment,
  script: string,
  { signal, standIn, onOutput }: CommandOptions,
): Promise<Ran> {
  const { project } = assignment;
  const { failure, output } = await withCommand(croft, assignment, script, { standIn }, (command) =>
    runGuarded(command, project.worktree.timeoutMinutes * 60_000, signal),
  );
  const masked = await mask(croft, project, output);
  onOutput?.(masked, failure);
  return { failure, output: cutMiddle(masked, SHOWN_OF_START, SHOWN_OF_END, 'The middle of the output is left out.') };
}

export async function runSetup(
  croft: Croft,
  assignment: Assignment,
  command: string,
  options: CommandOptions,
): Promise<void> {
  const { failure, output } = await runCommand(croft, assignment, command, options);
  if (failure !== undefined) throw new SetupError(command, failure, output);
}

/** What a worktree of this assignment is given. Its `setup` throws a SetupError if it fails. */
export function worktreeSetupOf(croft: Croft, assignment: Assignment, signal: AbortSignal): WorktreeSetup {
  const { setup: command } = assignment.project.worktree;
  const onCopy = (files: string[]): Promise<void> => rememberSecretsIn(croft, files);
  if (command === undefined) return { onCopy };
  return { onCopy, setup: { command, run: () => runSetup(croft, assignment, command, { signal }) } };
}

/** Makes an assignment's directory and sets it up, unless that is done. A new worktree starts from `at`, if that is given. */
export async function prepareAssignment(
  croft: Croft,
  assignment: Assignment,
  signal = croft.stopping,
  at?: string,
): Promise<void> {
  const { project, dir } = assignment;
  if (isIsolated(assignment)) await prepareWorktree(croft, assignment, worktreeSetupOf(croft, assignment, signal), at);
  else if (dir !== project.workingDir) await mkdir(dir, { recursive: true });
}
