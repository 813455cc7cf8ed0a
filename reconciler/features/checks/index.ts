/** Checks: the project's check and the repository's hooks, run in a checkout of the commit. */
export { type Pool, trimCheckouts } from './checkout.ts';
export { hooksPath } from './hooks.ts';
export { CheckLog } from './log.ts';
export { checkKey, type CheckResult, checkResultSchema, describeFailure } from './result.ts';
export { resultOfSetup, type Verified, verify } from './verify.ts';
export { checkTree, forgetFailures } from './known.ts';
