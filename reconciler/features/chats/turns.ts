import type { TranscriptFile } from '../../adapters/engine/chat-files.ts';
import type { ChatReader } from '../../adapters/engine/chats.ts';

export interface ObservedTurn {
  chat: string;
  /** When the model last did something. */
  at: number;
  /** When the turn counts as over, unless the file grows first. */
  overAt: number;
}

/** How long a chat must have been still. A turn left open for an hour belongs to an agent that was killed. */
const STILL_MS = { ended: 0, unsure: 60_000, open: 3_600_000 };

/** The latest turn in which the model did something past `offset`. */
export async function observeTurn(
  reader: ChatReader,
  transcript: TranscriptFile,
  offset: number,
): Promise<ObservedTurn | undefined> {
  const { id, size, modified } = transcript;
  const turn = size > offset ? await reader.readLastTurn(transcript, offset) : undefined;
  if (!turn) return undefined;
  const { state, at } = turn;
  const overAt = state === 'ended' ? 0 : modified + STILL_MS[state];
  return { chat: id, at: at === undefined ? Math.floor(modified) : Date.parse(at), overAt };
}
