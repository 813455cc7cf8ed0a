import type { ChangedFile } from '../files.ts';
import type { Reach } from './reach.ts';

/** A file that has a say in the check. */
export interface CheckFile {
  file: ChangedFile;
  /** Set where the diff alone shows that the check has changed. */
  message?: string;
  line?: number;
  /** Its text for the run of the base's check. Absent: as the base has it. */
  restored?: string;
}

export interface Context {
  reach: Reach;
  /** The files that the change adds, and those that it removes. */
  added: string[];
  removed: string[];
  /** The `moduleOf` each of the base's modules that it leaves in place. */
  modules: Set<string>;
  isTest: (path: string) => boolean;
}

export const isRun = ({ runs }: { runs?: RegExp }, { commands }: Reach): boolean => runs?.test(commands) ?? true;
