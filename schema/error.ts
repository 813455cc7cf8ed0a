export type ErrorCode = 'invalid' | 'not_found' | 'exists' | 'conflict' | 'forbidden' | 'too_large' | 'unavailable';

/** A refusal that a person can act on. The CLI prints it with no stack; HTTP gives it a status. */
export class CroftError extends Error {
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, hint?: string) {
    super(message);
    this.name = 'CroftError';
    this.code = code;
    this.hint = hint;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a system call failed with one of these codes, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
