/** What a transcript says was spent. It is read apart from the conversation, since rewound turns were paid for too. */

import { addUsage, NO_USAGE, type Usage } from '../../../../schema/usage.ts';
import type { Spending } from '../../engine/chats.ts';
import { countOf, type Fields, fieldsOf, idOf } from './entries.ts';
import { linesForward } from './lines.ts';
import { parseLine } from './records.ts';

/** `modelUsage`, as both a transcript and `claude -p` give it. A long context is the same model. */
export function readModelUsage(value: unknown): Record<string, Usage> {
  const byModel: Record<string, Usage> = {};
  for (const [name, each] of Object.entries(fieldsOf(value))) {
    const model = name.replace(/\[.*/, '');
    const fields = fieldsOf(each);
    byModel[model] = addUsage(byModel[model] ?? NO_USAGE, {
      input: countOf(fields.inputTokens),
      output: countOf(fields.outputTokens),
      cacheRead: countOf(fields.cacheReadInputTokens),
      cacheWrite: countOf(fields.cacheCreationInputTokens),
      usd: typeof fields.costUSD === 'number' ? fields.costUSD : null,
    });
  }
  return byModel;
}

function spendingOf(record: Fields): Spending | undefined {
  if (record.type === 'cost-state') {
    const totals = Object.entries(readModelUsage(record.modelUsage)).map(([model, { usd }]) => [model, usd ?? 0]);
    return { kind: 'cost', totals: Object.fromEntries(totals) as Record<string, number> };
  }
  const { id, model, usage } = fieldsOf(record.message);
  if (record.type !== 'assistant' || usage === undefined || model === '<synthetic>') return undefined;
  const fields = fieldsOf(usage);
  const tokens = {
    input: countOf(fields.input_tokens),
    output: countOf(fields.output_tokens),
    cacheRead: countOf(fields.cache_read_input_tokens),
    cacheWrite: countOf(fields.cache_creation_input_tokens),
  };
  const at = Date.parse(idOf(record.timestamp) ?? '');
  return { kind: 'tokens', message: idOf(id) ?? idOf(record.uuid) ?? '', model: idOf(model) ?? '', at, tokens };
}

/** Calls `each` for what was spent past an offset. Gives the offset to go on from, which is before any half-written line. */
export async function readSpending(file: string, from: number, each: (spending: Spending) => void): Promise<number> {
  let offset = from;
  for await (const { text, start, end } of linesForward(file, from)) {
    const lacksBreak = Buffer.byteLength(text) >= end - start;
    // Most of a transcript's bytes are in lines that need no parsing.
    const record =
      lacksBreak || text.includes('"usage"') || text.includes('"cost-state"') ? parseLine(text) : undefined;
    if (lacksBreak && !record) break;
    const spending = record && spendingOf(record);
    if (spending) each(spending);
    offset = end;
  }
  return offset;
}
