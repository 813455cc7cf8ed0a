/** What the merge queue is given, and what it answers. */
import * as z from 'zod';
import type { Base } from '../../adapters/git/branches.ts';
import type { CheckResult, Pool } from '../checks/index.ts';
import type { Isolated } from '../worktrees/index.ts';
import type { Item } from './join.ts';

/** The commit that a work is to become. */
export const candidateSchema = z.object({ commit: z.string() });
export type Candidate = z.infer<typeof candidateSchema>;

/** What is to land as one commit. */
export interface Work extends Item {
  assignment: Isolated;
  branch: string;
  message: string;
  /** The last line of the message, which says whose work it is. */
  trailer: string;
  /** The hooks have accepted this change with this message. */
  hasPassedHooks: boolean;
  /** The `checkKey` of a result that has passed. */
  passed?: string;
  /** From an earlier try. It may have landed already. */
  candidate?: Candidate;
  /** The commit that Croft last pushed to the remote's copy of the branch. */
  pushed?: string;
  pull?: PullTerms;
}

/** How a work is to stand as a pull request. */
export interface PullTerms {
  /** It has one already, so that a commit there which is not `pushed` is someone else's. */
  isOpen: boolean;
  /** The same, or one that has been closed. */
  wasOpen: boolean;
  /** A person has given the message, so it replaces the title. */
  hasOwnMessage: boolean;
  /** A commit of a parent's that the branch may hold, and that has not landed. */
  unlanded?: string;
  isDraft: boolean;
  body: string;
  /** The digest of the body that Croft wrote last. */
  writtenBody?: string;
  /** The branch of its parent's pull request, which takes the place of the base. */
  parent?: { branch: string; commit: string };
}

/** Works of one project, base and check, in the order in which they land. With `land: pr` it has only one. */
export interface Batch {
  works: [Work, ...Work[]];
  check?: string;
  /** A failed check counts against the task even if the base fails it too. */
  blamesTaskOnly?: boolean;
  pool: Pool;
  /** What to land on in place of the base's tip, which it must contain. */
  onto?: () => Promise<string | undefined>;
  /** Called just before anything outside Croft changes. It may keep the candidates, or throw to call the landing off. */
  onReady?: (candidates: Map<string, Candidate>) => Promise<void>;
  signal: AbortSignal;
}

export type Outcome =
  /** `commit` is absent where the base held the change already. */
  | { outcome: 'landed'; commit?: string; isPushed?: boolean }
  /** `onto` is the commit that its change was applied to. */
  | { outcome: 'proposed'; url: string; commit: string; onto: string; writtenBody: string }
  /** `onto` is the base, with all of the batch that has landed. */
  | { outcome: 'conflict'; onto: string; files: string[]; messages: string[] }
  | { outcome: 'failed'; onto: string; result: CheckResult }
  /** It is no fault of the work's. */
  | { outcome: 'waits'; error: unknown };

/** By the name of the work. One that is after a work that has not landed has none. */
export type Outcomes = Map<string, Outcome>;

export type Landing = Outcome & { base: Base };
export type FinalLanding = Exclude<Landing, { outcome: 'waits' }>;
