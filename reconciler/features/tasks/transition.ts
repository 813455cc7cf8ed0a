/** The state machine of a task. Pure. docs/architecture.md draws it. */
import type { Finding } from '../../../schema/evidence.ts';
import type { Change } from '../../adapters/git/change.ts';
import type { Candidate } from '../landing/index.ts';
import {
  type Chore,
  type Landed,
  NO_TRIES,
  type Phase,
  type PhaseOf,
  type Prompt,
  type Rebase,
  type Submission,
  submissionOf,
  type Tries,
} from './phase.ts';

export const MAX_CUT_TURNS = 3;

export type TaskEvent =
  /** A person has queued it. With no prompt, its last turn is taken up again. */
  | { type: 'queued'; prompt?: Prompt }
  | { type: 'prompted' }
  | { type: 'turn-ended' }
  | { type: 'turn-cut'; prompt: Prompt }
  /** It has come from another machine in the middle of a turn. */
  | { type: 'moved'; prompt: Prompt }
  /** A person's message has set its agent to work. */
  | { type: 'messaged' }
  /** A person has changed its branch or its worktree. */
  | { type: 'edited' }
  /** It is put before a person. */
  | { type: 'submitted'; submission: Submission }
  | { type: 'reviewer-asked'; submission: Submission; prompt: Prompt }
  /** The reviewer's remarks go back to the worker. */
  | { type: 'remarked'; remarks: Finding[]; prompt: Prompt }
  | { type: 'check-failed'; submission: Submission; fault: string; prompt: Prompt; maxAttempts: number }
  /** Something has gone wrong that the agent cannot mend. */
  | { type: 'failed'; reason: string; submission?: Submission }
  | { type: 'approved' }
  | { type: 'withdrawn' }
  | { type: 'candidate-made'; candidate: Candidate }
  /** The same change has been put on other work, or a rehearsal has changed its findings. */
  | { type: 'updated'; submission: Submission }
  /** It conflicts with the base or with the work that it is after, fails together with that, or has word from its pull request. */
  | { type: 'sent-back'; prompt: Prompt; rebase?: Rebase }
  | { type: 'proposed'; url: string }
  /** A plan is approved. */
  | { type: 'delegated' }
  | { type: 'landed'; landed?: Landed; needsPush?: boolean; hasIssue?: boolean; hasPull?: boolean }
  | { type: 'revert-asked'; undone: Change }
  | { type: 'reverted'; revert: Landed; needsPush?: boolean }
  /** Its revert cannot land, or has been reverted in its turn. */
  | { type: 'not-reverted'; hasPull?: boolean }
  | { type: 'stopped'; as: 'done' | 'dropped'; hasPull?: boolean }
  | { type: 'chore-done'; chore: Chore };

type Running = Extract<Phase, { tries: Tries }>;

function whileRunning(phase: Running, event: TaskEvent): Phase | undefined {
  const { kind, tries } = phase;
  const isJudged = kind === 'checking' || kind === 'reviewing';
  switch (event.type) {
    case 'prompted':
      if (kind === 'reviewing') return phase.prompt && { kind, checked: phase.checked, tag: phase.prompt.tag, tries };
      return kind === 'preparing' ? { kind: 'working', tag: phase.prompt.tag, tries } : undefined;
    case 'turn-ended':
      return kind === 'working' ? { kind: 'checking', tries } : undefined;
    case 'turn-cut':
      if (kind !== 'working') return undefined;
      return tries.cut < MAX_CUT_TURNS
        ? { kind: 'preparing', prompt: event.prompt, tries: { ...tries, cut: tries.cut + 1 } }
        : { kind: 'failed', submission: {}, reason: `its turn was cut short ${MAX_CUT_TURNS + 1} times` };
    case 'moved':
      if (kind === 'reviewing') return { kind: 'checking', tries };
      return kind === 'working' ? { kind: 'preparing', prompt: event.prompt, tries } : undefined;
    case 'messaged':
      return isJudged ? { kind: 'working', tries } : undefined;
    case 'submitted':
      return isJudged ? { kind: 'review', submission: event.submission } : undefined;
    case 'reviewer-asked':
      if (kind !== 'checking') return undefined;
      return { kind: 'reviewing', checked: event.submission, prompt: event.prompt, tries };
    case 'remarked':
      if (kind !== 'reviewing') return undefined;
      return { kind: 'preparing', prompt: event.prompt, tries: { ...tries, remarks: event.remarks } };
    case 'check-failed': {
      if (kind !== 'checking') return undefined;
      const { submission, fault, prompt, maxAttempts } = event;
      const failed = tries.failed + 1;
      return failed < maxAttempts
        ? { kind: 'preparing', prompt, tries: { ...tries, failed } }
        : { kind: 'failed', submission, reason: `${fault}, on attempt ${failed} of ${maxAttempts}` };
    }
    case 'failed':
      return { kind: 'failed', submission: event.submission ?? {}, reason: event.reason };
    default:
      return undefined;
  }
}

type Submitted = Extract<Phase, { kind: 'review' | 'failed' | 'landing' | 'proposed' | 'delegated' }>;

function whileSubmitted(phase: Submitted, event: TaskEvent): Phase | undefined {
  const { kind, submission } = phase;
  const isApproved = kind !== 'review' && kind !== 'failed';
  const mayMove = kind === 'review' || kind === 'landing';
  switch (event.type) {
    case 'messaged':
      return { kind: 'working', tries: NO_TRIES };
    case 'edited':
      return kind !== 'delegated' ? { kind: 'checking', tries: NO_TRIES } : undefined;
    case 'updated':
      return mayMove ? { ...phase, submission: event.submission } : undefined;
    case 'delegated':
      return isApproved ? undefined : { kind: 'delegated', submission };
    case 'approved':
      return isApproved
        ? undefined
        : { kind: 'landing', submission, failure: kind === 'failed' ? phase.reason : undefined };
    case 'withdrawn':
      if (kind === 'landing' && phase.failure !== undefined)
        return { kind: 'failed', submission, reason: phase.failure };
      return isApproved ? { kind: 'review', submission } : undefined;
    case 'candidate-made':
      return kind === 'landing' ? { ...phase, candidate: event.candidate } : undefined;
    case 'sent-back':
      if (!mayMove && kind !== 'proposed') return undefined;
      return { kind: 'preparing', prompt: event.prompt, rebase: event.rebase, tries: NO_TRIES };
    case 'failed':
      return kind === 'landing' ? { kind: 'failed', submission, reason: event.reason } : undefined;
    case 'proposed':
      return kind === 'landing' ? { kind: 'proposed', submission } : undefined;
    case 'landed':
      return {
        kind: 'done',
        submission,
        landed: event.landed,
        chores: [
          'clear',
          ...(event.needsPush ? ['push' as const] : []),
          ...(event.hasPull ? ['retract' as const] : []),
          ...(event.hasIssue ? ['close-issue' as const] : []),
        ],
      };
    default:
      return undefined;
  }
}

function afterLanding(phase: PhaseOf<'done' | 'reverting' | 'reverted'>, event: TaskEvent): Phase | undefined {
  const { kind, submission, landed } = phase;
  switch (event.type) {
    case 'revert-asked':
      return kind === 'done' ? { kind: 'reverting', submission, landed, undone: event.undone } : undefined;
    case 'candidate-made':
      return kind === 'reverting' ? { ...phase, candidate: event.candidate } : undefined;
    case 'proposed':
      return kind === 'reverting' ? { ...phase, pr: event.url } : undefined;
    case 'reverted':
      if (kind === 'reverted') return undefined;
      return { kind: 'reverted', submission, landed, revert: event.revert, chores: event.needsPush ? ['push'] : [] };
    case 'not-reverted':
      return kind === 'done'
        ? undefined
        : { kind: 'done', submission, landed, chores: event.hasPull ? ['retract'] : [] };
    default:
      return undefined;
  }
}

/** Undefined where the event means nothing in this phase, as when it comes of a step that something has overtaken. */
export function transition(phase: Phase, event: TaskEvent): Phase | undefined {
  if (event.type === 'queued')
    return event.prompt
      ? { kind: 'preparing', prompt: event.prompt, tries: NO_TRIES }
      : { kind: 'working', tries: NO_TRIES };
  if (event.type === 'chore-done')
    return 'chores' in phase ? { ...phase, chores: phase.chores.filter((chore) => chore !== event.chore) } : undefined;
  if (phase.kind === 'dropped') return undefined;
  if (phase.kind === 'done' || phase.kind === 'reverting' || phase.kind === 'reverted')
    return afterLanding(phase, event);
  if (event.type === 'stopped')
    return {
      kind: event.as,
      submission: submissionOf(phase),
      chores: event.hasPull ? ['clear', 'retract'] : ['clear'],
    };
  return 'tries' in phase ? whileRunning(phase, event) : whileSubmitted(phase, event);
}
