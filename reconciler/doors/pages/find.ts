/** The search page's results, found while the page is being sent. */
import { parseQuery } from '../../../schema/query.ts';
import { plural } from '../../../schema/words.ts';
import type { Croft } from '../../croft.ts';
import { describeNoHits, type Hit, marksOf, search } from '../../features/search/index.ts';
import type { Route } from './routes.ts';

export interface Found {
  route: Route;
  /** The line or the message. */
  fragment: string;
  title: string;
  text: string;
  marks: string[];
}

/** The results, then one sentence about them. */
export type Findings = AsyncGenerator<Found | { tally: string }>;

const MAX_RESULTS = 100;
const MAX_PER_PLACE = 3;
const MAX_SECONDS = 10;

export function startSearch(croft: Croft, query: string): Findings | undefined {
  // A refusal must come before the first byte of the page.
  return parseQuery(query).length === 0 ? undefined : find(croft, query);
}

async function* find(croft: Croft, query: string): Findings {
  const signal = AbortSignal.timeout(MAX_SECONDS * 1000);
  let count = 0;
  const perPlace = new Map<string, number>();
  for await (const hit of search(croft, query, { limit: Infinity, signal })) {
    const place = `${hit.key}/${hit.chat ?? hit.file}`;
    const shown = perPlace.get(place) ?? 0;
    if (shown === MAX_PER_PLACE) continue;
    perPlace.set(place, shown + 1);
    const title = [croft.tree.get(hit.key)?.name, hit.title ?? hit.file].filter(Boolean).join(' / ');
    yield { route: routeOf(hit), fragment: fragmentOf(hit), title, text: hit.text, marks: marksOf(hit) };
    if (++count === MAX_RESULTS) break;
  }
  yield { tally: tallyOf(croft, count, signal.aborted) };
}

function tallyOf(croft: Croft, count: number, timedOut: boolean): string {
  if (count === MAX_RESULTS) return `These are the first ${count} results. Add a word to narrow them.`;
  if (timedOut) return `Stopped after ${MAX_SECONDS} seconds. "croft search" has no time limit.`;
  if (count === 0) return describeNoHits(croft);
  return `${plural(count, 'result')}, at most ${MAX_PER_PLACE} from each file or chat`;
}

function fragmentOf({ line, offset }: Hit): string {
  return line === undefined ? (offset === undefined ? '' : `#m${offset}`) : `#L${line}`;
}

function routeOf({ key, chat, before, file }: Hit): Route {
  if (chat !== undefined) return { view: 'chat', key, id: chat, before };
  return file === undefined ? { view: 'overview', key } : { view: 'files', key, path: file };
}
