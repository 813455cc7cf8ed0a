export type Severity = 'error' | 'warning';

/** What kind of problem it is, for code and tests, which never match on its words. */
export const PROBLEM_CODES = [
  // In the files.
  'unreadable',
  'syntax',
  'invalid_value',
  'unknown_key',
  'missing_keys',
  'slug_mismatch',
  'trigger_off',
  'trigger_not_enabled',
  'repo_changed',
  'repo_credentials',
  'not_a_project',
  'misnamed_file',
  'vanished',
  'invalid_task',
  'pin_missing',
  // Met while running.
  'step_failed',
  'not_watching',
  'repository_busy',
  'sync_failed',
  'public_remote',
  'renamed',
  'checkout_blocked',
  'credentials_not_saved',
  'path_missing',
  'chats_clash',
  'chats_unwritable',
  'bypass_not_allowed',
  'no_docker_image',
  'near_cap',
  'ceiling',
  'limited',
  'untrusted',
  'no_account',
  'unknown_status',
  'sweep_failed',
  'trigger_failed',
  'base_fails',
  'github',
  'other',
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];

export interface Place {
  /** Relative to the root, with forward slashes. */
  file: string;
  line: number;
  column: number;
}

export interface Problem extends Place {
  code: ProblemCode;
  severity: Severity;
  /** For `trigger_off`: the name of the trigger. */
  trigger?: string;
  /** The cause. */
  message: string;
  /** The fix. */
  hint: string;
}

/** A problem with a whole file, or with something that has no better place than its first line. */
export function problemIn(file: string, severity: Severity, code: ProblemCode, message: string, hint: string): Problem {
  return { code, severity, file, line: 1, column: 1, message, hint };
}

export function isError(problem: Problem): boolean {
  return problem.severity === 'error';
}

export function formatPlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}
