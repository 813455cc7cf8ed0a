import { open } from 'node:fs/promises';

/** One line of a file; `end` is the offset just past its newline. */
export interface Line {
  text: string;
  start: number;
  end: number;
}

/** Longer lines are skipped, so that one pasted video cannot decide how much memory a reader needs. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;
/** From 128 KiB on, V8 maps fresh memory for each string, which doubles the time of a search. */
export const CHUNK_BYTES = 120 * 1024;
const NEWLINE = 0x0a;

/** Collects the pieces of a line that spans chunks, and lets go of them once the line is too long. */
class Pieces {
  #pieces: Buffer[] = [];
  #bytes = 0;

  add(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#bytes > MAX_LINE_BYTES) this.#pieces = [];
    else this.#pieces.push(piece);
  }

  take(order: 'forward' | 'backward'): Buffer {
    const pieces = order === 'forward' ? this.#pieces : this.#pieces.reverse();
    this.#pieces = [];
    this.#bytes = 0;
    return Buffer.concat(pieces);
  }
}

/** Whether some whole lines may hold what a reader is after. */
export type Sieve = (bytes: Buffer) => boolean;

/** Yields the lines between two byte offsets, oldest first. Blank and overlong lines come with empty text. */
export async function* linesForward(
  file: string,
  from = 0,
  to = Infinity,
  passes: Sieve = () => true,
): AsyncGenerator<Line> {
  const handle = await open(file);
  try {
    const limit = Math.min(to, (await handle.stat()).size);
    const pieces = new Pieces();
    let start = from;
    let position = from;
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    while (position < limit) {
      const { bytesRead } = await handle.read(buffer, 0, Math.min(CHUNK_BYTES, limit - position), position);
      if (bytesRead === 0) break;
      const chunk = buffer.subarray(0, bytesRead);
      const lastLineEnd = chunk.lastIndexOf(NEWLINE) + 1;
      let cursor = 0;
      for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, cursor)) {
        pieces.add(chunk.subarray(cursor, at));
        const line = pieces.take('forward');
        const isFirst = cursor === 0;
        cursor = at + 1;
        if (passes(line)) yield { text: line.toString(), start, end: position + cursor };
        // One look at the rest of the chunk is much faster than one at each of its lines.
        if (isFirst && !passes(chunk.subarray(cursor, lastLineEnd))) cursor = lastLineEnd;
        start = position + cursor;
      }
      pieces.add(Buffer.copyBytesFrom(chunk, cursor));
      position += bytesRead;
    }
    if (start < position) yield { text: pieces.take('forward').toString(), start, end: position };
  } finally {
    await handle.close();
  }
}

/** Yields the lines between two byte offsets, newest first. It reads no more of the file than is consumed. */
export async function* linesBackward(file: string, from = 0, to = Infinity): AsyncGenerator<Line> {
  const handle = await open(file);
  try {
    const pieces = new Pieces();
    let end = Math.min(to, (await handle.stat()).size);
    let position = end;
    while (position > from) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, position - from));
      position -= chunk.length;
      await handle.read(chunk, 0, chunk.length, position);
      let rest = chunk;
      for (let at = rest.lastIndexOf(NEWLINE); at !== -1; at = rest.lastIndexOf(NEWLINE)) {
        pieces.add(rest.subarray(at + 1));
        rest = rest.subarray(0, at);
        const start = position + at + 1;
        if (start < end) yield { text: pieces.take('backward').toString(), start, end };
        end = start;
      }
      pieces.add(rest);
    }
    if (from < end) yield { text: pieces.take('backward').toString(), start: from, end };
  } finally {
    await handle.close();
  }
}
