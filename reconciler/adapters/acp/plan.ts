/** What Croft hands to the process that holds one engine's pipes. */
import type { EngineSpec } from '../../../schema/engines.ts';
import type { Command } from '../shell/environment.ts';
import type { Rights } from './rights.ts';

/** All that it takes to start an engine and open a session. */
export interface Start extends Pick<EngineSpec, 'name' | 'model' | 'advice'> {
  /** Its `env` is added to the holder's own, so that no credential is written to a file. */
  command: Command;
  patienceMs: number;
  /** Croft's MCP server, as words. */
  tools?: string[];
}

export interface Plan {
  start: Start;
  chat: string;
  transcript: string;
  /** Where it reports, and takes its messages. */
  signalsDir: string;
  nudgeFile: string;
  /** Gets a line for each call of one of Croft's tools. */
  callsFile: string;
  /** Goes before the first prompt of each session. */
  brief: string;
  /** Follows the brief where the chat has turns that the session lacks. */
  recap?: string;
  rights: Rights;
}
