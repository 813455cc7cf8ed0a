export type Severity = 'error' | 'warning';

export interface Place {
  /** Relative to the root, with forward slashes. */
  file: string;
  line: number;
  column: number;
}

export interface Problem extends Place {
  severity: Severity;
  /** The cause. */
  message: string;
  /** The fix. */
  hint: string;
}

/** A problem with a whole file, or with something that has no better place than its first line. */
export function problemIn(file: string, severity: Severity, message: string, hint: string): Problem {
  return { severity, file, line: 1, column: 1, message, hint };
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

export function formatPlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}
