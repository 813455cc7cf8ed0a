/** The paths in Claude Code's permission rules. They guard against mistakes, where no confinement holds a run. */
export interface PathRules {
  /** Absolute patterns of the files that no tool or plain shell command may change. */
  protectedPaths: string[];
  /** The same for the files that may not even be read. */
  secretPaths: string[];
  /** Beside its working directory. */
  writableDirs: string[];
  readableDirs: string[];
}

/** Makes a path match itself in a permission rule, which follows gitignore syntax. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[\]]/g, '\\$&');
}

/** What needs no permission in a container that holds a run to its policy. */
export const CONTAINED_TOOLS = ['Bash', 'Monitor', 'Read', 'Edit', 'WebFetch', 'WebSearch'];
