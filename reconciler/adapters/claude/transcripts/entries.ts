import { stripVTControlCharacters } from 'node:util';
import type { TurnState } from '../../engine/chats.ts';
import { classifyUserText, NOTICES, type UserText } from './user-text.ts';

/** The part of a transcript record that Croft understands. The format is Claude Code's own, and may change. */
export type Entry =
  | UserText
  | { kind: 'error'; text: string }
  | { kind: 'reply'; text: string; turn: TurnState }
  | { kind: 'call'; id: string; name: string; input: unknown }
  | { kind: 'result'; id: string; text: string; failed: boolean; agent?: string; isDenied?: true }
  /** `leaf` is the last record of the branch that it was written for. */
  | { kind: 'title'; text: string; chosen: boolean; leaf?: string }
  | { kind: 'usage'; message: string; model: string; input: number; output: number }
  | { kind: 'turn-end' };

export type Call = Extract<Entry, { kind: 'call' }>;
export type Result = Extract<Entry, { kind: 'result' }>;

export type Fields = Record<string, unknown>;

export const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : {};
const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '');
export const idOf = (value: unknown): string | undefined => stringOf(value) || undefined;
export const countOf = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);

function blocksOf(content: unknown): Fields[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content.map(fieldsOf) : [];
}

function textOf(block: Fields): string {
  if (block.type === 'image' || block.type === 'document') return `[${block.type}]`;
  return block.type === 'text' ? stripVTControlCharacters(stringOf(block.text)) : '';
}

function userEntries(content: unknown, agent?: string, isDenied?: true): Entry[] {
  const entries: Entry[] = [];
  for (const block of blocksOf(content)) {
    if (block.type === 'tool_result') {
      const text = blocksOf(block.content).map(textOf).join('\n');
      entries.push({
        kind: 'result',
        id: stringOf(block.tool_use_id),
        text,
        failed: block.is_error === true,
        agent,
        isDenied,
      });
      continue;
    }
    const said = classifyUserText(textOf(block));
    const previous = entries.at(-1);
    if (said?.kind === 'prompt' && previous?.kind === 'prompt') {
      previous.text += `\n\n${said.text}`;
      previous.whole += `\n\n${said.whole}`;
    } else if (said) entries.push(said);
  }
  return entries;
}

function usageEntries(message: Fields): Entry[] {
  if (message.usage === undefined) return [];
  const usage = fieldsOf(message.usage);
  const input =
    countOf(usage.input_tokens) + countOf(usage.cache_creation_input_tokens) + countOf(usage.cache_read_input_tokens);
  const output = countOf(usage.output_tokens);
  return [{ kind: 'usage', message: stringOf(message.id), model: stringOf(message.model), input, output }];
}

function turnAfter(stopReason: unknown): TurnState {
  if (stopReason === null) return 'unsure';
  return stopReason === 'tool_use' || stopReason === 'pause_turn' ? 'open' : 'ended';
}

function assistantEntries(record: Fields): Entry[] {
  const message = fieldsOf(record.message);
  const blocks = blocksOf(message.content);
  if (record.isApiErrorMessage === true) return [{ kind: 'error', text: blocks.map(textOf).join('\n') }];
  if (message.model === '<synthetic>') return [{ kind: 'turn-end' }];
  const turn = turnAfter(message.stop_reason);
  const said = blocks.flatMap((block): Entry[] => {
    if (block.type === 'tool_use') {
      return [{ kind: 'call', id: stringOf(block.id), name: stringOf(block.name), input: block.input }];
    }
    const text = textOf(block).trim();
    return text === '' ? [] : [{ kind: 'reply', text, turn }];
  });
  return [...usageEntries(message), ...said];
}

function systemEntries({ subtype }: Fields): Entry[] {
  if (subtype === 'compact_boundary') return [{ kind: 'notice', text: NOTICES.compacted }];
  if (subtype === 'engine_anew') return [{ kind: 'notice', text: NOTICES.anew }];
  return subtype === 'turn_duration' ? [{ kind: 'turn-end' }] : [];
}

function titleEntries(title: unknown, chosen: boolean, leaf?: string): Entry[] {
  const text = stringOf(title).trim();
  return text === '' ? [] : [{ kind: 'title', text, chosen, leaf }];
}

/** Unknown record types give no entries. */
export function entriesOf(record: Fields): Entry[] {
  if (record.isMeta === true || record.isCompactSummary === true) return [];
  switch (record.type) {
    case 'user':
      return userEntries(
        fieldsOf(record.message).content,
        idOf(fieldsOf(record.toolUseResult).agentId),
        record.toolDenialKind === undefined ? undefined : true,
      );
    case 'assistant':
      return assistantEntries(record);
    case 'attachment': {
      // A message absorbed in the middle of a turn has no `user` record.
      const { type, prompt } = fieldsOf(record.attachment);
      return type === 'queued_command' ? userEntries(prompt) : [];
    }
    case 'system':
      return systemEntries(record);
    case 'custom-title':
      return titleEntries(record.customTitle, true);
    case 'ai-title':
      return titleEntries(record.aiTitle, false);
    case 'summary':
      return titleEntries(record.summary, false, idOf(record.leafUuid));
    default:
      return [];
  }
}
