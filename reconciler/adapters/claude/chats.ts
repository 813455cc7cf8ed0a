import type { ChatReader } from '../engine/chats.ts';
import type { Claude } from './home.ts';
import { holdsRecordId, linesOfLinks, readLinks } from './transcripts/links.ts';
import { listTranscripts, whileUnchanged } from './transcripts/list.ts';
import { findNextPage, readPage } from './transcripts/page.ts';
import { readSpending } from './transcripts/spending.ts';
import { summarize } from './transcripts/summary.ts';
import { readLastTurn } from './transcripts/turns.ts';

/** Each run is launched under a name such as bees/sky, bees/tasks/fix or bees/trigger:morning. */
const LAUNCH_NAME = /^[\w-]+\/([a-z][a-z0-9]*|trigger:[\w.-]+|tasks\/[a-z0-9-]+)$/;

const summaryOf = whileUnchanged((file) => summarize(file, (title) => LAUNCH_NAME.test(title)));
const lastTurnOf = whileUnchanged(readLastTurn);

/** Claude Code's transcripts. `claudes` gives each config directory that this machine may use. */
export function claudeChats(claudes: () => Claude[]): ChatReader {
  return {
    list: listTranscripts,
    summarize: summaryOf,
    async readPage(file, before) {
      const after = before === undefined ? undefined : await findNextPage(file, before);
      return { after, ...(await readPage(file, { before })) };
    },
    readLastTurn: lastTurnOf,
    readSpending,
    readLinks,
    linesOfLinks,
    holdsRecordId,
    async findOpenDirs() {
      // Every command builds a reader, and few ask this.
      const { readLiveActivities } = await import('./activity.ts');
      return claudes()
        .flatMap(readLiveActivities)
        .map(({ cwd }) => cwd);
    },
  };
}
