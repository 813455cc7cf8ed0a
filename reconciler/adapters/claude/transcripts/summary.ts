import { oneLine } from '../../../../schema/words.ts';
import type { ChatSummary } from '../../engine/chats.ts';
import { readPlainText } from '../input.ts';
import { Branch } from './branch.ts';
import type { Entry } from './entries.ts';
import { recordsBackward, recordsForward, type TranscriptRecord } from './records.ts';

/** Claude Code writes a title soon after the first prompt and repeats it as the chat grows, so the two ends do. */
const WINDOW_BYTES = 256 * 1024;
/** How far to look for the first prompt or the last reply when they lie outside the window. */
const SEARCH_BYTES = 4 * 1024 * 1024;
const TITLE_LENGTH = 100;

const has = ({ entries }: TranscriptRecord, kind: Entry['kind']): boolean =>
  entries.some((entry) => entry.kind === kind);

function entriesIn<Kind extends Entry['kind']>(
  records: TranscriptRecord[],
  kind: Kind,
): Extract<Entry, { kind: Kind }>[] {
  return records.flatMap(({ entries }) =>
    entries.filter((entry): entry is Extract<Entry, { kind: Kind }> => entry.kind === kind),
  );
}

/** Oldest first. No record comes twice where the ends meet. */
async function readEnds(file: string): Promise<TranscriptRecord[]> {
  const head: TranscriptRecord[] = [];
  let isFound = false;
  for await (const record of recordsForward(file)) {
    head.push(record);
    isFound ||= has(record, 'prompt');
    if (record.end > (isFound ? WINDOW_BYTES : SEARCH_BYTES)) break;
  }
  const tail: TranscriptRecord[] = [];
  isFound = false;
  for await (const record of recordsBackward(file, head.at(-1)?.end)) {
    tail.push(record);
    isFound ||= record.entries.length > 0 && record.at !== undefined;
    if ((tail[0] ?? record).end - record.start > (isFound ? WINDOW_BYTES : SEARCH_BYTES)) break;
  }
  return [...head, ...tail.reverse()];
}

function liveAmong(records: TranscriptRecord[]): TranscriptRecord[] {
  const branch = new Branch();
  for (const record of records.toReversed()) branch.add(record);
  branch.finish();
  return records.filter(({ start }) => !branch.isRewound(start));
}

/** Claude Code makes its title of the first prompt, and goes on repeating it after that prompt is rewound. */
function generatedTitle(records: TranscriptRecord[], live: TranscriptRecord[]): string | undefined {
  const opening = live.find((record) => has(record, 'prompt'))?.start ?? 0;
  const earlier = records.filter(({ start }) => start < opening);
  const stale = earlier.some((record) => has(record, 'prompt')) ? entriesIn(earlier, 'title') : [];
  const ids = new Set(live.map(({ link }) => link?.id));
  return entriesIn(records, 'title').findLast(
    ({ chosen, text, leaf }) =>
      !chosen && (leaf === undefined ? !stale.some((old) => old.text === text) : ids.has(leaf)),
  )?.text;
}

/**
 * Reads the two ends of a transcript. `isLabel` recognises a session name that was given at launch, which Claude Code
 * stores like a person's title but which says nothing about the chat.
 */
export async function summarize(file: string, isLabel: (title: string) => boolean = () => false): Promise<ChatSummary> {
  const records = await readEnds(file);
  const live = liveAmong(records);
  const named = entriesIn(records, 'title').findLast(({ chosen }) => chosen)?.text;
  const chosen = named === undefined || isLabel(named) ? undefined : named;
  const opening = entriesIn(live, 'prompt')[0] ?? entriesIn(live, 'notice')[0];
  const usage = entriesIn(live, 'usage').at(-1);
  const { engine } = records.find((record) => has(record, 'prompt')) ?? {};
  const asked = opening?.text ?? '';
  return {
    title: oneLine(chosen ?? generatedTitle(records, live) ?? readPlainText(asked).words ?? asked, TITLE_LENGTH),
    started: records.find(({ at }) => at !== undefined)?.at,
    cwd: records.find(({ cwd }) => cwd !== undefined)?.cwd,
    updated: records.findLast(({ entries, at }) => entries.length > 0 && at !== undefined)?.at,
    model: usage?.model,
    engine,
    // Another engine's usage is that of a whole turn.
    tokens: engine === undefined ? usage && usage.input + usage.output : undefined,
  };
}
