import { entriesOf, type Entry, type Fields, fieldsOf, idOf } from './entries.ts';
import { type Line, linesBackward, linesForward, type Sieve } from './lines.ts';

/** A record's place in the chat's tree. Bookkeeping has none. */
export interface TreePlace {
  id: string;
  parent?: string;
  /** A prompt or a command: something that a person can go back to before. */
  opensTurn: boolean;
  /** Results and notes can be filed late, under an old parent, so they do not tell where the chat stands. */
  mayBeNewest: boolean;
  /** A prompt that says it has no parent. */
  restarts: boolean;
  isFirstTurn: boolean;
}

/** One line of a transcript. A line that is damaged, overlong or half-written is not `whole`, and has no entries. */
export interface TranscriptRecord {
  entries: Entry[];
  whole: boolean;
  start: number;
  end: number;
  at?: string;
  cwd?: string;
  /** Set where Croft has written it for another engine. */
  engine?: string;
  link?: TreePlace;
  /** A subagent's record has its entries here, and no link. */
  side?: { id?: string; parent?: string; entries: Entry[] };
  /** Claude Code writes such a line just after the first prompt that follows a rewind. */
  notesRewind?: boolean;
  /** It writes one for each attempt at a request. */
  isRequest?: boolean;
}

export function parseLine(text: string): Fields | undefined {
  try {
    // trim() also removes a byte order mark.
    return fieldsOf(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

/**
 * A `/compact` can be the first thing after a rewind. Other compactions are not followed: "Summarize from here" names a
 * parent before the turns that it sums up, and those still stand.
 */
function parentOf({ parentUuid, logicalParentUuid, compactMetadata }: Fields): string | undefined {
  const { trigger, messagesSummarized } = fieldsOf(compactMetadata);
  const isCommand = trigger === 'manual' && messagesSummarized === undefined;
  return idOf(parentUuid) ?? (isCommand ? idOf(logicalParentUuid) : undefined);
}

function linkOf(fields: Fields, entries: Entry[]): TreePlace | undefined {
  const { uuid, parentUuid, type, turnPosition } = fields;
  const id = idOf(uuid);
  if (id === undefined) return undefined;
  const has = (kind: Entry['kind']): boolean => entries.some((entry) => entry.kind === kind);
  const opensTurn = type === 'user' && !has('result') && (has('prompt') || has('notice'));
  const isPrompt = opensTurn && has('prompt');
  return {
    id,
    parent: parentOf(fields),
    opensTurn,
    mayBeNewest: opensTurn || type === 'assistant',
    restarts: isPrompt && parentUuid === null,
    isFirstTurn: opensTurn && fieldsOf(turnPosition).turnIndex === 1,
  };
}

function contentOf(fields: Fields): Pick<TranscriptRecord, 'entries' | 'link' | 'side' | 'notesRewind'> {
  const entries = entriesOf(fields);
  if (fields.isSidechain === true) {
    return { entries: [], side: { id: idOf(fields.uuid), parent: idOf(fields.parentUuid), entries } };
  }
  return {
    entries,
    link: linkOf(fields, entries),
    notesRewind: fields.type === 'last-prompt' && fields.explicit === true,
  };
}

function toRecord({ text, start, end }: Line): TranscriptRecord {
  const fields = text === '' ? undefined : parseLine(text);
  if (!fields) return { entries: [], whole: false, start, end };
  const { timestamp, cwd } = fields;
  return {
    ...contentOf(fields),
    whole: true,
    start,
    end,
    isRequest: fields.type === 'api-request' || undefined,
    at: typeof timestamp === 'string' && !Number.isNaN(Date.parse(timestamp)) ? timestamp : undefined,
    cwd: typeof cwd === 'string' ? cwd : undefined,
    engine: idOf(fields.engine),
  };
}

/** The records between two byte offsets, oldest first, one in memory at a time. */
export async function* recordsForward(
  file: string,
  from = 0,
  to = Infinity,
  sieve?: Sieve,
): AsyncGenerator<TranscriptRecord> {
  for await (const line of linesForward(file, from, to, sieve)) yield toRecord(line);
}

/** The records between two byte offsets, newest first, one in memory at a time. */
export async function* recordsBackward(file: string, from = 0, to = Infinity): AsyncGenerator<TranscriptRecord> {
  for await (const line of linesBackward(file, from, to)) yield toRecord(line);
}
