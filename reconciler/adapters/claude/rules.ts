/** A policy as the paths of Claude Code's permission rules. */
import { join } from 'node:path';
import type { Policy, Protected } from '../shell/policy.ts';

export interface PathRules {
  /** Absolute patterns of the files that no tool or shell command may change. */
  protectedPaths: string[];
  /** The same for task files. */
  taskPaths: string[];
  /** The same for the files that may not even be read. */
  secretPath: string[];
  writableDirs: string[];
  readableDirs: string[];
}

/** Makes a path match itself in a permission rule, which follows gitignore syntax. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[\]]/g, '\\$&');
}

/** There is no rule for `cwd`, which Claude Code gives by itself, nor for git's folder, which it guards itself. */
export function pathRulesOf({ write, read, protect, hide }: Policy, cwd: string): PathRules {
  const patternsOf = (wanted: Protected['kind']): string[] =>
    protect.filter(({ kind }) => kind === wanted).map(({ dir, pattern }) => join(literalPattern(dir), pattern));
  return {
    protectedPaths: patternsOf('settings'),
    taskPaths: patternsOf('tasks'),
    secretPath: hide.map((dir) => join(literalPattern(dir), '**')),
    writableDirs: write.filter((dir) => dir !== cwd),
    readableDirs: read,
  };
}
