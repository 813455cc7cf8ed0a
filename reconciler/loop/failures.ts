import { hintOf, messageOf } from '../../schema/error.ts';
import { type Problem, problemIn } from '../../schema/problem.ts';
import { fileIn } from '../adapters/tree/layout.ts';

const LAST_RETRY_MS = 300_000;

export interface Failure {
  attempts: number;
  retryAt: number;
  problem: Problem;
}

/** How long to wait after so many failures of the same thing. Each one doubles the wait. */
export function retryDelay(attempts: number, firstMs: number): number {
  return Math.min(firstMs * 2 ** (attempts - 1), LAST_RETRY_MS);
}

/** `what` is the description of the step that failed. */
export function failureProblem(key: string, what: string, error: unknown): Problem {
  const message = `could not ${what.replace(/^./, (first) => first.toLowerCase())}: ${messageOf(error)}`;
  const hint = `${hintOf(error) ?? ''} Croft will try again.`.trim();
  return problemIn(fileIn(key), 'error', 'step_failed', message, hint);
}
