import type { Croft } from '../../../croft.ts';
import type { Engine } from '../../engines/index.ts';

/** What a step of a task is given. */
export interface StepContext {
  croft: Croft;
  engine: Engine;
  /** Aborted when Croft stops, or a person calls a slow step off. */
  signal: AbortSignal;
}

/** As much of a command's output as a task's file quotes. */
export function lastLinesOf(output = ''): string {
  const end = output.split('\n').slice(-20).join('\n').slice(-2000);
  return end === output ? end : `…\n${end}`;
}
