import type { LastTurn, TurnState } from '../../engine/chats.ts';
import { ADD_TASK_CALL, FINISH_CALL } from '../flags.ts';
import { carries } from '../input.ts';
import type { Call, Entry } from './entries.ts';
import { linesForward } from './lines.ts';
import { recordsBackward, recordsForward } from './records.ts';
import { rewoundIn } from './rewound.ts';
import { NOTICES } from './user-text.ts';

/** How this entry, as the last of a chat, leaves the turn. Undefined if it says nothing about that. */
function turnAfter(entry: Entry): TurnState | undefined {
  switch (entry.kind) {
    case 'turn-end':
    case 'interrupted':
    case 'error':
      return 'ended';
    case 'reply':
      return entry.turn;
    case 'prompt':
    case 'call':
    case 'result':
      return 'open';
    default:
      return undefined;
  }
}

/** False while the chat stands in the middle of a turn: its agent is at work, or died there. */
export async function hasTurnEnded(file: string): Promise<boolean> {
  for await (const { entries } of recordsBackward(file)) {
    const state = entries.map(turnAfter).findLast(Boolean);
    if (state) return state !== 'open';
  }
  return true;
}

/** Undefined if the model has done nothing since the offset that still stands, however much bookkeeping the file has gained. */
export async function readLastTurn(file: string, since = 0): Promise<LastTurn | undefined> {
  let state: TurnState | undefined;
  const isRewound = await rewoundIn(file);
  for await (const { entries, at, start } of recordsBackward(file, since)) {
    if (entries.length === 0 || (await isRewound(start))) continue;
    state ??= entries.map(turnAfter).findLast(Boolean);
    if (state && entries.some(({ kind }) => kind === 'reply' || kind === 'call')) return { state, at };
  }
  return undefined;
}

export interface Reply {
  text: string;
  /** The text is an API error, not the model's words. */
  failed: boolean;
}

/** The last thing that the model said after a byte offset. */
export async function readReply(file: string, since = 0): Promise<Reply | undefined> {
  for await (const { entries } of recordsBackward(file, since)) {
    const said = entries.flatMap((entry) => (entry.kind === 'reply' || entry.kind === 'error' ? [entry] : []));
    if (said.length > 0) {
      return { text: said.map(({ text }) => text).join('\n\n'), failed: said.some(({ kind }) => kind === 'error') };
    }
  }
  return undefined;
}

/**
 * A Claude Code killed at its first prompt leaves a transcript of bookkeeping and no conversation. It will neither
 * resume such a chat nor begin it again under the same id.
 */
export async function isUnbegun(file: string): Promise<boolean> {
  let hasBookkeeping = false;
  for await (const { text } of linesForward(file)) {
    if (/"type":\s*"(user|assistant)"/.test(text)) return false;
    hasBookkeeping ||= text.includes('"sessionId"');
  }
  // An empty or garbled file is a lost transcript, which the person must hear of.
  return hasBookkeeping;
}

/** Whether a text that was sent is among the prompts after a byte offset. */
export async function hasPrompt(file: string, sent: string, since = 0): Promise<boolean> {
  for await (const { entries } of recordsBackward(file, since)) {
    if (
      entries.some((entry) => entry.kind === 'prompt' && [entry.text, entry.whole].some((text) => carries(text, sent)))
    )
      return true;
  }
  return false;
}

/** How often the latest request has been sent. More than once means that the API refused it, which nothing else shows. */
export async function countTries(file: string): Promise<number> {
  let tries = 0;
  for await (const { entries, isRequest } of recordsBackward(file)) {
    if (entries.some(turnAfter)) break;
    if (isRequest) tries++;
  }
  return tries;
}

export interface TurnOutcome {
  /** Where its prompt is in the file, and when it was given. */
  start: number;
  at?: string;
  /** `open`: it has not ended, or its process died. */
  end: 'open' | 'reply' | 'error' | 'interrupted';
  text: string;
  prompt: string;
  /** The input of its last call of Croft's tool `finish`. */
  finish?: unknown;
  /** The tools whose calls a rule or a person has denied. */
  denied: string[];
  /** Its engine had lost the earlier turns. */
  isAnew?: true;
}

/** How the latest turn stands. Undefined before the first prompt. */
export async function readOutcome(file: string): Promise<TurnOutcome | undefined> {
  let last: Pick<TurnOutcome, 'end' | 'text'> | undefined;
  let finish: Call | undefined;
  let isAnew: true | undefined;
  const denials = new Set<string>();
  const denied: string[] = [];
  for await (const { entries, start, at } of recordsBackward(file)) {
    for (const entry of entries.toReversed()) {
      if (entry.kind === 'prompt')
        return {
          start,
          at,
          prompt: entry.text,
          finish: finish?.input,
          denied,
          isAnew,
          ...(last ?? { end: 'open', text: '' }),
        };
      if (entry.kind === 'notice' && entry.text === NOTICES.anew) isAnew = true;
      if (entry.kind === 'result' && entry.isDenied) denials.add(entry.id);
      if (entry.kind === 'call' && denials.has(entry.id)) denied.unshift(entry.name);
      if (entry.kind === 'call' && entry.name === FINISH_CALL) finish ??= entry;
      if (entry.kind === 'turn-end' || !turnAfter(entry)) continue;
      const isOpen = turnAfter(entry) === 'open';
      last ??=
        isOpen || !('text' in entry)
          ? { end: 'open', text: '' }
          : { end: entry.kind as TurnOutcome['end'], text: entry.text };
    }
  }
  return undefined;
}

/** The input of each call of Croft's tool `add_task` in the whole chat, oldest first. */
export async function readAddedTasks(file: string): Promise<unknown[]> {
  const inputs: unknown[] = [];
  for await (const { entries } of recordsForward(file))
    for (const entry of entries) if (entry.kind === 'call' && entry.name === ADD_TASK_CALL) inputs.push(entry.input);
  return inputs;
}

/** Whether a tool call that was open at `since` has its result. The call itself may not have been written yet. */
export async function hasResult(file: string, call: string, since: number): Promise<boolean> {
  for await (const { entries, at } of recordsBackward(file)) {
    if (entries.some((entry) => entry.kind === 'result' && entry.id === call)) return true;
    const isEarlier = at !== undefined && Date.parse(at) < since;
    if (entries.some((entry) => (entry.kind === 'call' ? entry.id === call : entry.kind === 'turn-end' && isEarlier)))
      break;
  }
  return false;
}
