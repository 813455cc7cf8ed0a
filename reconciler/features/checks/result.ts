import * as z from 'zod';
import type { Project } from '../../../schema/project.ts';
import { oneLine } from '../../../schema/words.ts';
import { fingerprint } from '../../adapters/state/stamp.ts';
import { commandTerms } from '../runs/index.ts';

export const checkResultSchema = z.object({
  kind: z.enum(['check', 'setup', 'hook']).default('check'),
  /** The shell command, or the name of the hook. */
  command: z.string(),
  /** Why it failed, as the end of a sentence. Absent if it passed. */
  failure: z.string().optional(),
  /** What it printed. Of a long output, the start and the end. */
  output: z.string(),
  /** The `checkKey` under which it ran. */
  key: z.string().optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

/** All that a check's result depends on. A result with another key says nothing about today's check. */
export function checkKey(project: Project, tree: string, check: string | undefined): string {
  return fingerprint([tree, check, project.worktree.setup, commandTerms(project)]);
}

/** As a clause, such as: the check "npm test" exited with status 1. */
export function describeFailure({ kind, command, failure }: CheckResult): string {
  const name = oneLine(command, 80);
  return `the ${{ check: `check "${name}"`, setup: `set-up "${name}"`, hook: `${name} hook` }[kind]} ${failure}`;
}
