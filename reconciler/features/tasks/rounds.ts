/** A round of review ends when the person asks for changes or approves. The next shows what is new since then. Pure. */
import * as z from 'zod';
import { oneLine } from '../../../schema/words.ts';

const MAX_ROUNDS = 20;
export const MAX_REMARK = 20_000;

export const remarkSchema = z.object({
  file: z.string().max(1000).optional(),
  line: z.int().positive().optional(),
  /** `line` is of the file before the change. */
  isRemoved: z.boolean().optional(),
  /** What that line said. */
  code: z.string().max(1000).optional(),
  text: z.string().trim().min(1).max(MAX_REMARK),
});
export type Remark = z.infer<typeof remarkSchema>;

/** The change that the person had before them, and what they said of it. */
export const roundSchema = z.object({
  start: z.string().optional(),
  head: z.string().optional(),
  remarks: z.array(remarkSchema),
});
export type Round = z.infer<typeof roundSchema>;

/** More that is said of the same commit belongs to the same round. */
export function withRound(rounds: Round[] = [], round: Round): Round[] {
  const last = rounds.at(-1);
  if (!last || last.head !== round.head) return [...rounds, round].slice(-MAX_ROUNDS);
  return [...rounds.slice(0, -1), { ...last, remarks: [...last.remarks, ...round.remarks] }];
}

function formatRemark({ file, line, isRemoved, code, text }: Remark): string {
  if (file === undefined) return text;
  const place = `On ${file}${line === undefined ? '' : `, line ${line}`}${isRemoved ? ' (as it was before)' : ''}:`;
  return `${place}${code ? `\n> ${oneLine(code, 500)}` : ''}\n\n${text}`;
}

/** As one message to the agent. */
export const formatReview = (remarks: Remark[]): string => remarks.map(formatRemark).join('\n\n');
