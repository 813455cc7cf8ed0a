/** Search: names, notes, files and chats, with no index. */
export { describeNoHits, search } from './search.ts';
export { type Hit, marksOf } from './sources.ts';
