/** Where work is done: a project's checkout, its sidecar .gitignore, each run's assignment, and the worktrees. */
export {
  type Assignment,
  findRepo,
  isForTask,
  isIsolated,
  type Isolated,
  isolatedAssignment,
  repoDirOf,
  requireRepo,
  reviewAssignment,
  rosterAssignment,
  rosterDir,
  sharedAssignment,
  taskAssignment,
  worktreeRootOf,
  worktreeRepoOf,
} from './assignment.ts';
export { checkCheckout, checkoutControllers, cloneCheckout } from './checkout.ts';
export {
  checkpoint,
  findUncommittable,
  holdsCopies,
  readWork,
  rebaseWork,
  switchTo,
  withoutPrepared,
} from './checkpoint.ts';
export { setUpWorktree, type WorktreeSetup } from './set-up.ts';
export { listLeftOut } from './left-out.ts';
export { baseOf, makeWorktree, openWorktree, prepareWorktree, worktreeRange } from './make.ts';
export { isAmong, noteGenerated } from './prepared.ts';
export { listWorktrees, readWorktree, type WorktreeEntry, worktreesKeeper } from './registry.ts';
export {
  baseHolds,
  forceRemoveWorktree,
  releaseBranch,
  type Released,
  releaseRosterWorktree,
  removeWorktreeIfSaved,
} from './remove.ts';
export { portsOf, reserveWorktree } from './reserve.ts';
export { reuseWorktree } from './reuse.ts';
export { addIgnoreLines } from './sidecar.ts';
export { withGitDir } from './stand-in.ts';
