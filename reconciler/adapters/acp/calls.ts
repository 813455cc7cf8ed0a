/** The protocol's tool calls, in the words in which Croft shows a call or asks about it. Pure. */
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { isMap } from '../../../schema/fields.ts';
import { shellLine } from '../shell/quote.ts';

export interface Call {
  id: string;
  tool: string;
  input: Record<string, unknown>;
  kind: ToolCallUpdate['kind'];
  /** The files that it is about, as far as the agent says. */
  paths: string[];
}

/** Each engine names it in its own way. */
export const isCroftsTool = (tool: string): boolean => /^(mcp[\W_]*)?croft[\W_]+(finish|add_task)$/.test(tool);

/** An update has only the fields that have changed. */
export function mergeCall(earlier: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
  return { ...earlier, ...Object.fromEntries(given), toolCallId: update.toolCallId };
}

export function callOf({ toolCallId: id, kind, title, name, rawInput, content, locations }: ToolCallUpdate): Call {
  const input = isMap(rawInput) ? rawInput : {};
  const diffs = content?.filter((each) => each.type === 'diff') ?? [];
  const known = { id, kind, paths: [...diffs, ...(locations ?? [])].map(({ path }) => path) };
  const command = Array.isArray(input.command) ? shellLine(input.command.map(String)) : input.command;
  if (kind === 'execute' && typeof command === 'string')
    return { ...known, tool: 'Bash', input: { ...input, command } };
  const edits = diffs.map(({ path, oldText, newText }) => ({
    file_path: path,
    old_string: oldText ?? '',
    new_string: newText,
  }));
  if (edits[0])
    return {
      ...known,
      ...(edits.length === 1 ? { tool: 'Edit', input: edits[0] } : { tool: 'Edits', input: { edits } }),
    };
  return { ...known, tool: name ?? title ?? kind ?? 'tool', input };
}

/** `printed` is what came as the output of a terminal. */
export function outputOf({ content, rawOutput }: ToolCallUpdate, printed = ''): string {
  const texts = content?.flatMap((each) =>
    each.type === 'content' && each.content.type === 'text' ? each.content.text : [],
  );
  return (
    texts?.join('\n') || printed || (typeof rawOutput === 'string' ? rawOutput : (JSON.stringify(rawOutput) ?? ''))
  );
}
