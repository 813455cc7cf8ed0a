/** What Croft has found out about a task's work, and the verdict that follows from that. */

/** From best to worst. */
export const VERDICTS = ['ready', 'look', 'unfinished'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The best verdict that each finding leaves possible, in the order in which findings are listed. */
export const VERDICT_OF = {
  unfinished: 'unfinished',
  'no-change': 'unfinished',
  'tests-changed': 'look',
  'check-changed': 'look',
  secret: 'look',
  protected: 'look',
  conflict: 'look',
  reviewer: 'look',
  stray: 'look',
  'left-out': 'look',
  'no-check': 'look',
  refused: 'ready',
  unproved: 'ready',
  proved: 'ready',
} as const satisfies Record<string, Verdict>;

export type FindingCode = keyof typeof VERDICT_OF;
export const FINDING_CODES = Object.keys(VERDICT_OF) as [FindingCode, ...FindingCode[]];

export interface Finding {
  code: FindingCode;
  message: string;
  /** From the top of the repository. */
  file?: string;
  /** In the file as the work leaves it. */
  line?: number;
}

export function verdictOf(findings: Finding[]): Verdict {
  return VERDICTS.findLast((verdict) => findings.some(({ code }) => VERDICT_OF[code] === verdict)) ?? 'ready';
}

export function placeOf({ file, line }: Pick<Finding, 'file' | 'line'>): string | undefined {
  return file === undefined || line === undefined ? file : `${file}:${line}`;
}
