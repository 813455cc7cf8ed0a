/** Where work is done: a project's checkout, its sidecar .gitignore, each run's assignment, and the worktrees. */
export {
  type Assignment,
  findRepo,
  isIsolated,
  type Isolated,
  isolatedAssignment,
  repoDirOf,
  requireRepo,
  rosterAssignment,
  rosterDir,
  sharedAssignment,
  taskAssignment,
  topOf,
  worktreeOf,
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
export { furnish, type Furnishing } from './furnish.ts';
export { listLeftOut } from './left-out.ts';
export { baseOf, makeWorktree, openWorktree, prepareWorktree, worktreeRange } from './make.ts';
export { noteGenerated } from './prepared.ts';
export { listWorktrees, readWorktree, type Worktree, worktreesKeeper } from './registry.ts';
export {
  baseHolds,
  discardWorktree,
  releaseBranch,
  type Released,
  releaseRosterWorktree,
  releaseWorktree,
} from './remove.ts';
export { reserveWorktree } from './reserve.ts';
export { reuseWorktree } from './reuse.ts';
export { addIgnoreLines } from './sidecar.ts';
export { withGitDir } from './stand-in.ts';
