/** Bubblewrap on Linux and Seatbelt on macOS, by way of Anthropic's sandbox runtime. */
import { dirname, join } from 'node:path';
import { CroftError } from '../../../schema/error.ts';
import { holderScript } from '../../package.ts';
import type { Confined, Confinement } from '../shell/confinement.ts';
import type { Command } from '../shell/environment.ts';
import { makeDir, writeAtomic } from '../state/disk.ts';
import { onThisMachine } from './machine.ts';
import type { Plan } from './plan.ts';
import { checkSandbox } from './requirements.ts';

/** Where one run's confinement keeps its files. The run itself cannot reach them. */
export interface Place {
  dir: string;
  refusedFile: string;
}

// The holder starts outside, in a folder that the run has written, where an option could make Node load a file.
const WITHOUT_OPTIONS = 'CROFT_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec "$@"';

/** The command that runs one of Croft's own scripts. */
export const nodeCommand = (...args: string[]): Pick<Command, 'file' | 'args'> => ({
  file: '/bin/sh',
  args: ['-c', WITHOUT_OPTIONS, 'sh', process.execPath, ...args],
});

export async function underPlan(command: Command, dir: string, plan: Plan): Promise<Omit<Confined, 'end'>> {
  const planFile = join(dir, 'plan.json');
  makeDir(dirname(plan.refusedFile));
  await writeAtomic(planFile, JSON.stringify(plan));
  return { command: { ...command, ...nodeCommand(holderScript, planFile, command.file, ...command.args) }, planFile };
}

export function sandboxConfinement(env: Command['env'], home: string, { dir, refusedFile }: Place): Confinement {
  return {
    check: () => checkSandbox(env),
    async wrap(command, given) {
      const { policy, links } = onThisMachine(given, command.env, home);
      // The runtime would take such a path for a pattern, and drop the rule.
      const odd = [...policy.write, ...policy.protect].find((path) => /[*?[\]]/.test(path));
      if (odd !== undefined)
        throw new CroftError('invalid', `the sandbox cannot hold ${odd}, which has * ? [ or ] in it`, 'Rename it.');
      return { ...(await underPlan(command, dir, { policy, links, refusedFile })), end: async () => undefined };
    },
  };
}
