/** `holder <plan> <program> [argument...]` runs a program, confined, in the current directory. */
import { messageOf } from '../../../schema/error.ts';
import { hold } from '../../adapters/sandbox/holder.ts';
import { readPlan } from '../../adapters/sandbox/plan.ts';
import { withoutCredentials } from '../../features/secrets/index.ts';

const CANNOT_RUN = 126;

async function main([planFile = '', file = '', ...args]: string[]): Promise<number> {
  const plan = readPlan(planFile);
  // GIT_DIR keeps git from working outside, and is not meant for what runs inside.
  const { CROFT_NODE_OPTIONS, CROFT_OWNER, GIT_DIR: _, ...inherited } = process.env;
  const env = withoutCredentials(
    { ...inherited, NODE_OPTIONS: CROFT_NODE_OPTIONS || undefined },
    plan.policy.variables,
  );
  const owners = [process.ppid, Number(CROFT_OWNER)].filter(Boolean);
  return hold(plan, { file, args, cwd: process.cwd(), env }, owners);
}

main(process.argv.slice(2)).then(
  (status) => process.exit(status),
  (error: unknown) => {
    console.error(`Croft's sandbox could not start: ${messageOf(error)}`);
    process.exit(CANNOT_RUN);
  },
);
