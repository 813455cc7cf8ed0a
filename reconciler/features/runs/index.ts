/** Runs: whether Claude Code may start, and how it is launched. */
export type { Hold } from '../../../schema/hold.ts';
export {
  accountHold,
  admit,
  admitAndCount,
  type Cause,
  HoldError,
  isRefusal,
  isRefusalError,
  limitHold,
  MAX_REFUSALS,
  planHeld,
  projectHold,
  refuseIf,
  trustAdvice,
  unlessRefusal,
} from './admit.ts';
export { countRun, uncountRun } from './budget.ts';
export { collectChat, copyOut, describeClash, findClash, isLinked, linksKeeper } from './chat-folders.ts';
export { type Lease, LEASE_POLL_MS, leaseSchema, isLive, withLease } from './lease.ts';
export { worktreeSetupOf, prepareAssignment, runCommand, runSetup, SetupError, withCommand } from './commands.ts';
export { confinementHold, isConfined } from './confinement.ts';
export { acpHold, tryEngine } from './acp.ts';
export type { Launch } from './request.ts';
export { prepareLaunch, launchSweep, waitOut } from './launch.ts';
export { type News, notify } from './notify.ts';
export { removeRunDir, describeRefusals, describeRenamed, engineHome, sandboxesKeeper } from './places.ts';
export { commandTerms } from './policy.ts';
export { allowsBypass, effectiveMode, fingerprintOf, type RunOptions } from './profile.ts';
