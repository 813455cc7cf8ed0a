import type { TranscriptFile } from '../../claude/transcripts/files.ts';
import { type LastTurn, readLastTurn } from '../../claude/transcripts/turns.ts';

export interface ObservedTurn {
  chat: string;
  /** When the model last did something. */
  at: number;
  /** When the turn counts as over, unless the file grows first. */
  overAt: number;
}

/** How long a chat must have been still. A turn left open for an hour belongs to an agent that was killed. */
const STILL_MS = { ended: 0, unsure: 60_000, open: 3_600_000 };
const MAX_CACHED = 20_000;

const cache = new Map<string, { size: number; modified: number; turn: LastTurn | undefined }>();

/** The latest turn in which the model did something past `offset`. An unchanged file is not opened again. */
export async function observeTurn(transcript: TranscriptFile, offset: number): Promise<ObservedTurn | undefined> {
  const { id, file, size, modified } = transcript;
  if (size <= offset) return undefined;
  const name = `${offset}:${file}`;
  let known = cache.get(name);
  if (known?.size !== size || known.modified !== modified) {
    if (cache.size >= MAX_CACHED) cache.clear();
    known = { size, modified, turn: await readLastTurn(file, offset) };
    cache.set(name, known);
  }
  if (!known.turn) return undefined;
  const { state, at } = known.turn;
  const overAt = state === 'ended' ? 0 : modified + STILL_MS[state];
  return { chat: id, at: at === undefined ? Math.floor(modified) : Date.parse(at), overAt };
}
