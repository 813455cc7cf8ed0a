/** The MCP tool with which a task's agent, or its reviewer, says how its turn ends. */
import * as z from 'zod';

export const FINISH_TOOL = 'finish';
export const OUTCOMES = ['done', 'question', 'gave-up'] as const;

export const FINISH_DESCRIPTION =
  'Says how your work on the task stands. Call it once, as the last thing in each turn, and then end the turn.';
export const FINISH_REPLY = 'Noted. End your turn now.';

const remark = z.object({
  file: z.string().optional().describe('From the top of the repository.'),
  line: z.int().optional().describe('In the file as it is now.'),
  text: z.string(),
});

export const finishShape = {
  outcome: z
    .enum(OUTCOMES)
    .describe('"question" if you cannot go on without an answer from the person, who will reply in this chat.'),
  summary: z.string().describe('For the person: what you did in the whole task, your question, or why you gave up.'),
  commit: z
    .string()
    .optional()
    .describe("A commit message for the whole change, in the style of the repository's log."),
  remarks: z.array(remark).optional().describe('Only from a reviewer: what must change before the work lands.'),
};

/** Models send null for a value that they leave out, and a number as text. Neither may lose the outcome or a remark. */
export const finishSchema = z.object({
  outcome: finishShape.outcome,
  summary: finishShape.summary.catch(''),
  commit: finishShape.commit.catch(undefined),
  remarks: z
    .array(
      remark.extend({
        file: remark.shape.file.catch(undefined),
        line: z.coerce.number().int().positive().optional().catch(undefined),
      }),
    )
    .nullish()
    .transform((remarks) => remarks ?? [])
    .catch(({ value }) => [{ text: typeof value === 'string' ? value : JSON.stringify(value) }]),
});
export type Finish = z.infer<typeof finishSchema>;
