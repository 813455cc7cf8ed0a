/** Where a task is in its life. Each phase holds only its own data, and only `transition` makes one from another. */
import * as z from 'zod';
import { FINDING_CODES } from '../../../schema/evidence.ts';
import type { TaskStatus } from '../../../schema/task-status.ts';
import { checkResultSchema } from '../checks/index.ts';
import { candidateSchema } from '../landing/index.ts';

const word = z.string().optional();
export const findingSchema = z.object({
  code: z.enum(FINDING_CODES),
  message: z.string(),
  file: word,
  line: z.number().optional(),
});
const size = z.object({ files: z.number(), added: z.number(), removed: z.number(), uncounted: z.number().optional() });

/** The tag makes sure that the engine sends it only once. */
const prompt = z.object({ tag: z.string(), text: z.string() });
export type Prompt = z.infer<typeof prompt>;

/** Since a person last had a say: failed checks, turns that were cut short, and the reviewer's remarks that went back. */
const tries = z.object({ failed: z.number(), cut: z.number(), remarks: z.array(findingSchema).optional() });
export type Tries = z.infer<typeof tries>;

/** Work that is put before a person. All of it belongs to `head`, which a task with no repository lacks. */
const submission = z.object({
  head: word,
  /** The heads that the very same change had before it was restacked. An approval of one of them holds. */
  formerHeads: z.array(z.string()).optional(),
  /** The name of the branch that it was measured against. */
  base: word,
  /** The commit message, once the hooks have accepted it. */
  message: word,
  check: checkResultSchema.optional(),
  /** The ignored files that were written, which `head` does not hold. */
  leftOut: z.array(z.string()).optional(),
  size: size.optional(),
  /** They give its verdict. Absent if it has failed, or was submitted by a release that had no verdicts. */
  findings: z.array(findingSchema).optional(),
});
export type Submission = z.infer<typeof submission>;

/** What remains to be done for a task that is over. */
const chores = z.array(z.enum(['clear', 'push', 'close-issue', 'retract']));
export type Chore = z.infer<typeof chores>[number];

export const changeSchema = z.object({ start: z.string(), head: z.string() });

const landed = z.object({
  /** The base's name, and the commit on it if Croft made one. */
  base: z.string(),
  commit: word,
  /** Where others had added to its pull request: the head of that at the merge, and the commit that the merge made. */
  merged: z.object({ head: z.string(), commit: word }).optional(),
});
export type Landed = z.infer<typeof landed>;

const rebase = z.object({ onto: z.string(), name: z.string() });
export type Rebase = z.infer<typeof rebase>;

export const phaseSchema = z.discriminatedUnion('kind', [
  /** The worktree is being readied, and moved onto a newer base if that is asked. Then the prompt is sent. */
  z.object({ kind: z.literal('preparing'), prompt, tries, rebase: rebase.optional() }),
  z.object({ kind: z.literal('working'), tag: word, tries }),
  z.object({ kind: z.literal('checking'), tries }),
  /** The reviewer reads work that has passed. `prompt` is there until it has been sent, under `tag`. */
  z.object({ kind: z.literal('reviewing'), checked: submission, prompt: prompt.optional(), tag: word, tries }),
  z.object({ kind: z.literal('review'), submission }),
  z.object({ kind: z.literal('failed'), submission, reason: z.string() }),
  /** `failure` is the reason for which it had failed, if the person has approved it all the same. */
  z.object({ kind: z.literal('landing'), submission, failure: word, candidate: candidateSchema.optional() }),
  z.object({ kind: z.literal('proposed'), submission }),
  /** An approved plan, whose tasks are under way. */
  z.object({ kind: z.literal('delegated'), submission }),
  z.object({ kind: z.literal('done'), submission, chores, landed: landed.optional() }),
  z.object({ kind: z.literal('dropped'), submission, chores }),
  /** The reverse of `undone` is in the merge queue, or in the pull request `pr`. */
  z.object({
    kind: z.literal('reverting'),
    submission,
    landed: landed.optional(),
    undone: changeSchema,
    candidate: candidateSchema.optional(),
    pr: word,
  }),
  z.object({ kind: z.literal('reverted'), submission, chores, landed: landed.optional(), revert: landed.optional() }),
]);
export type Phase = z.infer<typeof phaseSchema>;
export type PhaseOf<Kind extends Phase['kind']> = Extract<Phase, { kind: Kind }>;

/** What a task's file says in each phase. */
export const STATUS_OF = {
  preparing: 'running',
  working: 'running',
  checking: 'running',
  reviewing: 'running',
  review: 'review',
  failed: 'failed',
  landing: 'approved',
  proposed: 'approved',
  delegated: 'approved',
  done: 'done',
  dropped: 'dropped',
  reverting: 'reverted',
  reverted: 'reverted',
} as const satisfies Record<Phase['kind'], TaskStatus>;

export const NO_TRIES: Tries = { failed: 0, cut: 0 };

export const submissionOf = (phase: Phase): Submission => ('submission' in phase ? phase.submission : {});
export const choresOf = (phase: Phase): Chore[] => ('chores' in phase ? phase.chores : []);

/** Whether a person who names this commit, perhaps by its first characters, means the change that is submitted now. */
export function isHeadOf({ head, formerHeads = [] }: Pick<Submission, 'head' | 'formerHeads'>, named: string): boolean {
  return named.length >= 4 && [head, ...formerHeads].some((each) => each?.startsWith(named));
}
