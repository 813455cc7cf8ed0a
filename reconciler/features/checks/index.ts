/** Checks: the project's check and the repository's hooks, run in a checkout of the commit. */
export { type Pool, trimCheckouts } from './checkout.ts';
export { checkKey, type CheckResult, checkResultSchema, describeFailure } from './result.ts';
export { resultOfSetup, verify } from './verify.ts';
